package audit

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/nod-approvals/nod/approvals"
)

// readPage is how many entries are read at once: few enough not to hold up the store.
const readPage = 1000

// scan yields the entries in a range, a page at a time. The range's limit, if any, is that of the first page.
func scan(ctx context.Context, c *approvals.Channel, r approvals.LogRange) iter.Seq2[approvals.Entry, error] {
	return func(yield func(approvals.Entry, error) bool) {
		for r.Limit = cmp.Or(r.Limit, readPage); ; r.Limit = readPage {
			entries, err := c.Records().Read(ctx, r)
			if err != nil {
				yield(approvals.Entry{}, fmt.Errorf("read the log: %w", err))
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
			if len(entries) < r.Limit {
				return
			}
			if last := entries[len(entries)-1].Position; r.Reverse {
				r.Before = last
			} else {
				r.After = last
			}
		}
	}
}

// decode returns a damaged entry as an event of no type, so that it hides no other.
func decode(entry approvals.Entry) approvals.Event {
	e, err := entry.Event()
	if err != nil {
		return approvals.Event{Position: entry.Position, At: entry.Position.Time(), Note: "this entry is damaged"}
	}
	return e
}

// Events yields the events that a filter selects, oldest first, in constant
// memory. An error is the last thing that it yields.
func Events(ctx context.Context, c *approvals.Channel, f Filter) iter.Seq2[approvals.Event, error] {
	return f.events(ctx, c, f.period())
}

func (f Filter) events(ctx context.Context, c *approvals.Channel, r approvals.LogRange) iter.Seq2[approvals.Event, error] {
	return func(yield func(approvals.Event, error) bool) {
		mayMatch := f.sieve()
		for entry, err := range scan(ctx, c, r) {
			if err != nil {
				yield(approvals.Event{}, err)
			} else if mayMatch(entry) {
				if e := decode(entry); f.matches(e) && !yield(e, nil) {
					return
				}
			}
		}
	}
}

// Page returns up to limit events (default 50, at most 500) that a filter
// selects, newest first, from before a position, or with zero from the end.
//
// next is the before of the following page, or zero if there is none. So that a
// page costs the same in any log, it may be short or empty before the end; the
// search has then come as far as next.Time().
func Page(ctx context.Context, c *approvals.Channel, f Filter, before approvals.Position, limit int) (events []approvals.Event, next approvals.Position, err error) {
	// Work is counted in bytes read. Decoding one costs several times as much.
	const budget, perEntry, decoding = 4 << 20, 200, 5

	limit = min(cmp.Or(max(limit, 0), 50), 500)
	r := within(f.period(), approvals.Position{}, before)
	r.Reverse, r.Limit = true, limit+1
	mayMatch, work := f.sieve(), 0
	for entry, err := range scan(ctx, c, r) {
		if err != nil {
			return nil, approvals.Position{}, err
		}
		if work > budget {
			return events, next, nil
		}
		if work += perEntry + len(entry.Data); mayMatch(entry) {
			work += decoding * len(entry.Data)
			if e := decode(entry); f.matches(e) {
				if len(events) == limit {
					return events, next, nil
				}
				events = append(events, e)
			}
		}
		next = entry.Position
	}
	return events, approvals.Position{}, nil
}

// within narrows a range to exclusive bounds, of which zero ones are open.
func within(r approvals.LogRange, after, before approvals.Position) approvals.LogRange {
	if after.Compare(r.After) > 0 {
		r.After = after
	}
	if !before.IsZero() && (r.Before.IsZero() || before.Compare(r.Before) < 0) {
		r.Before = before
	}
	return r
}
