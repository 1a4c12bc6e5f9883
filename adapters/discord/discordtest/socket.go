package discordtest

import (
	"time"

	"github.com/gorilla/websocket"
)

// A socket is one connection to the gateway. The Server's lock guards it.
type socket struct {
	conn    *websocket.Conn
	resumes bool // it came in by resume_gateway_url
	mishap  Mishap
	silent  bool
	session *session

	out  chan []byte
	code int // to close with, once out is closed
}

func newSocket(conn *websocket.Conn, resumes bool) *socket {
	sock := &socket{conn: conn, resumes: resumes, out: make(chan []byte, 1<<14)}
	go func() {
		defer conn.Close()
		for frame := range sock.out {
			_ = conn.WriteMessage(websocket.TextMessage, frame) // the reader notices a broken socket
		}
		if sock.code != 0 {
			_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(sock.code, ""), time.Now().Add(time.Second))
		}
	}()
	return sock
}

func (sock *socket) send(frame []byte) {
	if sock.silent {
		return
	}
	select {
	case sock.out <- frame:
	default:
		sock.conn.Close() // as Discord does to a bot that has stopped reading
	}
}

func (sock *socket) close(code int) {
	sock.code = code
	close(sock.out)
}

// stumble answers a greeting with the socket's mishap, and reports whether that
// is all the answer.
func (sock *socket) stumble() bool {
	switch sock.mishap {
	case AckForReady:
		sock.send([]byte(`{"op":11}`))
		return false
	case ReconnectForReady:
		sock.send([]byte(`{"op":7,"d":null}`))
	case InvalidSession:
		sock.send([]byte(`{"op":9,"d":false}`))
	}
	return sock.mishap != 0
}
