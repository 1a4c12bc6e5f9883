package slack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/slack-go/slack/socketmode"

	"github.com/nod-approvals/nod/bot"
)

const (
	ackWithin     = 2500 * time.Millisecond // of Slack's 3 s
	maxAckBytes   = 20_480 - 1              // Slack drops a longer one without a word
	maxFrameBytes = 4 << 20
	retireWithin  = 15 * time.Second // Slack warns about 10 s before it closes a socket
)

// A socket is one Socket Mode connection. slack-go's socketmode.Client is not
// used to read it, because that hangs up on a warning with taps still unread,
// hides why a socket closed, and decodes a whole message for each tap.
type socket struct {
	conn    *websocket.Conn
	silence time.Duration
	allowed int            // how many connections the app should have, with this one
	ending  chan error     // receives once, when the socket needs replacing; nil for a routine refresh
	unacked sync.WaitGroup // envelopes in hand
	writing sync.Mutex

	mu  sync.Mutex
	end time.Time // when to stop reading, if that is settled
}

func (c *Chat) dial(ctx context.Context) (*socket, error) {
	allowed := socketCount*c.cfg.Replicas + c.sockets.add(0, 0)
	_, url, err := c.api.StartSocketModeContext(ctx)
	if err != nil {
		f := *sorted(err)
		if f.Kind == bot.Denied {
			f.Reason = "SLACK_APP_TOKEN: " + f.Reason
		}
		return nil, &f
	}
	dialer := websocket.Dialer{Proxy: http.ProxyFromEnvironment, HandshakeTimeout: callTimeout, WriteBufferSize: maxAckBytes + 1}
	conn, resp, err := dialer.DialContext(ctx, url, http.Header{"Origin": {"https://api.slack.com"}})
	if err != nil {
		return nil, failure(err)
	}
	resp.Body.Close()

	s := &socket{conn: conn, silence: c.cfg.Silence, allowed: allowed, ending: make(chan error, 1)}
	conn.SetReadLimit(maxFrameBytes)
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error {
		s.extend()
		return pong(data)
	})
	return s, nil
}

// serve reads a socket until it closes, falls silent or ctx ends.
func (l *listener) serve(ctx context.Context, s *socket) {
	defer s.close()
	defer context.AfterFunc(ctx, func() { s.stopIn(0) })()

	live, retired, err := l.read(s)
	if retired == 0 && ctx.Err() == nil {
		l.sockets.fail(err)
	}
	l.sockets.add(-live, -retired)
	if retired == 0 {
		s.ending <- err
	}
}

// read returns what it has added to the counts of sockets, and why it stopped.
func (l *listener) read(s *socket) (live, retired int, err error) {
	for {
		frame, err := s.next()
		if err != nil {
			return live, retired, err
		}
		e := new(envelope)
		switch err := json.Unmarshal(frame, e); {
		case err != nil:
			l.log.Warn("Slack sent something that nod cannot read", "err", err)
			if e.ID != "" {
				s.ack(e.ID)(nil) // or Slack would send it again
			}
		case e.Type == socketmode.RequestTypeHello && live == 0:
			live = 1
			l.greeted(e.Connections, s.allowed)
		case e.Type == socketmode.RequestTypeDisconnect:
			if err := dismissal(e.Reason); err != nil {
				return live, retired, err
			}
			if retired == 0 { // read on while the next socket is dialled
				retired = 1
				l.sockets.add(0, 1)
				s.stopIn(retireWithin)
				s.ending <- nil
			}
		case e.ID != "":
			ack := s.ack(e.ID)
			l.tasks.Go(func() { l.answer(e, ack) })
		}
	}
}

func (c *Chat) greeted(connections, allowed int) {
	allowed = max(allowed, socketCount*c.cfg.Replicas+c.sockets.add(1, 0))
	if connections > allowed {
		c.log.Warn("Slack counts more connections than expected, and shares taps among them all; "+
			"unless they are replicas of this nod, stop the others or give them their own app",
			"connections", connections, "expected", allowed)
	}
	c.log.Debug("connected to Slack", "connections", connections)
}

// dismissal returns nil if Slack's reason for closing a socket is routine.
func dismissal(reason string) error {
	switch reason {
	case "link_disabled":
		return &bot.Failure{Kind: bot.Denied, Reason: "Slack says link_disabled: turn Socket Mode on in the app's settings"}
	case "too_many_websockets":
		return &bot.Failure{Kind: bot.Denied, Reason: "Slack says too_many_websockets: an app has 10, and each replica takes 2"}
	}
	return nil
}

func (s *socket) next() ([]byte, error) {
	s.extend()
	_, frame, err := s.conn.ReadMessage()
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return nil, &bot.Failure{Reason: fmt.Sprintf("the socket to Slack was silent for %v", s.silence)}
	}
	if err != nil {
		return nil, &bot.Failure{Reason: "the socket to Slack closed: " + err.Error()}
	}
	return frame, nil
}

// extend gives Slack more time for its next sign of life.
func (s *socket) extend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.end.IsZero() {
		_ = s.conn.NetConn().SetReadDeadline(time.Now().Add(s.silence)) // a closed socket fails its next read
	}
}

func (s *socket) stopIn(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if end := time.Now().Add(d); s.end.IsZero() || end.Before(s.end) {
		s.end = end
		_ = s.conn.NetConn().SetReadDeadline(end)
	}
}

// close says goodbye, so that Slack stops sending taps this way.
func (s *socket) close() {
	s.unacked.Wait()
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = s.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	s.conn.Close()
}

// An ack acknowledges an envelope, with a payload unless that is nil, and
// reports whether it did. It does not if it is too late or the payload too long.
type ack func(payload any) bool

// ack returns an envelope's ack, which fires by itself when Slack would wait no longer.
func (s *socket) ack(id string) ack {
	s.unacked.Add(1)
	write := func(frame []byte) bool {
		defer s.unacked.Done()
		s.writing.Lock()
		defer s.writing.Unlock()
		_ = s.conn.SetWriteDeadline(time.Now().Add(ackWithin))
		if err := s.conn.WriteMessage(websocket.TextMessage, frame); err != nil {
			s.conn.Close() // so that it is redialled
			return false
		}
		return true
	}
	due := time.AfterFunc(ackWithin, func() { write(encode(socketmode.Response{EnvelopeID: id})) })
	return func(payload any) bool {
		frame := encode(socketmode.Response{EnvelopeID: id, Payload: payload})
		return len(frame) <= maxAckBytes && due.Stop() && write(frame)
	}
}
