package bot

import (
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

// parseFilter reads "agent:NAME person:NAME outcome:NAME 7d" in any order.
// Labels may be left out, or followed by "=" or a space.
func (c call) parseFilter(words []string, now time.Time) (approvals.Filter, error) {
	var f approvals.Filter
	settings := c.bot.service.Settings()
	labels := []string{"agent", "person", "by", "outcome", "since", "last", "period"}
	label := ""
	for _, word := range words {
		if name, value, _ := strings.Cut(strings.Replace(word, "=", ":", 1), ":"); slices.Contains(labels, name) {
			if label, word = name, value; value == "" {
				continue
			}
		}
		_, isAgent := settings.Agents[word]
		_, isPerson := settings.People[word]
		outcome := approvals.Status(strings.Replace(word, "canceled", "cancelled", 1))
		since, until, isPeriod := parsePeriod(word, now.In(c.channel.Settings().Location))
		switch {
		case label == "agent", label == "" && isAgent:
			f.Agent = word
		case label == "person", label == "by", label == "" && (isPerson || word == "me" || strings.Contains(word, "@")):
			f.Person = c.personNamed(word)
		case label == "outcome", label == "" && slices.Contains(approvals.Outcomes(), outcome):
			f.Outcome = outcome
		case isPeriod && label == "since":
			f.Since = since
		case isPeriod:
			f.Since, f.Until = since, until
		default:
			return f, approvals.Errorf(approvals.Invalid,
				"%q is no agent, person, outcome or period. Try: history agent:NAME person:NAME expired 7d", approvals.Line(word, 40))
		}
		label = ""
	}
	if label != "" {
		return f, approvals.Errorf(approvals.Invalid, "%s needs a value, as in: history agent:NAME person:NAME expired 7d", label)
	}
	return f, nil
}

// personNamed returns the name under which the history has a person, who may be given as a mention.
func (c call) personNamed(word string) string {
	if word == "me" {
		return c.by.Name
	}
	if mention, ok := strings.CutPrefix(word, "<@"); ok {
		user, _, _ := strings.Cut(strings.Trim(mention, "!>"), "|")
		return c.bot.service.ChatActor(c.name(), strings.ToUpper(user)).Name
	}
	if chat, user, ok := strings.Cut(word, ":"); ok {
		return c.bot.service.ChatActor(chat, strings.ToUpper(user)).Name
	}
	return strings.TrimPrefix(word, "@")
}

// parsePeriod reads a period in now's zone. One that is only an instant, such as 7d, has no end.
func parsePeriod(word string, now time.Time) (since, until time.Time, ok bool) {
	if word == "week" {
		word = "7d"
	}
	since, until, err := audit.ParsePeriod(word, now)
	if until.Equal(since) {
		until = time.Time{}
	}
	return since, until, err == nil
}
