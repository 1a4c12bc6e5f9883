package config

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot"
)

const defaultDigest = "0 9 * * *"

func (r *reader) channels(nodes []*node) {
	if len(nodes) == 0 {
		r.Settings.Channels[Default] = r.channel(&node{}, true)
	}
	for _, n := range nodes {
		// Whoever reads the server's output can become the owner. Once there are
		// people, a forgotten list must not hand a channel to that reader.
		r.Settings.Channels[n.name] = r.channel(n, len(r.Settings.People) == 0)
	}
}

func (r *reader) channel(n *node, mayHaveOwner bool) *approvals.ChannelSettings {
	fields := r.fields(n, Slack, Discord, "approvers", "viewers", "mode", "timeout", "quorum", "digest", "timezone", "retention", "rules")
	c := &approvals.ChannelSettings{
		Rooms:    map[string]string{},
		Mode:     approvals.ModeAsk,
		Timeout:  approvals.DefaultTimeout,
		Digest:   defaultDigest,
		Location: time.UTC,
	}
	before := len(r.mistakes)
	for _, chat := range Chats() {
		if room := r.room(chat, fields[chat]); room != "" {
			c.Rooms[chat] = room
		}
	}
	c.Approvers, c.Viewers = r.members(fields["approvers"]), r.members(fields["viewers"])
	readable := len(r.mistakes) == before // or else the checks below would only repeat a mistake

	switch at, listed := cmp.Or(fields["approvers"], n), len(r.list(fields["approvers"])) > 0; {
	case listed && readable:
		r.checkApprovers(at, c)
	case listed:
	case fields[Slack] != nil || fields[Discord] != nil:
		r.fail(at, "a channel in a chat needs approvers: list %s", memberForms)
	case mayHaveOwner:
		c.Approvers, r.OwnerDecides = []string{Owner}, true
	default:
		r.Warnings = append(r.Warnings, Mistake{r.Path, at.line, at.path, "has no approvers, so whatever asks there will expire"}.String())
	}
	c.Quorum = r.quorum(fields["quorum"], c, readable)

	value(r, fields["mode"], &c.Mode, oneOf("the mode", approvals.Modes()))
	value(r, fields["timeout"], &c.Timeout, parseTimeout)
	value(r, fields["timezone"], &c.Location, parseZone)
	value(r, fields["digest"], &c.Digest, func(text string) (string, error) { return parseDigest(text, c.Location) })
	value(r, fields["retention"], &c.Retention, parseRetention)
	for _, item := range r.list(fields["rules"]) {
		c.Rules = append(c.Rules, r.rule(item))
	}
	return c
}

func (r *reader) room(chat string, n *node) (room string) {
	if n == nil {
		return ""
	}
	if value(r, n, &room, roomOf(chat).parse) {
		r.claim(n, chat+" room "+room, "a chat's channel serves one channel of nod")
	}
	if r.claims[chat] == nil {
		r.claims[chat] = n
		if err := r.Env.CheckChat(chat); err != nil && !r.Env.Unneeded {
			r.fail(n, "%v", err)
		}
	}
	return room
}

func (r *reader) rule(n *node) (rule approvals.Rule) {
	before := len(r.mistakes)
	fields := r.fields(n, "effect", "kind", "match")
	value(r, fields["effect"], &rule.Effect, oneOf("the effect", approvals.Effects()))
	value(r, fields["kind"], &rule.Kind, oneOf("the kind", risk.Kinds()))
	value(r, fields["match"], &rule.Match, func(text string) (string, error) {
		if text == "" {
			return "", errors.New("give a pattern, or leave the key out to match every action of the kind")
		}
		return text, risk.Pattern{Kind: rule.Kind, Match: text}.Validate()
	})
	switch {
	case len(r.mistakes) > before:
	case rule.Effect == "":
		r.fail(n, "a rule needs an effect: allow, ask or reject")
	case rule.Effect == approvals.EffectAllow && rule.Kind == "" && rule.Match == "":
		r.fail(n, "this rule would allow everything: give it a kind or a match, or use mode full")
	}
	return rule
}

func parseTimeout(text string) (time.Duration, error) {
	timeout, err := approvals.ParseDuration(text)
	if timeout > approvals.MaxTimeout {
		return 0, fmt.Errorf("%s is longer than the limit, 30d", quote(text))
	}
	return timeout, err
}

func parseRetention(text string) (time.Duration, error) {
	if strings.EqualFold(text, "forever") {
		return 0, nil
	}
	retention, err := approvals.ParseDuration(text)
	if err != nil {
		return 0, fmt.Errorf("must be forever, or a duration such as 90d, not %s", quote(text))
	}
	return retention, nil
}

func parseZone(text string) (*time.Location, error) {
	if strings.EqualFold(text, "UTC") {
		return time.UTC, nil
	}
	zone, err := time.LoadLocation(text)
	if err != nil || text == "" {
		return nil, fmt.Errorf("%s is not a time zone such as Europe/Berlin, America/New_York or UTC, with those capitals", quote(text))
	}
	return zone, nil
}

func parseDigest(text string, zone *time.Location) (string, error) {
	// Tools that rewrite YAML turn off into false.
	if slices.Contains([]string{"off", "false", "no"}, strings.ToLower(text)) {
		return "", nil
	}
	if _, err := bot.ParseSchedule(text, zone); err != nil {
		return "", fmt.Errorf("%s is neither off nor a schedule: %w", quote(text), err)
	}
	return text, nil
}
