package bot

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

const historyPage = 8

// history answers "/nod history" and the filters after it.
func (c call) history(ctx context.Context, session string, words []string) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	if session != "" && len(words) == 0 {
		return c.sessionHistory(ctx, session, "")
	}
	filter, err := c.parseFilter(words, time.Now())
	if err != nil {
		return Reply{}, err
	}
	return c.showHistory(ctx, filter, "")
}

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

func (c call) showHistory(ctx context.Context, f approvals.Filter, after string) (Reply, error) {
	requests, next, err := c.channel.History(ctx, f, approvals.Page{After: after, Limit: historyPage})
	if err != nil {
		return Reply{}, err
	}
	heading := line(strong("History of " + c.channel.Name()))
	for _, filter := range []string{f.Agent, f.Person, string(f.Outcome)} {
		if filter != "" {
			heading = heading.and(quoted(filter))
		}
	}
	if !f.Since.IsZero() {
		heading = heading.and(plain("from "), c.moment(f.Since))
	}
	var older []Button
	if next != "" {
		older = []Button{historyButton(f, next)}
	}
	return c.listHistory(ctx, heading, requests, older)
}

func (c call) sessionHistory(ctx context.Context, session, after string) (Reply, error) {
	requests, err := c.channel.Timeline(ctx, session, approvals.Page{After: after, Limit: historyPage + 1},
		approvals.StageRunning, approvals.StageCompleted, approvals.StageFailed, approvals.StageNeverRan)
	if err != nil {
		return Reply{}, err
	}
	var older []Button
	if len(requests) > historyPage {
		requests = requests[:historyPage]
		older = []Button{verbHistory.button("Older", Neutral, requests[historyPage-1].ID, session)}
	}
	return c.listHistory(ctx, line(strong("History of this session")), requests, older)
}

func (c call) listHistory(ctx context.Context, heading Block, requests []approvals.Request, older []Button) (Reply, error) {
	links, err := c.cardLinks(ctx, requests)
	if err != nil {
		return Reply{}, err
	}
	part := Part{Blocks: []Block{heading}, Buttons: older}
	for i, r := range requests {
		part.add(c.outcome(r).and(c.moment(r.DecidedAt)).and(plain("%s ", r.Agent), quotedUpTo(r.Gist, 70)).and(links[i]...))
	}
	switch {
	case len(requests) > 0:
	case older != nil:
		part.add(line(plain("Nothing matches among the latest requests.")))
	default:
		part.add(line(plain("Nothing matches.")))
	}
	return tell(part), nil
}

// historyButton carries a filter to the next page, as AFTER::AGENT:PERSON:OUTCOME:SINCE.
// An action has too little room for names, so it holds a tag of each. A
// session's history has AFTER:SESSION instead.
func historyButton(f approvals.Filter, after string) Button {
	return verbHistory.button("Older", Neutral, after, "", tag(f.Agent), tag(f.Person), string(f.Outcome),
		strconv.FormatInt(max(f.Since.Unix(), 0), 10))
}

func tag(name string) string {
	if name == "" {
		return ""
	}
	return approvals.HashToken(name)[:8]
}

func (c call) olderHistory(ctx context.Context) (Reply, error) {
	if err := c.mayView(ctx); err != nil {
		return Reply{}, err
	}
	after := c.args.text(0)
	if session := c.args.text(1); session != "" {
		return c.sessionHistory(ctx, session, after)
	}
	last, err := c.channel.Get(ctx, c.by, after)
	if err != nil {
		return Reply{}, err
	}
	settings := c.bot.service.Settings()
	names := slices.Concat(slices.Collect(maps.Keys(settings.Agents)), slices.Collect(maps.Keys(settings.People)), last.DecidedBy, []string{last.Agent, ""})
	agent := slices.IndexFunc(names, func(name string) bool { return tag(name) == c.args.text(2) })
	person := slices.IndexFunc(names, func(name string) bool { return tag(name) == c.args.text(3) })
	if agent < 0 || person < 0 {
		return Reply{}, approvals.Errorf(approvals.NotFound, "that agent or person is no longer configured")
	}
	f := approvals.Filter{Agent: names[agent], Person: names[person], Outcome: approvals.Status(c.args.text(4))}
	if since := c.args.number(5); since > 0 {
		f.Since = time.Unix(int64(since), 0)
	}
	return c.showHistory(ctx, f, after)
}
