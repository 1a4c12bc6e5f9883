package discordtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// A frame is what the bot sends.
type frame struct {
	Op   int
	Data json.RawMessage `json:"d"`
}

// A greeting is an Identify or a Resume.
type greeting struct {
	Token   string
	Intents *int
	Session string `json:"session_id"`
	Seq     int
}

// hear acts on a frame from the bot.
func (s *Server) hear(sock *socket, raw []byte) {
	const heartbeat, identify, resume = 1, 2, 6
	var f frame
	var g greeting
	switch {
	case len(raw) > 4096 || json.Unmarshal(raw, &f) != nil:
		s.expel(sock, 4002, "a frame is too long or not JSON")
	case f.Op == heartbeat:
		s.stats.Heartbeats++
		sock.send([]byte(`{"op":11}`))
	case f.Op != identify && f.Op != resume || json.Unmarshal(f.Data, &g) != nil:
		s.expel(sock, 4001, fmt.Sprint("a frame has op ", f.Op))
	case sock.session != nil:
		s.expel(sock, 4005, "a socket has a second Identify or Resume")
	case strings.TrimPrefix(g.Token, "Bot ") != Token || s.revoked():
		s.hangUp(sock, 4004)
	case f.Op == identify:
		s.identify(sock, g)
	default:
		s.resume(sock, g)
	}
}

func (s *Server) identify(sock *socket, g greeting) {
	const privileged = 1<<1 | 1<<8 | 1<<15
	s.stats.Identifies++
	switch {
	case s.identifiesLeft() < 0:
		s.expel(sock, 4004, "too many identifies, so the token is reset")
	case g.Intents == nil || *g.Intents&privileged != 0:
		s.expel(sock, 4014, "intents are missing or privileged")
	case !sock.stumble():
		sock.session = &session{id: s.newID(), socket: sock}
		s.sessions = append(s.sessions, sock.session)
		ready, _ := json.Marshal(object{
			"v": 9, "user": userOf(Bot), "application": object{"id": Application},
			"session_id": sock.session.id, "resume_gateway_url": s.socketURL("resume"),
			"guilds": []object{{"id": Guild, "unavailable": true}},
		})
		sock.session.dispatch("READY", ready)
		if !s.options.Uninvited && *g.Intents&1 != 0 {
			guild := s.guild()
			guild["channels"] = s.listRooms()
			raw, _ := json.Marshal(guild)
			sock.session.dispatch("GUILD_CREATE", raw)
		}
	}
}

func (s *Server) resume(sock *socket, g greeting) {
	if !sock.resumes {
		s.refusals = append(s.refusals, "gateway: a Resume did not go to resume_gateway_url")
	}
	if sock.stumble() {
		return
	}
	i := slices.IndexFunc(s.sessions, func(old *session) bool {
		return old.id == g.Session && g.Seq <= old.seq && old.seq-g.Seq <= len(old.recent)
	})
	if i < 0 {
		sock.send([]byte(`{"op":9,"d":false}`))
		return
	}
	old := s.sessions[i]
	if old.socket != nil {
		s.hangUp(old.socket, 0)
	}
	s.stats.Resumes++
	sock.session, old.socket = old, sock
	for _, missed := range old.recent[len(old.recent)-(old.seq-g.Seq):] {
		sock.send(missed)
	}
	old.dispatch("RESUMED", []byte("{}"))
}

func (s *Server) expel(sock *socket, code int, why string) {
	s.refusals = append(s.refusals, "gateway: "+why)
	s.hangUp(sock, code)
}

// hangUp closes a socket, with a code unless that is 0.
func (s *Server) hangUp(sock *socket, code int) {
	if i := slices.Index(s.sockets, sock); i >= 0 {
		s.sockets = slices.Delete(s.sockets, i, i+1)
		if sock.session != nil {
			sock.session.socket = nil
		}
		if code != 0 && code != 4000 && code != 4008 {
			s.sessions = slices.DeleteFunc(s.sessions, func(old *session) bool { return old == sock.session })
		}
		sock.close(code)
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, req *http.Request) {
	if query := req.URL.Query(); query.Get("v") != "9" || query.Get("encoding") != "json" {
		s.refuse("gateway: the query is " + req.URL.RawQuery)
	}
	conn, err := new(websocket.Upgrader).Upgrade(w, req, nil)
	if err != nil {
		return
	}
	sock := newSocket(conn, req.PathValue("door") == "resume")
	s.greet(sock)
	for {
		_, raw, err := conn.ReadMessage()
		s.mu.Lock()
		switch {
		case websocket.IsCloseError(err, websocket.CloseNormalClosure, websocket.CloseGoingAway):
			s.hangUp(sock, websocket.CloseNormalClosure)
		case err != nil:
			s.hangUp(sock, 0)
		case slices.Contains(s.sockets, sock):
			s.hear(sock, raw)
		}
		s.unlock()
		if err != nil {
			return
		}
	}
}

func (s *Server) greet(sock *socket) {
	s.mu.Lock()
	defer s.unlock()
	s.stats.Dials++
	s.sockets = append(s.sockets, sock)
	if len(s.mishaps) > 0 {
		sock.mishap, s.mishaps = s.mishaps[0], s.mishaps[1:]
	}
	switch {
	case s.down:
		s.hangUp(sock, 0)
	case sock.mishap == ReconnectForHello:
		sock.send([]byte(`{"op":7,"d":null}`))
	case sock.mishap != NoHello:
		interval := cmp.Or(s.options.Heartbeat, 41250*time.Millisecond)
		sock.send(fmt.Appendf(nil, `{"op":10,"d":{"heartbeat_interval":%d}}`, interval.Milliseconds()))
	}
	if sock.mishap == CloseEarly {
		s.hangUp(sock, 4000)
	}
}
