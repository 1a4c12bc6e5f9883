package process

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

// ErrStopped says that the session was stopped.
var ErrStopped = errors.New("the session was stopped")

// AwaitStop follows a session from how it was seen, through restarts and outages,
// and says why its work must end: ErrStopped, ctx's error, or that the server
// refuses to tell of a stop any more. It calls changed, if set, with other news.
func AwaitStop(ctx context.Context, c *client.Client, seen approvals.Session, changed func(approvals.Session)) error {
	for stops := seen.Stops; ; {
		now, err := c.Watch(ctx, seen)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case approvals.CodeOf(err) == approvals.Invalid: // a proxy answers in the server's place
			select {
			case <-time.After(time.Second):
			case <-ctx.Done():
			}
		case err != nil:
			return fmt.Errorf("a stop could no longer be heard: %w", err)
		case stoppedSince(now, stops):
			return ErrStopped
		default:
			if seen = now; changed != nil {
				changed(now)
			}
		}
	}
}

// CheckStop asks at once whether a session has been stopped since it was seen, and then returns ErrStopped.
func CheckStop(ctx context.Context, c *client.Client, seen approvals.Session) error {
	now, err := c.Session(ctx, seen.ID)
	if err == nil && stoppedSince(now, seen.Stops) {
		return ErrStopped
	}
	return err
}

func stoppedSince(s approvals.Session, stops int) bool {
	return s.Stops > stops || s.State == approvals.SessionStopped
}
