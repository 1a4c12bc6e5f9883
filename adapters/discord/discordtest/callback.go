package discordtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

// The types of callback.
const (
	callbackReply      = 4
	callbackReplyLater = 5
	callbackAck        = 6
	callbackUpdate     = 7
	callbackModal      = 9
)

func (s *Server) postCallback(c call) answer {
	i := s.asked[c.PathValue("interaction_token")]
	switch {
	case i != nil && i.callback != 0:
		return problem(http.StatusBadRequest, 40060, "Interaction has already been acknowledged.")
	case i == nil || i.id != c.PathValue("interaction_id") || time.Since(i.sent) > answerWithin:
		return problem(http.StatusNotFound, 10062, "Unknown interaction")
	}
	var b struct {
		Type int
		Data json.RawMessage
	}
	if err := json.Unmarshal(c.body, &b); err != nil {
		return malformed(err)
	}
	var a answer
	switch onMessage := i.kind == kindTap || i.tapped != nil; {
	case b.Type == callbackReply:
		i.original, a = s.reply(i, b.Data, c.files, false)
	case b.Type == callbackReplyLater:
		var data body
		i.thinking, i.private = true, json.Unmarshal(b.Data, &data) == nil && data.Flags&flagPrivate != 0
	case b.Type == callbackAck && onMessage:
		i.original = i.tapped
	case b.Type == callbackUpdate && i.tapped != nil:
		i.original, a = i.tapped, s.edit(i.tapped, b.Data, c.files)
	case b.Type == callbackModal && i.kind != kindSubmit:
		a = s.open(i, b.Data)
	default:
		a = malformed(fmt.Errorf("a callback of type %d cannot answer an interaction of type %d", b.Type, i.kind))
	}
	if a.refusal != "" {
		return a
	}
	i.callback = b.Type
	close(i.answered)
	return answer{status: http.StatusNoContent}
}

func (s *Server) reply(i *interaction, raw []byte, files map[string]upload, private bool) (*message, answer) {
	var b body
	if err := json.Unmarshal(raw, &b); err != nil {
		return nil, malformed(err)
	}
	reader := ""
	if private || b.Flags&flagPrivate != 0 {
		reader = i.user
	}
	m, err := s.create(i.in, reader, b, files)
	if err != nil {
		return nil, malformed(err)
	}
	return m, ok(m.wire())
}

func (s *Server) open(i *interaction, raw []byte) answer {
	f := &form{from: i}
	if err := errors.Join(json.Unmarshal(raw, &f.modal), f.check()); err != nil {
		return malformed(err)
	}
	s.forms[i.id] = f
	input := f.Components[0].Components[0]
	// A modal's button cannot be given a label.
	view := chattest.Message{ID: i.id, Private: i.user, Text: f.Title + "\n" + input.Label, Value: input.Value, Submit: "Submit"}
	view.Room, view.Thread = i.in.place()
	s.show(view)
	return answer{}
}

func (s *Server) inWebhook(serve func(call, *interaction) answer) func(call) answer {
	return func(c call) answer {
		i := s.asked[c.PathValue("webhook_token")]
		if i == nil || i.callback == 0 || c.PathValue("webhook_id") != Application || time.Since(i.sent) > 15*time.Minute {
			return problem(http.StatusNotFound, 10015, "Unknown Webhook")
		}
		return serve(c, i)
	}
}

func (s *Server) postFollowUp(c call, i *interaction) answer {
	if i.thinking { // the first follow-up takes the place of the promised reply
		return s.patchOriginal(c, i)
	}
	_, a := s.reply(i, c.body, c.files, false)
	return a
}

func (s *Server) patchOriginal(c call, i *interaction) (a answer) {
	switch {
	case i.thinking:
		i.original, a = s.reply(i, c.body, c.files, i.private)
		i.thinking = i.original == nil
		return a
	case i.original == nil || i.original.deleted:
		return unknownMessage()
	}
	return s.edit(i.original, c.body, c.files)
}

func (s *Server) deleteOriginal(_ call, i *interaction) answer {
	switch {
	case i.thinking:
		i.thinking = false
	case i.original == nil || i.original.deleted:
		return unknownMessage()
	default:
		i.original.deleted = true
	}
	return answer{status: http.StatusNoContent}
}

// Answered reports whether an interaction has had its callback.
func (s *Server) Answered(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := s.asked[tokenOf(id)]
	return i != nil && i.callback != 0
}
