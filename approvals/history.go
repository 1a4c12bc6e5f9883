package approvals

import (
	"context"
	"slices"
	"strings"
	"time"
)

// A Filter selects settled requests. Empty fields select all.
type Filter struct {
	Agent   string
	Person  string // one of those who decided
	Outcome Status
	Since   time.Time
	Until   time.Time // exclusive
}

func (f Filter) matches(r Request) bool {
	return (f.Agent == "" || r.Agent == f.Agent) &&
		(f.Person == "" || slices.Contains(r.Deciders(), f.Person)) &&
		(f.Outcome == "" || r.Status == f.Outcome)
}

// indexes returns the narrowest indexes that hold all that the filter selects.
func (f Filter) indexes() []string {
	switch {
	case f.Person != "":
		return []string{personIndex(f.Person)}
	case f.Outcome != "" && (f.Outcome != Approved || f.Agent == ""): // most requests are approved
		return []string{outcomeIndex(f.Outcome)}
	case f.Agent != "":
		return []string{agentIndex(f.Agent)}
	}
	var indexes []string
	for _, outcome := range Outcomes() {
		indexes = append(indexes, outcomeIndex(outcome))
	}
	return indexes
}

// History lists settled requests, the last to settle first. next is the After
// of the following page, or empty at the end. So that no call costs more in a
// long history, a page of a combined filter may be short before the end.
func (c *Channel) History(ctx context.Context, f Filter, page Page) (found []Request, next string, err error) {
	if err := tidy("outcome", &f.Outcome, Outcomes()); err != nil {
		return nil, "", err
	}
	r := Range{After: sortable(f.Since), Limit: page.limit() + 1}
	if !f.Until.IsZero() {
		r.Before = sortable(f.Until)
	}
	if page.After != "" {
		last, err := c.Requests(ctx, []string{page.After}, false)
		if err != nil || len(last) == 0 {
			return nil, "", err
		}
		r.Before = sortable(last[0].DecidedAt) + "/" + page.After
	}

	const rounds = 5
	for range rounds {
		members, err := c.newest(ctx, f.indexes(), r)
		if err != nil {
			return nil, "", err
		}
		requests, err := c.Requests(ctx, afterTimes(members), page.Data)
		if err != nil {
			return nil, "", err
		}
		for _, request := range requests {
			if !f.matches(request) {
				continue
			}
			if len(found) == page.limit() {
				return found, found[len(found)-1].ID, nil
			}
			found = append(found, request)
		}
		if len(members) < r.Limit {
			return found, "", nil
		}
		r.Before, r.Limit = members[len(members)-1], 400
	}
	_, next, _ = strings.Cut(r.Before, "/")
	return found, next, nil
}
