package mcp

import (
	"context"
	"fmt"
	"time"

	"github.com/nod-approvals/nod/adapters/process"
	"github.com/nod-approvals/nod/approvals"
)

// screen reports what a call brought back, and returns nil once the model may see it.
func (p *proxy) screen(ctx context.Context, g grant, reply message) error {
	if err := p.clear(ctx, g, reply); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return fmt.Errorf("this call ran, but its result is withheld: %w", advise(err))
	}
	return nil
}

func (p *proxy) clear(ctx context.Context, g grant, reply message) error {
	report := approvals.Report{Status: approvals.Completed, Output: allText(reply.line)}
	if reply.failed() {
		report.Status = approvals.Failed
	}
	// What has happened goes on record even if the client no longer waits.
	reporting, cancel := outlast(ctx)
	defer cancel()
	request, err := p.Client.Report(reporting, g.request.ID, report)
	if approvals.CodeOf(err) == approvals.Conflict && request.Result != "" {
		report.Status = request.Result // a task's result can be fetched more than once
		request, err = p.Client.Report(reporting, g.request.ID, report)
	}
	state := request.SessionState
	if err == nil && state == approvals.SessionPaused {
		p.say("holding the result of %s: the session is paused for suspected prompt injection", request.Action.Target)
		if state, err = p.Client.WaitWhilePaused(ctx, request.SessionID); err == nil {
			err = process.CheckStop(ctx, p.Client, g.session)
		}
	}
	if err == nil && state == approvals.SessionStopped {
		return process.ErrStopped
	}
	return err
}

// outlast returns a context that ends a little after ctx.
func outlast(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(farewellTimeout, cancel) })
	return longer, func() { stop(); cancel() }
}

// reportFailure closes an approved request that brought no result.
func (p *proxy) reportFailure(request approvals.Request) {
	ctx, cancel := outlast(p.ctx)
	defer cancel()
	if _, err := p.Client.Report(ctx, request.ID, approvals.Report{Status: approvals.Failed}); err != nil {
		p.say("the failure of %s was not reported: %v", request.Action.Target, err)
	}
}
