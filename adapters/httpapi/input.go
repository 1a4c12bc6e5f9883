package httpapi

import (
	"cmp"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

const (
	escaped = len(`\u0000`) // how much larger JSON can make a byte
	// Room for every short field of a body, and its layout.
	shortFields = 16 * approvals.MaxTextBytes
)

// readBody decodes a body as the queue does. No body is an empty object.
func readBody[In any](c *call) (in In, _ error) {
	field, limit := "data", approvals.MaxDataBytes
	if _, ok := any(in).(approvals.Report); ok {
		field, limit = "output", approvals.MaxOutputBytes
	}
	most := int64(escaped * (limit + shortFields))
	var data []byte
	var err error = &http.MaxBytesError{}
	if c.r.ContentLength <= most {
		data, err = io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, most))
	}
	switch _, tooLarge := errors.AsType[*http.MaxBytesError](err); {
	case tooLarge:
		return in, approvals.Errorf(approvals.TooLarge, "the body is too large: the limit is %d MiB for %s, and %d KiB for other text",
			limit>>20, field, approvals.MaxTextBytes>>10)
	case errors.Is(err, os.ErrDeadlineExceeded):
		return in, approvals.Errorf(approvals.Invalid, "the body did not arrive within %s", approvals.Brief(c.slowClient))
	case err != nil:
		return in, approvals.Errorf(approvals.Invalid, "the body was cut short")
	}
	c.readBy(time.Time{}) // or it would end a wait
	if len(data) == 0 {
		return in, nil
	}
	return approvals.Decode[In](data)
}

func (c *call) readBy(deadline time.Time) {
	_ = http.NewResponseController(c.w).SetReadDeadline(deadline) // a recorder has none
}

// readQuery refuses unknown parameters, since a mistyped filter would select everything.
func (c *call) readQuery(known []parameter) (err error) {
	if c.r.URL.RawQuery == "" {
		return nil
	}
	if c.query, err = url.ParseQuery(c.r.URL.RawQuery); err != nil {
		return approvals.Errorf(approvals.Invalid, "the query is not properly URL-encoded")
	}
	for name := range c.query {
		if !slices.ContainsFunc(known, func(p parameter) bool { return p.name == name }) {
			return approvals.Errorf(approvals.Invalid, "unknown parameter %q", approvals.Line(name, 40))
		}
	}
	c.patience, err = parse(c, "wait", func(text string) (time.Duration, error) {
		if d, err := time.ParseDuration(text); err == nil && d == 0 {
			return 0, nil
		}
		return approvals.ParseDuration(text)
	})
	return err
}

// parse reads a parameter. One that is missing or empty has the zero value.
func parse[T any](c *call, name string, read func(string) (T, error)) (value T, err error) {
	if text := c.query.Get(name); text != "" {
		if value, err = read(text); err != nil {
			err = approvals.Errorf(approvals.Invalid, "%s: %v", name, err)
		}
	}
	return value, err
}

func (c *call) flag(name string) (bool, error) {
	return parse(c, name, func(text string) (bool, error) {
		word, err := approvals.OneOf("it", text, []string{"true", "false"})
		return word == "true", err
	})
}

func (c *call) moment(name string) (time.Time, error) {
	return parse(c, name, func(text string) (time.Time, error) {
		t, err := time.Parse(time.RFC3339, text)
		if err != nil {
			return t, errors.New("it must be a time such as 2027-01-31T09:00:00Z")
		}
		return t, nil
	})
}

func (c *call) page() (approvals.Page, error) {
	limit, limitErr := parse(c, "limit", func(text string) (int, error) {
		if n, err := strconv.Atoi(text); err == nil && n >= 1 && n <= 1000 {
			return n, nil
		}
		return 0, errors.New("it must be a number from 1 to 1000")
	})
	return approvals.Page{After: c.query.Get("after"), Limit: cmp.Or(limit, 50)}, limitErr
}

func paging(more ...parameter) []parameter {
	return append(more,
		parameter{"after", "The next of the page before."},
		parameter{"limit", "How many items a page has at most, from 1 to 1000. Default: 50."})
}

func waitUntil(what string) parameter {
	return parameter{"wait", "How long to wait until " + what + ", such as 30s or 5m. Default: not at all."}
}
