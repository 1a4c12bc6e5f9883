package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

// maxFormBytes holds the longest edit, each byte of it a line break that is sent as %0D%0A.
const maxFormBytes = 6*approvals.MaxDataBytes + 64<<10

// A visit is one HTTP request, with what the guards have found out about it.
type visit struct {
	*console
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context

	person  approvals.Actor
	channel *approvals.Channel // the one in the path
}

func (v *visit) parseForm(limit int64) error {
	v.r.Body = http.MaxBytesReader(v.w, v.r.Body, limit)
	err := v.r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return approvals.Errorf(approvals.TooLarge, "the form is too large: the limit is %d KiB", limit>>10)
	} else if err != nil {
		return approvals.Errorf(approvals.Invalid, "the form cannot be read: %v", err)
	}
	return nil
}

func (v *visit) id() string               { return v.r.PathValue("id") }
func (v *visit) query(name string) string { return v.r.URL.Query().Get(name) }
func (v *visit) field(name string) string { return v.r.PostForm.Get(name) }

// number reads a field that says which version of something the person saw.
func (v *visit) number(name string) (int, error) {
	n, err := strconv.Atoi(v.field(name))
	if err != nil {
		return 0, approvals.Errorf(approvals.Invalid, "%s must be a number", name)
	}
	return n, nil
}

func (v *visit) send(status int, text string) {
	v.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = io.WriteString(v.w, text)
}

// confirm says what a button did, unless it failed.
func (v *visit) confirm(done string, err error) error {
	if err == nil {
		v.send(http.StatusOK, sentence(done))
	}
	return err
}

// A stream is a response that may take any time, as long as the browser keeps reading.
type stream struct{ w http.ResponseWriter }

func (v *visit) stream() stream {
	_ = http.NewResponseController(v.w).SetReadDeadline(time.Time{}) // the server's would end the request's context
	return stream{v.w}
}

func (s stream) Write(p []byte) (int, error) {
	response := http.NewResponseController(s.w)
	_ = response.SetWriteDeadline(time.Now().Add(patience))
	n, err := s.w.Write(p)
	return n, cmp.Or(err, response.Flush())
}

func (v *visit) fail(err error) {
	if v.r.Context().Err() != nil {
		v.w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	code := approvals.CodeOf(err)
	status, message := client.StatusOf(code), err.Error()
	if status == http.StatusServiceUnavailable {
		v.Log.Error("the console could not serve a request", "route", v.r.Pattern, "error", err)
		message = "nod's store did not answer, and the server's log says why. Try again in a moment"
	}

	if v.r.Method == http.MethodPost || v.write(status, "error", page[string]{frame{Title: titleOf(code)}, message}) != nil {
		v.send(status, sentence(message))
	}
}

// titleOf heads the page of a refusal.
func titleOf(code approvals.Code) string {
	switch code {
	case approvals.Invalid:
		return "That did not work"
	case approvals.TooLarge:
		return "Too large"
	case approvals.TooMany:
		return "Too many"
	case approvals.Unauthenticated:
		return "Not signed in"
	case approvals.Forbidden:
		return "Not allowed"
	case approvals.NotFound:
		return "Not found"
	case approvals.Conflict:
		return "Something came first"
	}
	return "Unavailable"
}
