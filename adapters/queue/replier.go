package queue

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

const (
	// pageSize bounds each kind of work in a round, so that none holds up the others.
	pageSize = 64
	// placeEvery is how many events may pass before their place is worth a write of its own.
	placeEvery = 1000
	// tidyEvery is how often old grants are dropped.
	tidyEvery = time.Hour
)

// A replier writes all of a channel's replies, in rounds of one write each.
// Events only tell it where to look: a reply is made from what is stored then.
type replier struct {
	channel *approvals.Channel
	ledger  *ledger

	batches chan batch
	events  chan []approvals.Event
	// epoch rises with each event that changes the state of a session. While it
	// stands still, a settled request that the intake has read is up to date.
	epoch atomic.Uint64
	// calm is the epoch when no work was last left over. While that is the present
	// one, no stop has overtaken a wait that is due, and a later stop finds its grant.
	calm uint64

	start   approvals.Position
	place   approvals.Position // of the last event noted
	unsaved int                // events since the last write

	room    waitingRoom
	taken   []batch   // not yet answered
	due     []address // waits that an event has touched
	carried []address // waits of an earlier term, not yet looked at
	stops   []stop    // whose grants have not all been taken back
	tidying *sweep    // of old grants

	next *write // what can wait for the next write
}

// A stop is of one session, or with none of the channel.
type stop struct {
	sweep
	at approvals.Position
}

func oldGrants() *sweep { return &sweep{until: time.Now().Add(-replyLife)} }

func newReplier(ctx context.Context, c *approvals.Channel, l *ledger) (*replier, error) {
	head, err := c.Head(ctx)
	if err != nil {
		return nil, err
	}
	place, err := l.claim(ctx, head)
	if err != nil {
		return nil, err
	}
	r := &replier{
		channel: c, ledger: l, start: place, place: place, room: newWaitingRoom(),
		tidying: oldGrants(), next: &write{keys: l.keys},
		batches: make(chan batch, len(l.agents)), // an agent has one at a time
		events:  make(chan []approvals.Event, 1),
	}
	err = l.waits(ctx, r.room.add)
	r.carried = slices.Collect(maps.Keys(r.room.waits))
	return r, err
}

// follow passes the log on to run, from the stored place.
func (r *replier) follow(ctx context.Context) error {
	for at := r.start; ; {
		events, err := r.channel.Await(ctx, at)
		if err != nil {
			return err
		}
		select {
		case r.events <- events:
			at = events[len(events)-1].Position
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// run writes replies until ctx ends or a write fails. What it holds in memory
// is then in doubt, so the next term starts from what is stored.
func (r *replier) run(ctx context.Context) error {
	tidy := time.NewTicker(tidyEvery)
	defer tidy.Stop()
	for {
		for !r.hasWork() {
			select {
			case events := <-r.events:
				r.note(events)
			case b := <-r.batches:
				r.taken = append(r.taken, b)
			case <-tidy.C:
				r.tidying = oldGrants()
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		for range len(r.events) {
			r.note(<-r.events)
		}
		for range len(r.batches) {
			r.taken = append(r.taken, <-r.batches)
		}
		if err := r.round(ctx); err != nil {
			return err
		}
	}
}

func (r *replier) hasWork() bool {
	return len(r.taken)+len(r.due)+len(r.carried)+len(r.stops) > 0 || !r.tidying.done || r.unsaved >= placeEvery
}

// note works out which replies some events may call for.
func (r *replier) note(events []approvals.Event) {
	for _, e := range events {
		r.place = e.Position
		r.unsaved++
		switch e.Type {
		case approvals.EventSessionStopped, approvals.EventChannelStopped:
			r.stops = append(r.stops, stop{sweep{session: e.SessionID, until: e.Position.Time()}, e.Position})
			r.epoch.Add(1)
		case approvals.EventSessionPaused, approvals.EventSessionContinued:
			r.epoch.Add(1)
		case approvals.EventCompleted, approvals.EventFailed:
			r.next.dropGrantsOf(e.SessionID, e.Request)
		}
		// A pause ends with the outcome of its warning, which is one of the session's requests.
		if _, settles := e.Outcome(); settles {
			r.due = slices.AppendSeq(r.due, maps.Keys(r.room.byTopic[e.Request]))
			r.due = slices.AppendSeq(r.due, maps.Keys(r.room.byTopic[e.SessionID]))
		}
	}
}

// safePlace is where the next term must start to read the log.
func (r *replier) safePlace() approvals.Position {
	if len(r.stops) > 0 {
		return r.stops[0].at.Prev()
	}
	return r.place
}
