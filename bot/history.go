package bot

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/approvals"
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
