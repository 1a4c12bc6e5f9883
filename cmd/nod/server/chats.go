package server

import (
	"github.com/nod-approvals/nod/adapters/discord"
	"github.com/nod-approvals/nod/adapters/slack"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// slackReplicas is the most that fit, at two sockets each, below Slack's limit
// of ten. So a full house is reported, and replicas that come and go are not.
const slackReplicas = 4

// chats returns only those that a channel uses: a needless connection would take another nod's taps.
func (s *server) chats() (chats []bot.Chat) {
	env := s.started.Env
	if len(s.started.Rooms(config.Slack)) > 0 {
		cfg := slack.Config{BotToken: env.SlackBotToken, AppToken: env.SlackAppToken, APIURL: env.SlackAPIURL, Log: s.Log}
		if s.store.Redis != nil {
			cfg.Replicas = slackReplicas
		}
		chats = append(chats, slack.New(cfg))
	}
	if len(s.started.Rooms(config.Discord)) > 0 {
		chats = append(chats, discord.New(discord.Config{Token: env.DiscordToken, APIURL: env.DiscordAPIURL, Log: s.Log}))
	}
	return chats
}
