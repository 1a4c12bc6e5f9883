package queue

import (
	"encoding/json"

	"github.com/nod-approvals/nod/approvals"
)

// requestReply gives a request the status that its agent must act on.
func requestReply(r approvals.Request) []byte {
	if r.Outcome() != r.Status {
		return stoppedReply(r)
	}
	return encode(r)
}

// stoppedReply takes an approval back.
func stoppedReply(r approvals.Request) []byte {
	r.Note = r.Explain() + ", and then the session was stopped"
	r.Status = approvals.Stopped
	return encode(r)
}

func invalidReply(refusal error) []byte {
	return encode(struct {
		Status string         `json:"status"`
		Error  string         `json:"error"`
		Code   approvals.Code `json:"code"`
	}{"invalid", refusal.Error(), approvals.CodeOf(refusal)})
}

func endedReply(s approvals.Session) []byte {
	return encode(struct {
		Status  string                 `json:"status"`
		Session string                 `json:"session"`
		State   approvals.SessionState `json:"session_state"`
	}{"ended", s.Name, s.State})
}

// encode returns the JSON of a type that always has one.
func encode[T any](v T) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
