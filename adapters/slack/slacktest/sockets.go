package slacktest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const ackWithin = 3 * time.Second

var (
	// ErrNoAck means that the app did not acknowledge in time, or never got the envelope.
	ErrNoAck = errors.New("slacktest: not acknowledged within 3 s")

	errClosed = errors.New("slacktest: closed")
)

type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex
	muted   chan struct{}
}

func (k *socket) send(frame object) error {
	k.writing.Lock()
	defer k.writing.Unlock()
	_ = k.conn.SetWriteDeadline(time.Now().Add(ackWithin)) // only stores the time
	return k.conn.WriteJSON(frame)
}

func (s *Server) openConnection(args) (object, error) {
	return object{"url": "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket?ticket=" + s.stamp()}, nil
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.tasks.Add(1) // before the upgrade, while Close still waits for this request
	defer s.tasks.Done()
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	k := &socket{conn: conn, muted: make(chan struct{})}

	s.mu.Lock()
	count, pingEvery := len(s.sockets)+s.ghosts+1, s.pingEvery
	if count > 10 {
		s.mu.Unlock()
		_ = k.send(object{"type": "disconnect", "reason": "too_many_websockets"})
		return
	}
	_ = k.send(object{"type": "hello", "num_connections": count}) // a failure shows when reading
	s.setSockets(append(s.sockets, k))
	s.mu.Unlock()

	done := make(chan struct{})
	defer close(done)
	s.tasks.Go(func() { s.ping(k, pingEvery, done) })
	s.readAcks(k)
	s.locked(func() { s.setSockets(slices.DeleteFunc(s.sockets, func(x *socket) bool { return x == k })) })
}

func (s *Server) ping(k *socket, every time.Duration, done <-chan struct{}) {
	ticks, muted := time.Tick(every), k.muted
	for {
		select {
		case <-ticks:
			_ = k.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(ackWithin))
		case <-muted:
			ticks, muted = nil, nil
		case <-s.closed:
			k.conn.Close()
			return
		case <-done:
			return
		}
	}
}

func (s *Server) readAcks(k *socket) {
	for {
		_, frame, err := k.conn.ReadMessage()
		if err != nil {
			return
		}
		var ack struct {
			ID      string          `json:"envelope_id"`
			Payload json.RawMessage `json:"payload"`
		}
		err = json.Unmarshal(frame, &ack)
		s.locked(func() {
			switch waiting := s.acks[ack.ID]; {
			case err != nil || ack.ID == "":
				s.refusals = append(s.refusals, fmt.Sprintf("ack: names no envelope: %.100s", frame))
			case len(frame) >= 20_480:
				s.refusals = append(s.refusals, fmt.Sprintf("ack: %d bytes, so dropped", len(frame)))
			case waiting != nil:
				delete(s.acks, ack.ID)
				waiting <- ack.Payload
			}
		})
	}
}

// setSockets wakes whoever waits for a change. s.mu is held.
func (s *Server) setSockets(sockets []*socket) {
	s.sockets = sockets
	close(s.connected)
	s.connected = make(chan struct{})
}

// takeSockets stops sending to the open sockets, and returns them.
func (s *Server) takeSockets() (taken []*socket) {
	s.locked(func() {
		taken = s.sockets
		s.setSockets(nil)
	})
	return taken
}

// AwaitSockets waits until the app has at least n sockets that Slack would send to.
func (s *Server) AwaitSockets(ctx context.Context, n int) error {
	return s.withSockets(ctx, n, func() {})
}

// withSockets calls do, with s.mu held, once there are n sockets.
func (s *Server) withSockets(ctx context.Context, n int, do func()) error {
	for {
		s.mu.Lock()
		if len(s.sockets) >= n {
			defer s.mu.Unlock()
			do()
			return nil
		}
		changed := s.connected
		s.mu.Unlock()
		select {
		case <-changed:
		case <-s.closed:
			return errClosed
		case <-ctx.Done():
			return fmt.Errorf("slacktest: waiting for the app to connect: %w", ctx.Err())
		}
	}
}

// Disconnect drops the app's sockets without warning.
func (s *Server) Disconnect() {
	for _, k := range s.takeSockets() {
		k.conn.Close()
	}
}

// StopPinging makes the open sockets fall silent without closing them.
func (s *Server) StopPinging() {
	for _, k := range s.takeSockets() {
		close(k.muted)
	}
}

// Dismiss sends each socket a disconnect frame, such as "warning",
// "refresh_requested" or "link_disabled". They stay in use until hangUp.
func (s *Server) Dismiss(reason string) (hangUp func()) {
	var old []*socket
	s.locked(func() { old = slices.Clone(s.sockets) })
	for _, k := range old {
		_ = k.send(object{"type": "disconnect", "reason": reason}) // it may be gone already
	}
	return func() {
		s.locked(func() {
			s.setSockets(slices.DeleteFunc(s.sockets, func(k *socket) bool { return slices.Contains(old, k) }))
		})
		for _, k := range old {
			k.conn.Close()
		}
	}
}

// PingEvery sets how often sockets opened from now on are pinged. The default is 5 s.
func (s *Server) PingEvery(d time.Duration) { s.locked(func() { s.pingEvery = d }) }

// SetGhosts makes Slack count n connections beside the real ones.
func (s *Server) SetGhosts(n int) { s.locked(func() { s.ghosts = n }) }

// Send delivers an envelope of any type with any JSON payload, and waits for its ack.
func (s *Server) Send(ctx context.Context, kind string, payload json.RawMessage) error {
	_, err := s.deliver(ctx, kind, func() any { return payload })
	return err
}

// deliver sends an envelope on the next socket, and returns its ack's payload.
// build runs with s.mu held once there is a socket, so that triggers are fresh.
func (s *Server) deliver(ctx context.Context, kind string, build func() any) ([]byte, error) {
	var (
		k       *socket
		id      string
		payload any
		acked   = make(chan []byte, 1)
	)
	err := s.withSockets(ctx, 1, func() {
		s.turn++
		k, id, payload = s.sockets[s.turn%len(s.sockets)], "envelope-"+s.stamp(), build()
		s.acks[id] = acked
	})
	if err != nil {
		return nil, err
	}
	defer s.locked(func() { delete(s.acks, id) })
	if err := k.send(object{"type": kind, "envelope_id": id, "payload": payload}); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoAck, err)
	}
	select {
	case reply := <-acked:
		return reply, nil
	case <-time.After(ackWithin):
		return nil, ErrNoAck
	case <-s.closed:
		return nil, errClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
