package discord

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
	"github.com/gorilla/websocket"
)

// The gateway's opcodes.
const (
	opDispatch       = 0
	opReconnect      = 7
	opInvalidSession = 9
	opHello          = 10
	opHeartbeatAck   = 11
)

// relay connects the session to the gateway until the connection ends.
//
// discordgo identifies, resumes and sends heartbeats, but it cannot be left
// alone with the socket. It deadlocks on an early Reconnect, answers each
// Invalid Session with an Identify at once, hides close codes, ends its own
// session after a read error, and resumes at the wrong URL. So it talks to a
// pipe, and gets only the frames that it handles well.
func (g *gateway) relay(ctx context.Context, url string) drop {
	deadline := time.Now().Add(g.readyWithin)
	dialing, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	url = strings.TrimRight(url, "/") + "/?v=" + discordgo.APIVersion + "&encoding=json"
	socket, _, err := websocket.DefaultDialer.DialContext(dialing, url, nil) //nolint:bodyclose // Dial's response needs no closing
	if err != nil {
		return drop{err: fmt.Errorf("connect to Discord's gateway: %w", err)}
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() {
		// A normal closure ends the session, so that the bot shows as offline.
		_ = socket.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""), time.Now().Add(time.Second))
		socket.Close()
	})()

	library, hangUp, err := openPipe(g.session)
	if err != nil {
		return drop{err: fmt.Errorf("start a gateway session: %w", err), next: identify}
	}
	defer hangUp()
	go func() {
		defer socket.Close()
		defer library.Close()
		for {
			kind, frame, err := library.ReadMessage()
			if err != nil { // a close frame too, so that discordgo cannot end the session
				return
			}
			_ = socket.WriteMessage(kind, frame) // receive notices a broken socket, and may yet read its close code
		}
	}()
	return g.receive(ctx, socket, library, deadline)
}

// receive reads the gateway's frames until one of them, or silence, ends the
// connection. It must be ready by the deadline.
func (g *gateway) receive(ctx context.Context, socket, library *websocket.Conn, deadline time.Time) drop {
	var heartbeat time.Duration
	for passed := 0; ; {
		if !g.readyAt.IsZero() {
			deadline = time.Now().Add(heartbeat * 3 / 2) // each heartbeat is answered
		}
		_ = socket.SetReadDeadline(deadline) // a broken socket fails the read too
		_, frame, err := socket.ReadMessage()
		if err != nil {
			return readFailure(err)
		}
		var e discordgo.Event
		if err := json.Unmarshal(frame, &e); err != nil {
			return drop{err: fmt.Errorf("read Discord's gateway: %w", err)}
		}

		switch e.Operation {
		case opReconnect:
			return drop{err: errors.New("the gateway asked for a new connection")}
		case opInvalidSession:
			d := drop{err: errors.New("the gateway refused the session"), next: identify, wait: time.Second}
			if string(e.RawData) == "true" {
				d.next = resume
			}
			return d
		case opHello:
			var hello struct {
				Interval int64 `json:"heartbeat_interval"`
			}
			if json.Unmarshal(e.RawData, &hello) != nil || hello.Interval <= 0 {
				return drop{err: errors.New("the gateway named no heartbeat interval")}
			}
			heartbeat = time.Duration(hello.Interval) * time.Millisecond
		case opHeartbeatAck:
			if passed < 2 { // discordgo holds its lock over these
				continue
			}
		case opDispatch:
			if err := g.dispatch(ctx, &e); err != nil {
				g.log.Warn("cannot read a Discord event", "event", e.Type, "error", err)
			}
			if e.Type != "READY" { // to resume, discordgo needs only the number
				frame = fmt.Appendf(frame[:0], `{"op":0,"s":%d}`, e.Sequence)
			}
		}
		if err := library.WriteMessage(websocket.TextMessage, frame); err != nil {
			return drop{err: fmt.Errorf("the gateway session ended: %w", err)}
		}
		passed++
	}
}

func readFailure(err error) drop {
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return drop{err: errors.New("the gateway has gone silent")}
	}
	d := drop{err: fmt.Errorf("lost Discord's gateway: %w", err)}
	switch {
	case websocket.IsCloseError(err, 4004):
		return drop{err: errors.New("the gateway refused the token (4004): " + fixToken), next: awaitToken}
	case websocket.IsCloseError(err, 4010, 4011, 4012, 4013, 4014): // shards, version, intents
		d.next = giveUp
	case websocket.IsCloseError(err, 4007, 4009): // the session is lost
		d.next = identify
	}
	return d
}
