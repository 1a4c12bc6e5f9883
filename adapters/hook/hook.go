// Package hook puts the tool calls of coding agents to nod, and installs itself
// in their settings.
//
// Most agents run an action when their hook crashes, is late or answers in
// another agent's dialect. So every path here ends in a reply, in time.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
)

// briefly bounds each call to the server that waits for no person.
const briefly = 15 * time.Second

// A Hook answers one agent.
type Hook struct {
	Dialect Dialect
	Connect func() (*client.Client, error)
	DataDir string
	Home    string
	WorkDir string // where the agent has started the hook
	Getenv  func(string) string

	// Timeout is how long the agent waits for the hook. If zero, the agent's settings tell.
	Timeout time.Duration
	// Guard, if set, is called when a request starts to wait for people. It sees
	// to it that the request is withdrawn if this process dies before release.
	Guard func(request string) (release func())
	// Log takes what went wrong without being a reason to refuse.
	Log io.Writer
}

// Run reads one event and writes the reply, if there is one. When ctx ends, it
// withdraws and refuses. An error means that the agent has not been answered.
func (h Hook) Run(ctx context.Context, in io.Reader, out io.Writer) error {
	c, err := h.Dialect.read(in)
	var a answer
	switch {
	case h.borrowed(c):
		return nil
	case err != nil && c.phase > permission:
		return fmt.Errorf("cannot read the agent's %s event: %w", c.Event, err)
	case err != nil:
		a = answer{verdict: deny, text: "nod cannot read the agent's event, so it was not put to anyone: " + err.Error()}
	case c.phase != phases:
		a = h.start(c).answer(ctx)
	}
	if text := encode(h.Dialect.reply(c, a), ""); string(text) != "{}\n" {
		_, err := out.Write(text)
		return err
	}
	return nil
}

// borrowed reports whether the caller is another agent that also runs the hooks
// in Claude Code's settings. It has a hook of its own, or was not meant to have one.
func (h Hook) borrowed(c *call) bool {
	// Claude Code inherits the variable when Copilot starts it, but sends no time stamp.
	return h.Dialect.Name == "claude" && (c.Cursor != "" || h.Getenv("COPILOT_CLI") != "" && c.Timestamp != nil)
}

// A flow is the work on one event.
type flow struct {
	Hook
	*call
	at      site
	session string // nod's name for it
	tickets ticketBook
	started time.Time
	nod     *client.Client
}

func (h Hook) start(c *call) *flow {
	// The event's directory is the model's choice, so it never becomes the workspace.
	root, dir := cmp.Or(h.Getenv(h.Dialect.rootVar), h.WorkDir), c.Dir
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(root, dir)
	}
	return &flow{
		Hook: h, call: c, started: time.Now(),
		at:      site{root: client.Resolve(root), dir: dir, home: h.Home},
		session: cmp.Or(h.Getenv("NOD_SESSION"), c.Session),
		tickets: ticketBook(filepath.Join(h.DataDir, "calls", digest(h.Dialect.Name, c.Session))),
	}
}

func (f *flow) answer(ctx context.Context) answer {
	a, err := f.dispatch(ctx)
	switch {
	case err == nil:
		return a
	case f.phase == beforeTool || f.phase == permission && f.Dialect.asksFirst:
		return f.failClosed(err)
	}
	f.warn(err)
	return answer{}
}

func (f *flow) dispatch(ctx context.Context) (_ answer, err error) {
	if f.nod, err = f.Connect(); err != nil {
		return answer{}, err
	}
	defer f.nod.Close()
	switch f.phase {
	case permission:
		if !f.Dialect.asksFirst {
			return f.confirm(ctx)
		}
		return f.gate(ctx)
	case beforeTool:
		return f.gate(ctx)
	case afterTool, toolFailed:
		return f.finish(ctx)
	case prompt:
		return f.unlessStopped(ctx), nil
	case turnEnd:
		return answer{}, f.withdrawParked(ctx)
	}
	return answer{}, f.end(ctx)
}

func (f *flow) places() Places { return Places{Home: f.Home, Project: f.at.root, Getenv: f.Getenv} }

// copies holds files as they were before their edits, for `nod undo`.
func (f *flow) copies() *undo.Store { return undo.Open(filepath.Join(f.DataDir, "undo")) }

func (f *flow) warn(err error) {
	if err != nil {
		fmt.Fprintln(f.Log, "nod:", approvals.Visible(err.Error()))
	}
}

// patience is how long the hook may take, leaving the agent time to hear the reply.
func (f *flow) patience() time.Duration {
	d := f.Dialect
	timeout := f.Timeout
	if timeout == 0 {
		timeout = d.configuredTimeout(f.Event, f.places())
	}
	if d.maxTimeout > 0 {
		timeout = min(timeout, d.maxTimeout)
	}
	return timeout - min(timeout/3, 10*time.Second)
}

// unlessStopped refuses what needs no approval, if the session is stopped.
func (f *flow) unlessStopped(ctx context.Context) answer {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	if s, err := f.nod.Session(ctx, client.Named(f.session)); err == nil && s.State == approvals.SessionStopped {
		return stopped()
	}
	return answer{}
}

// withdrawParked takes back the requests that the model has given up on.
func (f *flow) withdrawParked(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	for {
		t, _, ok := f.tickets.take(parked, nil)
		if !ok {
			return nil
		}
		if err := f.abandon(ctx, t.Request); err != nil {
			return err
		}
	}
}

// abandon closes a request whose action will not run, even if it was approved.
func (f *flow) abandon(ctx context.Context, request string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	return Abandon(ctx, f.nod, request)
}

// Abandon withdraws a request whose action will not run. If an approval came
// first, it reports a failure, so that the action is not shown as in progress.
func Abandon(ctx context.Context, nod *client.Client, request string) error {
	r, err := nod.Withdraw(ctx, request)
	if r.Status == approvals.Approved && r.Result == "" {
		_, err = nod.Report(ctx, request, approvals.Report{Status: approvals.Failed})
	}
	if approvals.CodeOf(err) == approvals.Conflict {
		return nil
	}
	return err
}

// end closes the session, unless that is one of `nod run`, which outlives the agent's own.
func (f *flow) end(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	err := errors.Join(f.withdrawParked(ctx), os.RemoveAll(string(f.tickets)))
	if f.Getenv("NOD_SESSION") != "" {
		return err
	}
	if _, endErr := f.nod.EndSession(ctx, client.Named(f.session)); approvals.CodeOf(endErr) != approvals.NotFound {
		return errors.Join(err, endErr)
	}
	return err
}
