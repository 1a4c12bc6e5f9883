package bot

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// loggedDigest returns the message for the digest at a position of the log.
func (v voice) loggedDigest(ctx context.Context, position string, quote bool) (Message, error) {
	at, err := approvals.ParsePosition(position)
	if err != nil {
		return Message{}, err
	}
	events, err := v.channel.Events(ctx, approvals.LogRange{After: at.Prev(), Limit: 1})
	if err != nil {
		return Message{}, err
	}
	if len(events) == 0 || events[0].Position != at || events[0].Digest == nil {
		return Message{}, approvals.Errorf(approvals.NotFound, "the digest at %s has been pruned", at)
	}
	m, err := v.digest(ctx, events[0].Digest, quote)
	m.Parts[0].ID = digestPart + position
	return m, err
}

// digest words a period's figures, and lists what still waits.
func (v voice) digest(ctx context.Context, d *approvals.Digest, quote bool) (Message, error) {
	var part Part
	from, to := v.moment(d.From), v.moment(d.To)
	part.add(line(plain("📊 "), strong("nod digest for "+v.channel.Name())).and(from, plain(" to "), to))

	var outcomes []string
	for _, outcome := range approvals.Outcomes() {
		if n := d.Outcomes[outcome]; n > 0 {
			outcomes = append(outcomes, fmt.Sprintf("%d %s", n, outcome))
		}
	}
	summary := cmp.Or(strings.Join(outcomes, ", "), "nothing was settled")
	part.add(line(strong("Outcomes: "), plain("%s", summary)))
	if d.Unasked > 0 {
		part.add(line(strong("Ran without asking: "), plain("%d", d.Unasked)))
	}
	if d.Answered > 0 {
		longest := time.Duration(d.LongestMillis) * time.Millisecond
		part.add(line(strong("People took: "), plain("%s on average, %s at most", approvals.Brief(d.MeanWait()), approvals.Brief(longest))))
	}
	if len(d.Agents) > 0 {
		part.add(line(strong("Busiest agents: "), plain("%s", busiest(d.Agents))))
	}
	part.add(line(strong("Stops: "), plain("%d", d.Stops)))
	if n := d.Outcomes[approvals.Expired]; n > 0 {
		part.add(line(strong("Expired unanswered: "), plain("%d", n)))
		for _, gist := range d.Expired {
			if quote {
				part.add(line(quoted(gist)))
			}
		}
	}

	part.add(line(strong("Still waiting: "), plain("%d", d.Waiting)))
	var err error
	if d.Waiting > 0 && quote {
		var waiting []Block
		waiting, err = v.oldest(ctx, min(d.Waiting, 3), d.Waiting)
		part.add(waiting...)
	}
	if d.Head != "" {
		part.add(line(strong("Audit head: "), quotedUpTo(d.Head, 200)))
	}
	alert := fmt.Sprintf("nod digest for %s, %s to %s: %s", v.channel.Name(), from.Text, to.Text, summary)
	return Message{Alert: alert, Parts: []Part{part}}, err
}

// oldest lists the n requests that have waited longest, of a total.
func (v voice) oldest(ctx context.Context, n, total int) ([]Block, error) {
	requests, err := v.channel.Pending(ctx, approvals.Page{Limit: n})
	if err != nil {
		return nil, err
	}
	return v.waiting(ctx, requests, total)
}

func busiest(agents map[string]int) string {
	names := slices.SortedFunc(maps.Keys(agents), func(a, b string) int {
		return cmp.Or(cmp.Compare(agents[b], agents[a]), cmp.Compare(a, b))
	})
	var top []string
	for _, name := range names[:min(len(names), 3)] {
		top = append(top, fmt.Sprintf("%s (%d)", name, agents[name]))
	}
	return strings.Join(top, ", ")
}
