package discord

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
)

// newSession returns a session that reaches no network, keeps no state, logs
// nothing and never reconnects by itself.
func newSession(token string) *discordgo.Session {
	s, _ := discordgo.New("Bot " + token) // never fails
	s.Identify.Intents = discordgo.IntentGuilds
	s.Client = &http.Client{Transport: pipeAddress{}}
	s.Compress = false
	s.StateEnabled = false
	s.ShouldReconnectOnError = false
	s.LogLevel = discordgo.LogError - 1
	return s
}

// pipeAddress answers discordgo's one REST call, for the gateway's URL.
type pipeAddress struct{}

func (pipeAddress) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"url":"ws://pipe.invalid"}`))}, nil
}

// openPipe opens s over a pipe, and returns the end that stands for Discord.
func openPipe(s *discordgo.Session) (conn *websocket.Conn, hangUp func(), err error) {
	ours, theirs := net.Pipe()
	s.Dialer = &websocket.Dialer{NetDial: func(string, string) (net.Conn, error) { return theirs, nil }}
	opened := make(chan struct{})
	go func() {
		defer close(opened)
		if s.Open() != nil {
			theirs.Close() // which the relay notices
		}
	}()
	hangUp = func() {
		ours.Close()
		<-opened
	}

	w := pipeResponse{conn: ours, buffer: bufio.NewReadWriter(bufio.NewReader(ours), bufio.NewWriter(ours))}
	req, err := http.ReadRequest(w.buffer.Reader)
	if err == nil {
		upgrader := websocket.Upgrader{Error: func(http.ResponseWriter, *http.Request, int, error) {}}
		conn, err = upgrader.Upgrade(w, req, nil)
	}
	if err != nil {
		hangUp()
		return nil, nil, err
	}
	return conn, hangUp, nil
}

// A pipeResponse lets an Upgrader take over a pipe. Nothing is written to it.
type pipeResponse struct {
	http.ResponseWriter
	conn   net.Conn
	buffer *bufio.ReadWriter
}

func (w pipeResponse) Hijack() (net.Conn, *bufio.ReadWriter, error) { return w.conn, w.buffer, nil }
