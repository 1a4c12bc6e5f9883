package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/adapters/process"
	"github.com/nod-approvals/nod/approvals"
)

// A task is a call that the server answered with a handle. Its work goes on, and
// its result comes in a later message.
type task struct {
	grant    grant
	finished context.CancelFunc
}

// taskID returns the handle that a reply consists of, in either generation of the protocol.
func taskID(reply message) string {
	result := reply.body()
	if result.has("content") || result.has("structuredContent") {
		return ""
	}
	return cmp.Or(result.text("taskId"), result.child("task").text("taskId"))
}

// over reports whether a message says that its task has ended.
func over(m message) bool {
	return slices.Contains([]string{"completed", "failed", "cancelled"}, m.body().text("status"))
}

// follow keeps track of the task that a reply names, and reports whether its result is still to come.
func (p *proxy) follow(c *call, g grant, reply message) bool {
	id := taskID(reply)
	if id == "" {
		return false
	}
	ctx, finished := context.WithCancel(p.asking)
	p.mu.Lock()
	p.tasks[id] = &task{g, finished}
	p.mu.Unlock()
	if over(reply) {
		finished()
		return false
	}
	p.work(func() {
		if err := process.AwaitStop(ctx, p.Client, g.session, nil); errors.Is(err, context.Canceled) {
			return
		}
		params := object{"taskId": encode(id)}
		if meta := c.params()["_meta"]; meta != nil {
			params["_meta"] = meta // it carries the protocol's version
		}
		p.toServer.send(envelope(object{"id": encode("nod-" + approvals.NewID()), "method": encode("tasks/cancel"), "params": encode(params)}))
		p.reportFailure(g.request)
	})
	return true
}

// taskIn returns the task that a request or notification is about, or nil.
func (p *proxy) taskIn(m message) *task {
	if !strings.HasPrefix(strings.TrimPrefix(m.method, "notifications/"), "tasks") {
		return nil
	}
	id := m.params().text("taskId")
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.tasks[id]
}

// relay passes on a message of the server's, screened if it ends a task. asked is
// the request that it answers, if any.
func (p *proxy) relay(m message, t *task, asked *exchange) {
	if t == nil || !over(m) && (asked == nil || asked.method != "tasks/result") {
		p.toClient.send(m.line)
		return
	}
	t.finished()
	p.work(func() {
		switch err := p.screen(p.ctx, t.grant, m); {
		case err == nil:
			p.toClient.send(m.line)
		case asked != nil:
			p.toClient.send(asked.protocolError(err))
		}
	})
}
