package discord

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"
)

const commandName = "nod"

type (
	option = discordgo.ApplicationCommandOption
	given  = discordgo.ApplicationCommandInteractionDataOption
)

// slashCommand describes /nod, with a subcommand for each word so that a phone
// offers them all to tap.
func slashCommand() discordgo.ApplicationCommand {
	sub := func(name, description string, options ...*option) *option {
		return &option{Type: discordgo.ApplicationCommandOptionSubCommand, Name: name, Description: description, Options: options}
	}
	text := func(name, description string, choices ...string) *option {
		o := &option{Type: discordgo.ApplicationCommandOptionString, Name: name, Description: description}
		for _, choice := range choices {
			o.Choices = append(o.Choices, &discordgo.ApplicationCommandOptionChoice{Name: choice, Value: choice})
		}
		return o
	}
	return discordgo.ApplicationCommand{
		Name:         commandName,
		Description:  "Watch, stop and review agents",
		DMPermission: new(false),
		Options: []*option{
			sub("status", "Show what is running and what is waiting"),
			sub("stop", "Stop this thread's session, or pick one to stop"),
			sub("stop-all", "Stop every session in this channel, new ones too"),
			sub("resume", "Lift a stop"),
			sub("mode", "Show or change what runs without asking",
				text("mode", "The new mode", "all", "changes", "ask", "auto", "minimal", "plan", "full")),
			sub("rules", "List and revoke standing rules"),
			sub("history", "Show past requests", text("filter", "For example: agent:deploy-bot outcome:expired 7d")),
			sub("digest", "Show a summary of recent activity"),
			sub("test", "Post a test card"),
			sub("login", "Get a link that signs you in to the web console"),
			sub("help", "Explain these commands"),
		},
	}
}

// register tells Discord of the command, replacing whatever the application had.
func (c *Chat) register(ctx context.Context, application string) error {
	return persist(ctx, func() *failure {
		return c.api.do(ctx, request{
			method: http.MethodPut, route: "/applications/{}/commands", args: []string{application},
			body: []discordgo.ApplicationCommand{slashCommand()},
		}, nil)
	})
}

// words returns a command's options as a person would type them.
func words(options []*given) []string {
	var all []string
	for _, o := range options {
		switch {
		case o == nil:
		case o.Value == nil:
			all = append(all, strings.Split(o.Name, "-")...)
			all = append(all, words(o.Options)...)
		default:
			all = append(all, strings.Fields(fmt.Sprint(o.Value))...)
		}
	}
	return all
}
