package httpapi

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/screen"
)

const (
	jsonType    = "application/json"
	problemType = "application/problem+json"
)

// answer ends a call that succeeded.
func (c *call) answer(body any) error {
	c.writeJSON(http.StatusOK, jsonType, body)
	return nil
}

func (c *call) writeJSON(status int, mediaType string, body any) {
	c.begin(status, mediaType)
	encoder := json.NewEncoder(c)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // it fails when the client has gone, and then nobody can be told
}

func (c *call) begin(status int, mediaType string) {
	header := c.w.Header()
	header.Set("Content-Type", mediaType)
	header.Set("Cache-Control", "no-store")
	header.Set("X-Content-Type-Options", "nosniff")
	c.w.WriteHeader(status)
}

// Write writes part of the answer, and gives up on a client that does not take it.
func (c *call) Write(p []byte) (int, error) {
	_ = http.NewResponseController(c.w).SetWriteDeadline(time.Now().Add(c.slowClient)) // a recorder has none
	return c.w.Write(p)
}

// A conflict is a refusal that tells the loser how the request stands.
type conflict struct {
	error
	request approvals.Request
}

func (c conflict) Unwrap() error { return c.error }

// withWinner keeps the request that the engine returns with a Conflict.
func withWinner(r approvals.Request, err error) (approvals.Request, error) {
	if approvals.CodeOf(err) == approvals.Conflict && r.ID != "" {
		err = conflict{err, r}
	}
	return r, err
}

// refuse ends a call that failed.
func (c *call) refuse(err error) {
	code := approvals.CodeOf(err)
	problem := client.Problem{Status: client.StatusOf(code), Code: code, Detail: screen.Mask(err.Error())}
	if lost, ok := errors.AsType[conflict](err); ok {
		problem.Request = &lost.request
	}
	switch code {
	case approvals.Unauthenticated:
		c.w.Header().Set("WWW-Authenticate", "Bearer")
	case approvals.Unavailable:
		c.w.Header().Set("Retry-After", "1")
		if c.ctx.Err() == nil {
			c.Log.Error("a call failed", "call", c.r.Pattern, "error", problem.Detail)
		}
		if c.by.Name == "" { // the cause may name hosts and files
			problem.Detail = "nod's store does not answer"
		}
	}
	c.writeProblem(problem)
}

func (c *call) refuseMethod(allowed string) error {
	c.w.Header().Set("Allow", allowed)
	c.writeProblem(client.Problem{Status: http.StatusMethodNotAllowed, Code: approvals.Invalid, Detail: "this path takes only " + allowed})
	return nil
}

func (c *call) writeProblem(problem client.Problem) {
	problem.Title = http.StatusText(problem.Status)
	c.writeJSON(problem.Status, problemType, problem)
}

// list returns a page whose items are never null.
func list[T any](items []T, next string) client.List[T] {
	if items == nil {
		items = []T{}
	}
	return client.List[T]{Items: items, Next: next}
}

// pageOf returns a page that has a next one if it is full.
func pageOf[T any](items []T, page approvals.Page, id func(T) string) client.List[T] {
	if len(items) < page.Limit {
		return list(items, "")
	}
	return list(items, id(items[len(items)-1]))
}
