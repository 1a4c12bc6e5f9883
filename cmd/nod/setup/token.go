package setup

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// A Holder is whoever gets a new token.
type Holder struct {
	Name          string
	Agent, Person bool     // with neither, the configuration tells, or both are explained
	Channels      []string // of an agent; empty for those in the configuration
}

// Explain says where the hash of the holder's token goes.
func (h Holder) Explain(w io.Writer, hash string, cfg *config.Config) {
	agent, isAgent := cfg.Settings.Agents[h.Name]
	person, isPerson := cfg.Settings.People[h.Name]
	if h.Agent = h.Agent || len(h.Channels) > 0; !h.Agent && !h.Person {
		h.Agent, h.Person = isAgent || !isPerson, isPerson || !isAgent
	}
	if len(h.Channels) == 0 {
		h.Channels = agent.Channels
	}
	if len(h.Channels) == 0 {
		h.Channels = slices.Sorted(maps.Keys(cfg.Settings.Channels))
	}

	fmt.Fprintf(w, "\nThe token is shown only once: give it to %s as NOD_TOKEN.\n", h.Name)
	fmt.Fprintln(w, "Put its hash in the configuration, then restart nod or send it SIGHUP.")
	if h.Person && h.Agent {
		fmt.Fprintln(w, "Use only one of the two entries below. With --person or --agent, nod prints just that one.")
	}
	switch {
	case h.Person && isPerson:
		var accounts strings.Builder
		for _, chat := range slices.Sorted(maps.Keys(person.Accounts)) {
			fmt.Fprintf(&accounts, "%s: %q, ", chat, person.Accounts[chat])
		}
		fmt.Fprintf(w, "\nIn place of this person's entry:\n\npeople:\n  %s: {%stoken_sha256: %q}\n", yamlName(h.Name), &accounts, hash)
	case h.Person:
		fmt.Fprintf(w, "\nFor a person, who must also be among a channel's approvers or viewers:\n\npeople:\n  %s: {token_sha256: %q}\n", yamlName(h.Name), hash)
		fmt.Fprintln(w, "\nIf the name is listed already, add token_sha256 to that entry.")
	}
	if !h.Agent {
		return
	}
	fmt.Fprintf(w, "\nFor an agent:\n\nagents:\n  %s: {token_sha256: %q, channels: [%s]}\n", yamlName(h.Name), hash, strings.Join(h.Channels, ", "))
	if cfg.DefaultAgent && h.Name != config.Default {
		fmt.Fprintln(w, "\nOnce agents are listed, the agent called default is gone, unless it is among them.")
	}
	fmt.Fprintf(w, "\nIf it uses the Redis queue, run this in redis-cli. It signs in as %s, with the token for its password:\n\n%s\n",
		queue.User(h.Name), queue.ACL(h.Name, h.Channels, hash))
}
