package queue

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
)

// The fields of stream entries.
const (
	jsonField   = "json"
	typeField   = "type"
	agentsField = "agents"
)

// maxEntryBytes leaves room for the largest output with every byte escaped.
const maxEntryBytes = 64 << 20

type entryType string

const (
	typeAsk      entryType = "" // an ask has no type
	typeResult   entryType = "result"
	typeWithdraw entryType = "withdraw"
	typeEnd      entryType = "end"
)

// An entry is what an agent has added to its queue, and what came of it.
type entry struct {
	id   string
	kind entryType

	ask     approvals.Ask    // of an ask
	report  approvals.Report // of a result
	about   reference        // the request that it names
	session string           // of an ask or end

	refusal error
	request approvals.Request
	ended   approvals.Session
}

// A reference names a request in one of three ways.
type reference struct{ id, key, entry string }

func (r reference) check() error {
	if r.id+r.key+r.entry == "" || cmp.Or(r.id, r.key, r.entry) != r.id+r.key+r.entry {
		return approvals.Errorf(approvals.Invalid, "name the request by exactly one of id, key and entry")
	}
	return nil
}

// The JSON of the entries that have a type.
type (
	resultJSON struct {
		Type   entryType        `json:"type"`
		ID     string           `json:"id"`
		Key    string           `json:"key"`
		Entry  string           `json:"entry"`
		Status approvals.Result `json:"status"`
		Output string           `json:"output"`
	}
	withdrawJSON struct {
		Type  entryType `json:"type"`
		ID    string    `json:"id"`
		Key   string    `json:"key"`
		Entry string    `json:"entry"`
	}
	endJSON struct {
		Type    entryType `json:"type"`
		Session string    `json:"session"`
	}
)

// parseEntry reads a message. now must not be ahead of the store's clock.
func parseEntry(message redis.XMessage, now time.Time) *entry {
	e := &entry{id: message.ID}
	if err := e.parse(message.Values, now); err != nil {
		return &entry{id: message.ID, refusal: err}
	}
	return e
}

func (e *entry) parse(fields map[string]any, now time.Time) error {
	text, ok := fields[jsonField].(string)
	if !ok {
		return approvals.Errorf(approvals.Invalid, "the entry has no field named json")
	}
	for name := range fields {
		if name != jsonField && name != typeField {
			return approvals.Errorf(approvals.Invalid, "unknown field %q beside json", approvals.Line(name, 40))
		}
	}
	if len(text) > maxEntryBytes {
		return approvals.Errorf(approvals.TooLarge, "the entry is too large: %d bytes, and the limit is %d MiB", len(text), maxEntryBytes>>20)
	}

	body := []byte(text)
	kind, _ := fields[typeField].(string)
	if kind == "" {
		err := e.parseAsk(body, now)
		var typed struct{ Type string }
		if err == nil || json.Unmarshal(body, &typed) != nil || typed.Type == "" {
			return err
		}
		kind = typed.Type
	}
	return e.parseTyped(entryType(kind), body)
}

func (e *entry) parseAsk(body []byte, now time.Time) error {
	ask, err := approvals.Decode[approvals.Ask](body)
	if err != nil {
		return err
	}
	if ask.Key == "" {
		// After a crash the entry is read again, and must be the same request.
		// The checksum tells it from an entry of an earlier queue with its ID.
		ask.Key = fmt.Sprintf("queue/%s/%08x", e.id, crc32.ChecksumIEEE(body))
	}
	// An agent can choose an ID in the future, which must not stretch the deadline.
	if posted, err := approvals.ParsePosition(e.id); err == nil && posted.Compare(approvals.PositionAt(now)) < 0 {
		ask.PostedAt = posted.Time()
	}
	e.ask, e.session, e.about = ask, ask.Session, reference{key: ask.Key, entry: e.id}
	return nil
}

func (e *entry) parseTyped(kind entryType, body []byte) (err error) {
	if e.kind, err = approvals.OneOf("type", kind, []entryType{typeResult, typeWithdraw, typeEnd}); err != nil {
		return fmt.Errorf("%w; a request has no type", err)
	}
	switch e.kind {
	case typeResult:
		v, err := approvals.Decode[resultJSON](body)
		e.about, e.report = reference{v.ID, v.Key, v.Entry}, approvals.Report{Status: v.Status, Output: v.Output}
		return cmp.Or(err, e.about.check())
	case typeWithdraw:
		v, err := approvals.Decode[withdrawJSON](body)
		e.about = reference{v.ID, v.Key, v.Entry}
		return cmp.Or(err, e.about.check())
	}
	v, err := approvals.Decode[endJSON](body)
	if e.session = v.Session; err == nil && v.Session == "" {
		return approvals.Errorf(approvals.Invalid, "end needs the name of a session")
	}
	return err
}

// follows reports whether e must wait until an earlier entry has been committed.
func (e *entry) follows(earlier *entry) bool {
	same := func(a, b string) bool { return a != "" && a == b }
	a, b := e.about, earlier.about
	switch {
	case same(a.id, b.id), same(a.key, b.key), same(a.entry, b.entry):
		return true
	case e.kind == typeAsk && earlier.kind == typeAsk: // the first sets these for the session
		return same(e.session, earlier.session) &&
			(e.ask.Project != earlier.ask.Project || e.ask.Workspace != earlier.ask.Workspace || e.ask.Mode != earlier.ask.Mode)
	case earlier.kind == typeResult: // it may pause the session
		return e.kind != typeResult
	}
	return same(e.session, earlier.session)
}

// reopens reports whether e asks in a session that an earlier entry ends.
func (e *entry) reopens(earlier *entry) bool {
	return e.kind == typeAsk && earlier.kind == typeEnd && e.session == earlier.session
}
