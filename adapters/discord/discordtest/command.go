package discordtest

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

const (
	optionSubcommand = 1
	optionString     = 3
)

// A command is a slash command as it was registered, or one of its options.
type command struct {
	Type        int       `json:"type"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	Options     []command `json:"options"`
	Choices     []choice  `json:"choices"`
}

type choice struct {
	Value string `json:"value"`
}

func (c *checker) commands(commands []command) {
	c.count("options", len(commands), 0, 25)
	for _, cmd := range commands {
		c.length("name", cmd.Name, 1, 32)
		c.that(strings.Trim(cmd.Name, "abcdefghijklmnopqrstuvwxyz0123456789-_") == "", "a name is not one word in lower case")
		c.length("description", cmd.Description, 1, 100)
		c.count("choices", len(cmd.Choices), 0, 25)
		c.commands(cmd.Options)
	}
}

func (s *Server) putCommands(c call) answer {
	if c.PathValue("application_id") != Application {
		return problem(http.StatusNotFound, 10002, "Unknown Application")
	}
	var commands []command
	var check checker
	check.that(json.Unmarshal(c.body, &commands) == nil, "the body is not a list of commands")
	if check.commands(commands); check.err() != nil {
		return malformed(check.err())
	}
	s.commands = commands
	return ok(commands)
}

// Command implements chattest.StandIn. It waits for /nod to be registered, and
// picks the subcommand that the words spell. Words that spell none, which
// Discord's client would not send, go as one free-text option.
func (s *Server) Command(ctx context.Context, user, room, thread, words string) error {
	var options []object
	if err := s.Await(ctx, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		i := slices.IndexFunc(s.commands, func(c command) bool { return c.Name == "nod" })
		if i >= 0 {
			options = s.commands[i].fill(strings.Fields(words))
		}
		return i >= 0
	}); err != nil {
		return err
	}
	return s.interact(ctx, &interaction{kind: kindCommand, user: user}, room, thread, "",
		object{"id": Application, "type": 1, "name": "nod", "options": options})
}

func (c command) fill(words []string) []object {
	for n := len(words); n > 0; n-- {
		name, rest := strings.Join(words[:n], "-"), strings.Join(words[n:], " ")
		for _, sub := range c.Options {
			if sub.Type != optionSubcommand || sub.Name != name {
				continue
			}
			if rest == "" {
				return []object{{"type": optionSubcommand, "name": name}}
			}
			for _, o := range sub.Options {
				if o.Choices == nil || slices.Contains(o.Choices, choice{rest}) {
					return []object{{"type": optionSubcommand, "name": name, "options": []object{{"type": o.Type, "name": o.Name, "value": rest}}}}
				}
			}
		}
	}
	return []object{{"type": optionString, "name": "words", "value": strings.Join(words, " ")}}
}
