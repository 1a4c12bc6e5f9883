package httpapi

import (
	"cmp"
	"context"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

type requestList = client.List[approvals.Request]

func requestRoutes() []route {
	settled := []parameter{waitUntil("the request settles")}
	return []route{
		post(channelPath+"/requests", about{"ask", agents, "Ask whether an action may run", settled}, ask),
		get(requestPath, about{"getRequest", readers, "Read a request, or wait for its outcome", settled}, getRequest),
		post(requestPath+"/result", about{"report", agents, "Report how an approved action went, and have its output screened",
			[]parameter{waitUntil("the session is no longer paused")}}, toRequest(report)),
		post(requestPath+"/withdraw", about{"withdraw", agents, "Take back a pending request", nil}, toRequest(withdraw)),
		post(requestPath+"/decision", about{"decide", approvers, "Approve or cancel a request", nil}, toRequest(decide)),
		view(channelPath+"/requests", about{"listPending", viewers, "List pending requests, oldest first, without their data", paging()}, listPending),
		view(channelPath+"/history", about{"listHistory", viewers, "List settled requests, newest first, without their data", paging(
			parameter{"agent", "Only this agent's."},
			parameter{"person", "Only those that this person decided."},
			parameter{"outcome", "Only those that were approved, cancelled, expired, stopped or withdrawn."},
			parameter{"since", "Only those settled from this time on, as in RFC 3339."},
			parameter{"until", "Only those settled before this time."},
		)}, listHistory),
	}
}

// toRequest hands a handler the ID of the request in the path.
func toRequest[In any](handle func(*call, string, In) (approvals.Request, error)) func(*call, In) (approvals.Request, error) {
	return func(c *call, in In) (approvals.Request, error) {
		id, err := c.requestID()
		if err != nil {
			return approvals.Request{}, err
		}
		return withWinner(handle(c, id, in))
	}
}

// ask and getRequest may wait for hours, thousands at once. They pass requests
// by pointer, which halves the stack that each of them holds.
func ask(c *call, ask approvals.Ask) (*approvals.Request, error) {
	r, err := c.submit(&ask)
	if err != nil || r.Status != approvals.Pending || c.patience == 0 {
		return r, err
	}
	return c.awaitRequest(r.ID)
}

//go:noinline
func (c *call) submit(ask *approvals.Ask) (*approvals.Request, error) {
	r, err := c.channel.Ask(c.ctx, c.by, *ask)
	return &r, err
}

func getRequest(c *call) (*approvals.Request, error) {
	id, err := c.requestID()
	if err != nil {
		return nil, err
	}
	return c.awaitRequest(id)
}

func (c *call) awaitRequest(id string) (*approvals.Request, error) {
	return await(c, func(ctx context.Context, patience time.Duration) (*approvals.Request, error) {
		r, err := c.channel.Wait(ctx, c.by, id, patience)
		return &r, err
	})
}

func report(c *call, id string, report approvals.Report) (approvals.Request, error) {
	r, err := c.channel.Report(c.ctx, c.by, id, report)
	if err != nil || r.SessionState != approvals.SessionPaused || c.patience == 0 {
		return r, err
	}
	r.SessionState, err = await(c, func(ctx context.Context, patience time.Duration) (approvals.SessionState, error) {
		return c.outwaitPause(ctx, r.SessionID, time.Now().Add(patience))
	})
	return r, err
}

// outwaitPause returns the state that follows a pause. A stop counts even if a Resume has followed it.
func (c *call) outwaitPause(ctx context.Context, id string, deadline time.Time) (approvals.SessionState, error) {
	first, err := c.channel.WaitSession(ctx, c.by, id, "", 0)
	now := first
	for err == nil && now.State == approvals.SessionPaused && time.Now().Before(deadline) {
		if now, err = c.channel.WaitSession(ctx, c.by, id, now.Version, time.Until(deadline)); now.Stops > first.Stops {
			return approvals.SessionStopped, err
		}
	}
	return now.State, err
}

func withdraw(c *call, id string, _ empty) (approvals.Request, error) {
	return c.channel.Withdraw(c.ctx, c.by, id)
}

func decide(c *call, id string, d approvals.Decision) (approvals.Request, error) {
	return c.channel.Decide(c.ctx, c.by, id, d)
}

func listPending(c *call) (requestList, error) {
	page, err := c.page()
	if err != nil {
		return requestList{}, err
	}
	requests, err := c.channel.Pending(c.ctx, page)
	return pageOf(requests, page, idOfRequest), err
}

func idOfRequest(r approvals.Request) string { return r.ID }

func listHistory(c *call) (requestList, error) {
	page, pageErr := c.page()
	since, sinceErr := c.moment("since")
	until, untilErr := c.moment("until")
	if err := cmp.Or(pageErr, sinceErr, untilErr); err != nil {
		return requestList{}, err
	}
	requests, next, err := c.channel.History(c.ctx, approvals.Filter{
		Agent: c.query.Get("agent"), Person: c.query.Get("person"), Outcome: approvals.Status(c.query.Get("outcome")),
		Since: since, Until: until,
	}, page)
	return list(requests, next), err
}
