package bot

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// leastFirstEvery is how often a lane that never rests takes its least pressing
// task instead, so that a flood of cards does not keep every panel waiting.
const leastFirstEvery = 10

// work is one lane: it does the most pressing tasks of its chores, one call to
// the chat at a time, and slows down when the chat fails or says so.
func (c *courier) work(ctx context.Context, chores []chore, woken chan struct{}, do func(context.Context, []*task) error) error {
	reversed := slices.Clone(chores)
	slices.Reverse(reversed[1:]) // what a stop calls for is always first
	failures, busy := 0, 0
	for ctx.Err() == nil {
		order := chores
		if busy++; busy%leastFirstEvery == 0 {
			order = reversed
		}
		tasks, ready := c.pick(order)
		if len(tasks) == 0 {
			busy = 0
			select {
			case <-time.After(time.Until(ready)):
			case <-woken:
			case <-ctx.Done():
			}
			continue
		}
		if c.term.Over() {
			return errTermOver
		}

		err := do(ctx, tasks)
		failure, fromChat := errors.AsType[*Failure](err)
		switch {
		case err == nil:
			failures = 0
		case approvals.CodeOf(err) == approvals.NotFound: // pruned while it waited
			c.ledger.finish(false, tasks[0])
		case !fromChat || ctx.Err() != nil:
			return err
		default:
			c.complain(tasks[0], failure)
			wait := backOff(failure, failures)
			if failure.Kind != Limited {
				failures++
			}
			if failure.Local {
				c.ledger.rest(tasks[0], time.Now().Add(wait))
			} else {
				approvals.Sleep(ctx, wait)
			}
		}
	}
	return ctx.Err()
}

// pick returns the most pressing tasks that are ready, or else when to look again.
func (c *courier) pick(chores []chore) ([]*task, time.Time) {
	ready := time.Now().Add(time.Hour)
	for _, chore := range chores {
		n := 1
		switch chore {
		case postCard:
			n = 16 // more than any chat's message holds
		case postReminder:
			n = approvals.MaxSessionPending
		case postPanel, editActivity:
			if short := 1 - c.panels[chore].Tokens(); short > 0 {
				ready = earliest(ready, time.Now().Add(time.Duration(short*float64(c.chat.Traits().PanelEvery))))
				continue
			}
		}
		tasks, at := c.ledger.next(chore, n)
		if len(tasks) > 0 {
			return tasks, time.Time{}
		}
		ready = earliest(ready, at)
	}
	return nil, ready
}

// backOff returns how long to wait after a failure that follows some others.
func backOff(failure *Failure, earlier int) time.Duration {
	switch failure.Kind {
	case Limited:
		return max(failure.Wait, 10*time.Millisecond)
	case Denied: // chats ban clients that keep knocking
		return min(time.Second<<min(earlier, 8), 20*time.Second)
	}
	return min(100*time.Millisecond<<min(earlier, 8), 5*time.Second)
}

// complain logs a failure. That of a post is also kept, for the note of a
// request that expires without a card, and logged only when it changes.
func (c *courier) complain(t *task, failure *Failure) {
	log := c.channel.Log().With("chat", c.name(), "part", t.part, "error", failure.Reason)
	switch {
	case slices.Contains(editChores(), t.chore):
		if failure.Kind != Limited {
			log.Warn("a message was not updated; trying again")
		}
	case c.ledger.setTrouble(failure.Reason) && failure.Kind != Limited:
		log.Warn("not delivered; trying again")
	}
}

// refuse notes that the chat would not take the content of tasks, so that they
// are sent smaller next time. When nothing smaller is left it drops them.
func (c *courier) refuse(tasks []*task, err error) {
	if !failed(err, Rejected) {
		return
	}
	if tasks[0].refused++; tasks[0].refused >= len(sizes) {
		c.channel.Log().Error("not delivered: the chat refuses even the shortest form", "chat", c.name(), "part", tasks[0].part, "error", err)
		c.ledger.finish(false, tasks[0])
	}
}

func failed(err error, kind FailureKind) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && failure.Kind == kind
}
