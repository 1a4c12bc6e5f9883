package discordtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
	"time"
)

type gateway struct {
	sockets  []*socket
	sessions []*session
	mishaps  []Mishap
	stats    GatewayStats
}

// GatewayStats counts what has happened on the gateway.
type GatewayStats struct {
	Connected  int // sessions that would get an interaction now
	Dials      int
	Identifies int
	Resumes    int // that succeeded
	Heartbeats int
}

// A session outlives its socket, unless the bot closes that normally.
type session struct {
	id     string
	socket *socket // nil while disconnected
	seq    int
	recent [][]byte // the events up to seq
}

const replayable = 64 // events

// A Mishap is a way in which a new connection goes wrong.
type Mishap int

// The mishaps.
const (
	ReconnectForHello Mishap = iota + 1 // op 7 in place of Hello
	ReconnectForReady                   // op 7 in place of READY
	AckForReady                         // op 11, then READY
	InvalidSession                      // op 9 for every Identify and Resume
	CloseEarly                          // the socket closes after Hello
	NoHello                             // the socket stays open and silent
	NoReady                             // the same, after Hello
)

// Spoil makes the next connections go wrong, one for each mishap.
func (s *Server) Spoil(mishaps ...Mishap) {
	s.mu.Lock()
	defer s.unlock()
	s.mishaps = append(s.mishaps, mishaps...)
}

// Gateway returns the counts so far.
func (s *Server) Gateway() GatewayStats {
	s.mu.Lock()
	defer s.mu.Unlock()
	stats := s.stats
	for _, sock := range s.sockets {
		if sock.session != nil && !sock.silent {
			stats.Connected++
		}
	}
	return stats
}

// Disconnect implements chattest.StandIn.
func (s *Server) Disconnect() { s.CloseWith(0) }

// CloseWith closes the bot's sockets with a code, or for 0 just drops them.
func (s *Server) CloseWith(code int) {
	s.mu.Lock()
	defer s.unlock()
	s.closeAll(code)
}

func (s *Server) closeAll(code int) {
	for len(s.sockets) > 0 {
		s.hangUp(s.sockets[0], code)
	}
}

// Silence makes the sockets that are open now say nothing more, without closing.
func (s *Server) Silence() {
	s.mu.Lock()
	defer s.unlock()
	for _, sock := range s.sockets {
		sock.silent = true
	}
}

// SendFrame sends the bot a frame as it is, such as a Reconnect.
func (s *Server) SendFrame(frame []byte) {
	s.mu.Lock()
	defer s.unlock()
	for _, sock := range s.sockets {
		sock.send(frame)
	}
}

// Dispatch sends every session an event. Nothing waits for an answer to it.
func (s *Server) Dispatch(event string, data json.RawMessage) {
	s.mu.Lock()
	defer s.unlock()
	s.broadcast(event, data)
}

func (s *Server) broadcast(event string, data any) {
	raw, _ := json.Marshal(data)
	for _, to := range s.sessions {
		to.dispatch(event, raw)
	}
}

func (to *session) dispatch(event string, data []byte) {
	to.seq++
	frame := fmt.Appendf(nil, `{"t":%q,"s":%d,"op":0,"d":%s}`, event, to.seq, data)
	to.recent = append(to.recent[max(0, len(to.recent)-replayable+1):], frame)
	if to.socket != nil {
		to.socket.send(frame)
	}
}

func (s *Server) socketURL(door string) string {
	return "ws" + strings.TrimPrefix(s.http.URL, "http") + "/socket/" + door
}

func (s *Server) identifiesLeft() int { return cmp.Or(s.options.Identifies, 1000) - s.stats.Identifies }

func (s *Server) getGateway(call) answer {
	return ok(object{"url": s.socketURL("new"), "shards": 1, "session_start_limit": object{
		"total": 1000, "remaining": s.identifiesLeft(), "reset_after": (12 * time.Hour).Milliseconds(), "max_concurrency": 1,
	}})
}
