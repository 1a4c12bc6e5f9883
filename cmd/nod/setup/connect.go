package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/adapters/discord"
	"github.com/nod-approvals/nod/adapters/slack"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/deploy"
)

// connect gets tokens that the chat accepts.
func (w *wizard) connect(ctx context.Context) error {
	if w.Chat == config.Discord {
		return w.connectDiscord(ctx)
	}
	return w.connectSlack(ctx)
}

func (w *wizard) connectSlack(ctx context.Context) error {
	if w.env.SlackBotToken == "" || w.env.SlackAppToken == "" {
		link, err := slack.CreateAppURL(deploy.SlackManifest)
		if err != nil {
			return err
		}
		w.say("\nCreate the Slack app with this link:\n\n%s\n", link)
		w.say("Under Install App, install it and copy the Bot User OAuth Token. Under Basic\nInformation, generate an App-Level Token with the scope connections:write.\n")
	}
	for {
		if err := w.askSlackTokens(); err != nil {
			return err
		}
		w.chat = quietChat(config.Slack, w.env)
		checkups := w.check(ctx)
		if Print(w.Err, checkups...) == 0 {
			return nil
		}
		if w.terminal == nil {
			return errors.New("stopped, with nothing written")
		}
		botCheckup, appCheckup := checkups[0], checkups[1]
		if botCheckup.Err != nil {
			w.env.SlackBotToken = ""
		}
		if appCheckup.Err != nil {
			w.env.SlackAppToken = ""
		}
		if botCheckup.Err == nil && appCheckup.Err == nil {
			if _, err := w.read(question{text: "Put that right, and press Enter"}); err != nil {
				return errors.New("stopped, with nothing written")
			}
		}
	}
}

// check leaves out the format of cards, which a person cannot put right, and the test card tries for real.
func (w *wizard) check(ctx context.Context, rooms ...string) []bot.Checkup {
	return slices.DeleteFunc(diagnoseChat(ctx, w.chat, rooms...), func(c bot.Checkup) bool { return strings.HasSuffix(c.What, "card format") })
}

// askSlackTokens takes the two in either order, since each says which it is.
func (w *wizard) askSlackTokens() error {
	given := []string{w.env.SlackBotToken, w.env.SlackAppToken}
	w.env.SlackBotToken, w.env.SlackAppToken = "", ""
	keep := func(token string) error {
		switch {
		case strings.HasPrefix(token, "xoxb-"):
			w.env.SlackBotToken = token
		case strings.HasPrefix(token, "xapp-"):
			w.env.SlackAppToken = token
		default:
			return errors.New("the bot token starts with xoxb- and the app token with xapp-; the signing and client secrets are not needed")
		}
		return nil
	}
	for _, token := range given {
		_ = keep(token) // what will not do is asked for
	}
	for w.env.SlackBotToken == "" || w.env.SlackAppToken == "" {
		q := question{text: "Bot token (xoxb-…, not shown)", instead: "SLACK_BOT_TOKEN (xoxb-…)", secret: true, accept: keep}
		if w.env.SlackBotToken != "" {
			q.text, q.instead = "App token (xapp-…, not shown)", "SLACK_APP_TOKEN (xapp-…)"
		}
		if err := w.ask(q); err != nil {
			return err
		}
		if w.env.SlackBotToken == "" {
			w.say("  that is the app token, and is kept as such")
		}
	}
	return nil
}

func (w *wizard) connectDiscord(ctx context.Context) error {
	if w.env.DiscordToken == "" {
		w.say("\nAt https://discord.com/developers/applications choose New Application.\nOn its Bot page choose Reset Token, and copy the token.\n")
	}
	return w.ask(question{
		text: "Bot token (not shown)", instead: "DISCORD_TOKEN", given: w.env.DiscordToken, secret: true,
		accept: func(token string) error {
			w.env.DiscordToken = token
			w.chat = quietChat(config.Discord, w.env)
			// Only the first checkup is of the token. The others may fail until the bot is invited.
			if c := w.check(ctx)[0]; c.Err != nil {
				return fmt.Errorf("%w: %s", c.Err, c.Fix)
			}
			ctx, cancel := context.WithTimeout(ctx, patience)
			defer cancel()
			link, err := w.chat.(*discord.Chat).InviteLink(ctx)
			if err == nil {
				w.say("\nThe token works. This link adds the bot to your server:\n\n%s", link)
			}
			return err
		},
	})
}
