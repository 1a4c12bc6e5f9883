package web

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

const (
	heartbeat = 15 * time.Second       // the script gives a stream up after missing two
	breather  = 250 * time.Millisecond // what happens within it is told as one change
	patience  = 30 * time.Second       // for a store or a browser that does not answer
)

// A channel is one that the person may view, as it stands.
type channel struct {
	approvals.Overview
	Approver bool

	engine *approvals.Channel
	head   approvals.Position
}

// Path returns the path of something in the channel.
func (c channel) Path(parts ...string) string {
	return "/c/" + c.engine.Name() + "/" + strings.Join(parts, "/")
}

// At returns a time in the channel's zone.
func (c channel) At(t time.Time) moment { return moment{t.In(c.engine.Settings().Location)} }

// An outlook is how everything stands that a person may view.
type outlook struct {
	Channels []channel
	Waiting  int
	Version  string // changes whenever a page might
}

func (v *visit) look() (outlook, error) {
	var o outlook
	var version strings.Builder
	for _, engine := range v.service.Channels() {
		role, ok := engine.RoleOf(v.ctx, v.person)
		if !ok {
			continue
		}
		head, err := engine.Head(v.ctx)
		if err != nil {
			return o, err
		}
		overview, err := engine.Overview(v.ctx)
		if err != nil {
			return o, err
		}
		o.Channels = append(o.Channels, channel{overview, role == approvals.RoleApprover, engine, head})
		o.Waiting += overview.Pending
		fmt.Fprintln(&version, engine.Name(), role, head)
	}
	o.Version = approvals.HashToken(version.String())[:16]
	return o, nil
}

// awaitChange returns when one of the channels has a new event, or ctx ends.
func (o outlook) awaitChange(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, heartbeat)
	defer cancel()
	var wg sync.WaitGroup
	for _, c := range o.Channels {
		wg.Go(func() {
			_, _ = c.engine.Await(ctx, c.head) // a store that fails here fails the next look too
			cancel()
		})
	}
	<-ctx.Done()
	wg.Wait()
}

// streamEvents tells the script how many requests wait, and when to fetch its page again.
// Each message is authorised afresh.
func streamEvents(v *visit) error {
	stream := v.stream()
	v.w.Header().Set("Content-Type", "text/event-stream")
	v.w.Header().Set("X-Accel-Buffering", "no")

	for v.ctx.Err() == nil && v.authenticate() == nil {
		o, err := v.look()
		if err != nil {
			break // the script reconnects, and says that it is cut off until then
		}
		_, err = fmt.Fprintf(stream, "data: {\"waiting\":%d,\"version\":%q}\n\n", o.Waiting, o.Version)
		if err != nil || v.r.Method == http.MethodHead {
			break
		}
		rested := time.After(breather)
		o.awaitChange(v.ctx)
		select {
		case <-rested:
		case <-v.ctx.Done():
		}
	}
	return nil //nolint:nilerr // once a stream has begun, its end is the only way to tell of a failure
}
