package httpapi

import (
	"net/http"
	"reflect"

	"github.com/nod-approvals/nod/approvals"
)

// A route is one call of the API. The server and the OpenAPI document are both made from it.
type route struct {
	method, path string
	about
	body, answer reflect.Type // nil if there is none
	streams      []string     // media types of an answer that is not one JSON value
	serve        func(*call) error
}

// about is what a route's types do not say.
type about struct {
	id      string
	who     audience
	summary string
	query   []parameter
}

// An audience says in the document who may make a call. The engine enforces it.
type audience string

const (
	anyone    audience = "Needs no token."
	holders   audience = "For any token."
	agents    audience = "For agents."
	readers   audience = "For approvers, viewers, and the agent whose it is."
	viewers   audience = "For approvers and viewers."
	approvers audience = "For approvers."
)

type parameter struct{ name, doc string }

const (
	channelPath = "/v1/channels/{channel}"
	requestPath = channelPath + "/requests/{request}"
	sessionPath = channelPath + "/sessions/{session}"
)

// empty is the body of a call, or an answer, that has nothing to say.
type empty struct{}

func get[Out any](path string, a about, handle func(*call) (Out, error)) route {
	return bodiless(http.MethodGet, path, a, handle)
}

func bodiless[Out any](method, path string, a about, handle func(*call) (Out, error)) route {
	return route{method: method, path: path, about: a, answer: reflect.TypeFor[Out](), serve: func(c *call) error {
		out, err := handle(c)
		if err != nil {
			return err
		}
		return c.answer(out)
	}}
}

func post[In, Out any](path string, a about, handle func(*call, In) (Out, error)) route {
	r := bodiless(http.MethodPost, path, a, func(c *call) (none Out, _ error) {
		in, err := readBody[In](c)
		if err != nil {
			return none, err
		}
		return handle(c, in)
	})
	if body := reflect.TypeFor[In](); body != reflect.TypeFor[empty]() {
		r.body = body
	}
	return r
}

// view is get for what the engine shows without asking who looks.
func view[Out any](path string, a about, handle func(*call) (Out, error)) route {
	return get(path, a, func(c *call) (none Out, _ error) {
		if err := c.channel.Authorize(c.ctx, c.by, approvals.RoleViewer); err != nil {
			return none, err
		}
		return handle(c)
	})
}
