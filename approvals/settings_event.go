package approvals

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// recordSettings puts the channel's settings on record if they have changed.
func (c *Channel) recordSettings(ctx context.Context) error {
	all := c.service.Settings()
	agents := map[string]string{}
	var names []string
	for name, agent := range all.Agents {
		if slices.Contains(agent.Channels, c.name) {
			agents[name], names = agent.TokenSHA256, append(names, name)
		}
	}
	slices.Sort(names)

	_, err := c.update(ctx, focus{}, func(s *state) error {
		set := s.settings
		hash := fingerprint(string(encode(set)), set.Location.String(), string(encode(all.People)), string(encode(agents)))
		if hash == s.channel.Config {
			return nil
		}
		if s.channel.Config = hash; s.channel.ModeOver != set.Mode {
			s.channel.Mode, s.channel.ModeOver = "", "" // the newer word stands
		}
		s.announce(Event{Type: EventConfigured, Mode: set.Mode, Note: describeSettings(set, names, hash)})
		return nil
	})
	return err
}

// describeSettings says who may do what. The hash stands for the rest, such as tokens.
func describeSettings(set *ChannelSettings, agents []string, hash string) string {
	var quorums, rules []string
	for _, class := range risk.Classes() {
		if n := set.Quorum[class]; n > 1 {
			quorums = append(quorums, fmt.Sprint(class, " ", n))
		}
	}
	for _, rule := range set.Rules {
		rules = append(rules, string(rule.Effect)+" "+rule.What())
	}
	var b strings.Builder
	list := func(name string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&b, "%s: %s; ", name, Line(screen.Mask(strings.Join(items, ", ")), 1000))
		}
	}
	list("approvers", set.Approvers)
	list("viewers", set.Viewers)
	list("agents", agents)
	list("quorum", quorums)
	list("rules", rules)
	return fmt.Sprintf("%stimeout: %s; settings hash: %.12s", &b, Brief(set.Timeout), hash)
}

// WrittenAtStart reports whether a service writes a record merely by starting.
func WrittenAtStart(put Put) bool { return put.Key == channelKey }
