// Package chats makes the chats' adapters from the environment.
package chats

import (
	"context"
	"log/slog"

	"github.com/nod-approvals/nod/adapters/discord"
	"github.com/nod-approvals/nod/adapters/slack"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// A Chat can also be asked about its set-up.
type Chat interface {
	bot.Chat
	Diagnose(ctx context.Context, rooms []string) []bot.Checkup
	Rooms(ctx context.Context) ([]bot.Named, error)
	Users(ctx context.Context, room string) ([]bot.Named, error)
}

// slackReplicas is the most that fit, at two sockets each, below Slack's limit
// of ten. So a full house is reported, and replicas that come and go are not.
const slackReplicas = 4

// New returns one of config.Chats. It makes no network call.
func New(name string, env config.Env, log *slog.Logger) Chat {
	if name == config.Discord {
		return discord.New(discord.Config{Token: env.DiscordToken, APIURL: env.DiscordAPIURL, Log: log})
	}
	cfg := slack.Config{BotToken: env.SlackBotToken, AppToken: env.SlackAppToken, APIURL: env.SlackAPIURL, Log: log}
	if env.RedisURL != "" { // the embedded store has no replicas
		cfg.Replicas = slackReplicas
	}
	return slack.New(cfg)
}

// InUse returns only those that a channel names, since a needless connection would take another nod's taps.
func InUse(cfg *config.Config, log *slog.Logger) (chats []bot.Chat) {
	for _, name := range config.Chats() {
		if len(cfg.Rooms(name)) > 0 {
			chats = append(chats, New(name, cfg.Env, log))
		}
	}
	return chats
}
