package client

import (
	"net/http"

	"github.com/nod-approvals/nod/approvals"
)

// What a path may hold in place of a name or an ID.
const (
	OnlyChannel = "-"     // the one channel that the credential may use
	KeyPrefix   = "key:"  // followed by the key of one of the agent's requests
	NamePrefix  = "name:" // followed by a session's name
)

// Keyed stands for the ID of the agent's request with that key.
func Keyed(key string) string { return KeyPrefix + key }

// Named stands for the ID of the session with that name, which for an agent is
// always its own. The empty name is the standing session's.
func Named(name string) string { return NamePrefix + name }

// An Identity says who holds a credential.
type Identity struct {
	Name     string       `json:"name"`
	Agent    bool         `json:"agent"`
	Channels []Membership `json:"channels"`
	Version  string       `json:"server_version"`
}

// A Membership is what a credential may do in one channel.
type Membership struct {
	Name string         `json:"name"`
	Role approvals.Role `json:"role"`
}

// A List is one page of a list.
type List[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next,omitempty" doc:"Send this as after for the next page. It is missing at the end."`
}

// A Problem is the body of a refusal, as in RFC 9457.
type Problem struct {
	Title   string             `json:"title"`
	Status  int                `json:"status"`
	Detail  string             `json:"detail" doc:"The cause, worded for people."`
	Code    approvals.Code     `json:"code"`
	Request *approvals.Request `json:"request,omitempty" doc:"In a conflict over a request: how it stands, and who decided."`
}

// StatusOf returns the HTTP status with which a server refuses.
func StatusOf(code approvals.Code) int {
	switch code {
	case approvals.Invalid:
		return http.StatusBadRequest
	case approvals.Unauthenticated:
		return http.StatusUnauthorized
	case approvals.Forbidden:
		return http.StatusForbidden
	case approvals.NotFound:
		return http.StatusNotFound
	case approvals.Conflict:
		return http.StatusConflict
	case approvals.TooLarge:
		return http.StatusRequestEntityTooLarge
	case approvals.TooMany:
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}

// A Resumption is the body of a call that lifts a stop.
type Resumption struct {
	Stop int `json:"stop,omitempty" doc:"Lift only the stop with this count, not a newer one. Default: whichever holds."`
}

// A ModeChange is the body of a call that sets a mode.
type ModeChange struct {
	Mode approvals.Mode `json:"mode"`
}

// A Detachment is the body of a call that reports the end of an attached process.
type Detachment struct {
	Runner string `json:"runner" doc:"As it was attached."`
}

// An UndoRequest is the body of a call that asks for files to be restored.
type UndoRequest struct {
	Path string `json:"path,omitempty" doc:"Default: every file that the session changed."`
}

// An UndoReport is the body of a call that answers an UndoRequest.
type UndoReport struct {
	Undo   string `json:"undo" doc:"The ID of the session's undo."`
	Report string `json:"report,omitempty" doc:"What was restored, and what was not."`
}
