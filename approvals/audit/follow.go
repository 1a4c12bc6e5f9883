package audit

import (
	"context"
	"iter"

	"github.com/nod-approvals/nod/approvals"
)

// follow yields the events that the filter selects, and then new ones as they
// are written, until ctx or the filter's period ends. It calls idle whenever it
// has caught up with the log, and needs the service to be running.
func (f Filter) follow(ctx context.Context, c *approvals.Channel, idle func() error) iter.Seq2[approvals.Event, error] {
	return func(yield func(approvals.Event, error) bool) {
		waiting := ctx
		if !f.Until.IsZero() {
			var cancel context.CancelFunc
			waiting, cancel = context.WithDeadline(ctx, f.Until)
			defer cancel()
		}
		var after approvals.Position
		var awaited []approvals.Event
		for over := false; ctx.Err() == nil && !over; {
			over = waiting.Err() != nil // one last look
			head, err := c.Head(ctx)
			if n := len(awaited); n > 0 && head.IsZero() {
				head = awaited[n-1].Position // it has been pruned already
			}
			if err == nil && head.Compare(after) > 0 {
				for e, err := range f.events(ctx, c, within(f.period(), after, justAfter(head))) {
					if ctx.Err() != nil || !yield(e, err) || err != nil {
						return
					}
				}
				after = head
			}
			if err == nil {
				err = idle()
			}
			if err == nil {
				if awaited, err = c.Await(waiting, after); waiting.Err() != nil {
					continue
				}
			}
			if err != nil && ctx.Err() == nil {
				yield(approvals.Event{}, err)
				return
			}
		}
	}
}
