package approvals

import (
	"context"
	"time"
)

// Sleep waits for d or until ctx ends, and reports whether ctx still lives.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
