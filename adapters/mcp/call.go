package mcp

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nod-approvals/nod/adapters/process"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// watchAfter spares the many calls that are over at once a connection to watch their session.
const watchAfter = 10 * time.Millisecond

// A call is one tools/call on its way: to people, to the server, to the screen and back.
type call struct {
	message
	proxy    *proxy
	action   approvals.Action
	editable bool
	card     *card
	progress progress

	ctx    context.Context
	cancel context.CancelCauseFunc
	reply  chan message

	mu        sync.Mutex
	forwarded bool
	abandoned bool
}

func newCall(p *proxy, m message) (*call, error) {
	params := m.params()
	if err := params.checkSpelling("name", "arguments", "_meta", "task", "inputResponses", "requestState"); err != nil {
		return nil, err
	}
	name := params.text("name")
	if name == "" {
		return nil, errors.New("params.name must name a tool")
	}
	c := &call{message: m, proxy: p, reply: make(chan message, 1), progress: progress{token: params.child("_meta")["progressToken"]}}
	c.action = approvals.Action{Kind: risk.KindTool, Target: p.Server + "/" + name, Data: "{}"}
	for _, plumbing := range []string{"name", "_meta", "task"} {
		delete(params, plumbing)
	}
	switch c.editable = len(params) == 0 || len(params) == 1 && params.has("arguments"); {
	case !c.editable:
		// A continuation brings inputs that no card has shown, so it is a new request that shows them.
		c.action.Data = plainly(encode(params))
	case params.has("arguments"):
		c.action.Data = plainly(params["arguments"])
	}
	return c, nil
}

// start sets the call going. The proxy is locked.
func (c *call) start() {
	c.ctx, c.cancel = context.WithCancelCause(c.proxy.ctx)
	c.card = c.proxy.cardFor(c)
	c.proxy.workers.Go(c.run)
}

func (c *call) run() {
	defer c.cancel(nil)
	answer, err := c.serve()
	if err != nil {
		answer = c.toolError("nod: " + err.Error())
	}
	p := c.proxy
	p.mu.Lock()
	e := p.open[c.key]
	awaited := e != nil && e.call == c
	if awaited {
		delete(p.open, c.key)
	}
	delete(p.offsets, keyOf(c.progress.token))
	p.mu.Unlock()
	if awaited {
		p.toClient.send(answer)
	}
}

// serve returns the line for the client. Its errors are worded for the model.
func (c *call) serve() ([]byte, error) {
	p := c.proxy
	g, err := c.approval()
	if err != nil {
		return nil, fmt.Errorf("this call did not run: %w", err)
	}
	defer time.AfterFunc(watchAfter, func() { c.cancel(process.AwaitStop(c.ctx, p.Client, g.session, nil)) }).Stop()
	reply, err := c.forward(g.request)
	if err != nil {
		p.reportFailure(g.request)
		return nil, err
	}
	if p.follow(c, g, reply) {
		return reply.line, nil
	}
	if err := p.screen(c.ctx, g, reply); err != nil {
		return nil, err
	}
	if g.request.Edited {
		return reply.withNote("nod: an approver changed the arguments, and the call ran with these: " + g.request.Action.Main()), nil
	}
	return reply.line, nil
}

func (c *call) forward(request approvals.Request) (message, error) {
	line, err := c.approvedLine(request)
	if err != nil {
		return message{}, fmt.Errorf("this call did not run: the approver's version of its arguments cannot be used: %w", err)
	}
	c.proxy.toServer.sendIf(line, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.forwarded = !c.abandoned && c.ctx.Err() == nil
		return c.forwarded
	})
	select {
	case reply := <-c.reply:
		return reply, nil
	case <-c.ctx.Done():
		err = context.Cause(c.ctx)
	case <-c.proxy.serverGone:
		if err = errServerExited; len(c.reply) > 0 {
			return <-c.reply, nil
		}
	}
	if !c.abandon() {
		return message{}, fmt.Errorf("this call did not run: %w", advise(err))
	}
	if !errors.Is(err, errGaveUp) { // or the client has said so itself
		c.proxy.toServer.send(notification(methodCancelled, object{"requestId": c.fields["id"], "reason": encode(err.Error())}))
	}
	return message{}, fmt.Errorf("this call was cut off, and may have had an effect: %w", advise(err))
}

func (c *call) approvedLine(request approvals.Request) ([]byte, error) {
	if !request.Edited {
		return c.line, nil
	}
	arguments := []byte(request.Action.Main())
	if !c.editable || request.Masked || objectOf(arguments) == nil {
		return nil, errors.New("it is not a JSON object")
	}
	params := c.params()
	params["arguments"] = arguments
	return c.with("params", params), checkUnambiguous(arguments)
}

// abandon makes sure that the call is not forwarded from now on, and reports whether it has been.
func (c *call) abandon() (forwarded bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.abandoned = true
	return c.forwarded
}

// giveUp is the client's cancellation. When it returns, a retry finds the call's card.
func (c *call) giveUp() (forwarded bool) {
	c.cancel(errGaveUp)
	c.proxy.park(c)
	return c.abandon()
}

// answered takes the server's first response to a call that it was sent.
func (c *call) answered(reply message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.forwarded && len(c.reply) == 0 {
		c.reply <- reply
	}
}

// advise tells the model what a stop means for it.
func advise(err error) error {
	if errors.Is(err, process.ErrStopped) {
		return fmt.Errorf("%w. Stop working, and call no more tools", err)
	}
	return err
}
