package approvals

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// A chore is work that falls due at a time. Chores are stored in one index, so
// any replica can finish them, and doing one twice changes nothing.
type chore struct {
	at      time.Time
	kind    choreKind
	session string // empty for the whole channel
	id      string // the request, or what tells one ripple from the next
}

type choreKind string

const (
	choreRequest choreKind = "request" // remind of a request, or expire it
	choreIdle    choreKind = "idle"    // end a session that has gone quiet
	choreSettle  choreKind = "settle"  // a ripple: settle what a stop or end has overtaken
	choreReview  choreKind = "review"  // a ripple: put pending requests to the policy again
)

func (c chore) member() Member {
	return Member{dueIndex, sortable(c.at) + "/" + string(c.kind) + "/" + c.session + "/" + c.id}
}

func parseChore(member string) chore {
	var parts [4]string
	copy(parts[:], strings.Split(member, "/"))
	millis, _ := strconv.ParseInt(parts[0], 10, 64)
	return chore{time.UnixMilli(millis), choreKind(parts[1]), parts[2], parts[3]}
}

const (
	// spreadTime is how long a caller waits for the ripples of its change. The sweep does the rest.
	spreadTime = 2 * time.Second
	// sweepPage is how many chores or pending requests are taken up at a time.
	sweepPage = 500
)

// spread carries out the ripples of a change that has been committed.
func (c *Channel) spread(ctx context.Context, ripples []chore) {
	for _, ripple := range ripples {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), spreadTime)
		if err := c.do(ctx, ripple); err != nil {
			c.alarm.set(time.Now())
		}
		cancel()
	}
}

// Sweep does the chores that are due: expiries, reminders, the ends of idle
// sessions, and what a crash left half done.
func (c *Channel) Sweep(ctx context.Context) error {
	for {
		members, err := c.store.Range(ctx, c.name, Range{Index: dueIndex, Limit: sweepPage})
		if err != nil || len(members) == 0 {
			return err
		}
		clock, err := c.get(ctx)
		if err != nil {
			return err
		}
		if wait := parseChore(members[0]).at.Sub(clock.Now); wait > 0 {
			c.alarm.set(time.Now().Add(wait))
			return nil
		}

		var due []chore
		for _, member := range members {
			if chore := parseChore(member); !chore.at.After(clock.Now) {
				due = append(due, chore)
			}
		}
		if err := c.doAll(ctx, due); err != nil {
			return err
		}
	}
}

func (c *Channel) doAll(ctx context.Context, chores []chore) error {
	requests := map[string][]string{}
	var group errgroup.Group
	group.SetLimit(16)
	for _, chore := range chores {
		if chore.kind == choreRequest {
			requests[chore.session] = append(requests[chore.session], chore.id)
		} else {
			group.Go(func() error { return c.do(ctx, chore) })
		}
	}
	group.Go(func() error { return c.visit(ctx, requests, false, (*state).remind) })
	return group.Wait()
}

// do carries out a chore that concerns a whole session or channel.
func (c *Channel) do(ctx context.Context, chore chore) error {
	if chore.kind == choreIdle {
		pending, err := c.store.Count(ctx, c.name, stageIndex(chore.session, StageWaiting))
		if err == nil {
			_, err = c.update(ctx, focus{session: chore.session}, func(s *state) error {
				s.endIfIdle(pending > 0)
				return nil
			})
		}
		return err
	}

	change := func(*state, *Request) {} // catching up is all that a stop or end needs
	if chore.kind == choreReview {
		change = (*state).review
	}
	page := Range{Index: pendingIndex, Limit: sweepPage}
	if chore.session != "" {
		page.Index = stageIndex(chore.session, StageWaiting)
	}
	for {
		members, err := c.store.Range(ctx, c.name, page)
		if err != nil {
			return err
		}
		requests := map[string][]string{}
		for _, member := range members {
			id, session, found := strings.Cut(member, "/")
			if !found {
				session = chore.session
			}
			requests[session], page.After = append(requests[session], id), member
		}
		if err := c.visit(ctx, requests, chore.kind == choreReview, change); err != nil {
			return err
		}
		if len(members) < page.Limit {
			return c.store.Commit(ctx, c.name, Commit{ID: NewID(), Remove: []Member{chore.member()}})
		}
	}
}

// visit changes many requests, which are listed by session, in few commits.
func (c *Channel) visit(ctx context.Context, requests map[string][]string, data bool, change func(*state, *Request)) error {
	batch := 128
	if data {
		batch = 16 // each may be a megabyte
	}
	var group errgroup.Group
	group.SetLimit(16)
	for session, ids := range requests {
		group.Go(func() error {
			for ids := range slices.Chunk(ids, batch) {
				if _, err := c.update(ctx, focus{session: session, requests: ids, data: data}, func(s *state) error {
					for _, r := range s.requests {
						change(s, r)
					}
					return nil
				}); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// alarm is when this process will next sweep, so that a waiting agent hears of
// an expiry on time. The cron sweep catches what no alarm was set for.
type alarm struct {
	mu    sync.Mutex
	at    time.Time
	moved chan struct{}
}

// set brings the alarm forward to t, unless it already rings earlier.
func (a *alarm) set(t time.Time) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.at.IsZero() || t.Before(a.at) {
		a.at = t
		select {
		case a.moved <- struct{}{}:
		default:
		}
	}
}

// wait returns when the alarm rings, and reports whether ctx still lives.
func (a *alarm) wait(ctx context.Context) bool {
	for ctx.Err() == nil {
		a.mu.Lock()
		at := a.at
		due := !at.IsZero() && !time.Now().Before(at)
		if due {
			a.at = never
		}
		a.mu.Unlock()
		if due {
			return true
		}
		var ring <-chan time.Time
		if !at.IsZero() {
			ring = time.After(time.Until(at))
		}
		select {
		case <-ring:
		case <-a.moved:
		case <-ctx.Done():
		}
	}
	return false
}

func (c *Channel) keepTime(ctx context.Context) error {
	for {
		if err := c.Sweep(ctx); err != nil || !c.alarm.wait(ctx) {
			return err
		}
	}
}
