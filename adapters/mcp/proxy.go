// Package mcp puts the tools of an MCP server behind approvals. It sits in the
// server's standard streams, and relays all but tool calls byte for byte.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

const (
	defaultLinger = time.Minute
	// partingTime is how long the server has for its last answers once the client has closed.
	partingTime = time.Second
	// farewellTimeout bounds what is still said, to nod or the client, when nobody waits for it.
	farewellTimeout = 3 * time.Second
)

var (
	errGaveUp       = errors.New("the client gave up")
	errClosing      = errors.New("the connection is closing")
	errServerExited = errors.New("the MCP server has exited")
)

// Options says whom the proxy asks, and in whose name.
type Options struct {
	Client *client.Client
	Server string        // its name on cards and in rules
	Ask    approvals.Ask // what every request has beside its action
	Log    io.Writer     // must be safe for concurrent use

	// Linger is how long a card waits for a retry after the client has given up. Default: a minute.
	Linger time.Duration
}

// A Peer is the client or the server: what it says, and where it listens.
type Peer struct {
	From io.Reader
	To   io.WriteCloser
}

type proxy struct {
	Options
	toClient, toServer *outbox

	ctx        context.Context // ends when the proxy does
	asking     context.Context // ends when either side closes
	stopAsking context.CancelCauseFunc
	serverGone chan struct{}
	workers    sync.WaitGroup

	mu      sync.Mutex
	closed  bool
	open    map[key]*exchange // the client's requests that await an answer
	offsets map[key]int       // how much progress nod has reported, by token
	cards   map[*card]bool    // those whose answer no call has taken yet
	tasks   map[string]*task
}

// An exchange is a request of the client's.
type exchange struct {
	call *call // nil unless it calls a tool
	task *task // nil unless it asks about one
	message
}

// Serve relays until either side closes or ctx ends, and then withdraws what is
// pending. It closes server.To. The caller must end the server, and with it the reading of server.From.
func Serve(ctx context.Context, opts Options, client, server Peer) error {
	opts.Linger = cmp.Or(opts.Linger, defaultLinger)
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWriting()
	p := &proxy{
		Options: opts, toClient: newOutbox(writing, client.To), toServer: newOutbox(writing, server.To),
		serverGone: make(chan struct{}),
		open:       map[key]*exchange{}, offsets: map[key]int{}, cards: map[*card]bool{}, tasks: map[string]*task{},
	}
	var end context.CancelFunc
	p.ctx, end = context.WithCancel(ctx)
	p.asking, p.stopAsking = context.WithCancelCause(p.ctx)

	clientEnd, serverEnd := make(chan error, 1), make(chan error, 1)
	go func() { clientEnd <- readLines(client.From, p.fromClient) }()
	go func() { serverEnd <- readLines(server.From, p.fromServer) }()
	var err error
	select {
	case err = <-clientEnd:
		p.stopAsking(errClosing)
		defer time.AfterFunc(partingTime, end).Stop()
		go func() { p.toServer.flush(); _ = server.To.Close() }()
		select {
		case serverErr := <-serverEnd:
			err = errors.Join(err, serverErr)
		case <-p.ctx.Done():
		}
	case err = <-serverEnd:
		p.stopAsking(errServerExited)
		go func() { // until the client closes too, a held result can still be released
			if err := <-clientEnd; err != nil {
				p.say("%v", err)
			}
			end()
		}()
	case <-ctx.Done():
	}
	_ = server.To.Close()
	p.close(stopWriting)
	end()
	return err
}

// close waits for the calls that are under way, and for the client to take their answers.
func (p *proxy) close(stopWriting func()) {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	close(p.serverGone)
	defer context.AfterFunc(p.ctx, func() { time.AfterFunc(farewellTimeout, stopWriting) })()
	p.workers.Wait()
	p.toClient.flush()
}

// work starts a goroutine that Serve waits for, unless the proxy has closed.
func (p *proxy) work(job func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.closed {
		p.workers.Go(job)
	}
}

func (p *proxy) say(format string, args ...any) {
	fmt.Fprintln(p.Log, "nod:", approvals.Visible(fmt.Sprintf(format, args...)))
}

func (p *proxy) fromClient(line []byte) {
	m, err := parseStrictly(line)
	switch {
	case err != nil:
	case m.method != "" && m.key != "":
		err = p.request(m)
	case m.method == methodCancelled:
		p.cancel(m)
	default:
		p.toServer.send(line)
	}
	if err != nil {
		p.say("refused a message from the client: %v", err)
		p.toClient.send(m.protocolError(err))
	}
}

func (p *proxy) request(m message) (err error) {
	e := &exchange{message: m}
	if m.method == methodCall {
		if e.call, err = newCall(p, m); err != nil {
			return err
		}
	}
	e.task = p.taskIn(m)
	if err := p.admit(e); err != nil {
		return err
	}
	if e.call == nil {
		p.toServer.send(m.line)
	}
	return nil
}

func (p *proxy) admit(e *exchange) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.closed:
		return errServerExited
	case p.open[e.key] != nil:
		return errors.New("its id is that of a request which is still open")
	}
	if p.open[e.key] = e; e.call != nil {
		e.call.start()
	}
	return nil
}

// cancel tells the server only of requests that it has seen.
func (p *proxy) cancel(m message) {
	id := keyOf(m.params()["requestId"])
	p.mu.Lock()
	e := p.open[id]
	delete(p.open, id)
	p.mu.Unlock()
	if e == nil || e.call == nil || e.call.giveUp() {
		p.toServer.send(m.line)
	}
}

func (p *proxy) fromServer(line []byte) {
	m, err := parse(line)
	switch {
	case err != nil:
		p.say("dropped a line from the server, because %v: %s", err, approvals.Line(string(line), 200))
	case m.method == methodProgress:
		p.toClient.send(p.offsetProgress(m))
	case m.method != "":
		p.relay(m, p.taskIn(m), nil)
	case m.key != "":
		p.answer(m)
	case !m.fields.has("result"):
		p.toClient.send(line) // an error about no request in particular
	}
}

// answer drops a response that nobody awaits: a lenient client could take it for a result that was never screened.
func (p *proxy) answer(m message) {
	p.mu.Lock()
	e := p.open[m.key]
	if e != nil && e.call == nil {
		delete(p.open, m.key)
	}
	p.mu.Unlock()
	switch {
	case e == nil:
	case e.call != nil:
		e.call.answered(m)
	default:
		p.relay(m, e.task, e)
	}
}
