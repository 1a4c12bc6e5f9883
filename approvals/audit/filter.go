package audit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A Filter selects events. The zero Filter selects all.
type Filter struct {
	Since time.Time
	Until time.Time // exclusive

	Agent   string
	Session string              // its name or its ID
	Person  string              // one of those who acted
	Type    approvals.EventType // each outcome is the type of the event that brings it
	Text    string              // in any letter case: in the action, note, session or request ID
}

// A Query is a filter as a person types it, in flags or a form. Any field may be empty.
type Query struct {
	Since, Until string // each a period: see ParsePeriod
	Agent        string
	Session      string
	Person       string
	Outcome      string // an outcome, or any of Types
	Text         string
}

// Filter checks the query. Give now in the time zone that its dates are meant in.
func (q Query) Filter(now time.Time) (Filter, error) {
	f := Filter{
		Agent: strings.TrimSpace(q.Agent), Session: strings.TrimSpace(q.Session),
		Person: strings.TrimPrefix(strings.TrimSpace(q.Person), "@"), Text: strings.TrimSpace(q.Text),
	}
	var errSince, errUntil, errType error
	if strings.TrimSpace(q.Since) != "" {
		f.Since, _, errSince = ParsePeriod(q.Since, now)
	}
	if strings.TrimSpace(q.Until) != "" {
		_, f.Until, errUntil = ParsePeriod(q.Until, now)
	}
	if strings.TrimSpace(q.Outcome) != "" {
		f.Type, errType = approvals.OneOf("outcome", approvals.EventType(q.Outcome), Types())
	}
	if err := cmp.Or(errSince, errUntil, errType); err != nil {
		return Filter{}, err
	}
	if !f.Until.IsZero() && !f.Since.Before(f.Until) {
		return Filter{}, approvals.Errorf(approvals.Invalid, "since (%s) must be before until (%s)",
			f.Since.Format(time.RFC3339), f.Until.Format(time.RFC3339))
	}
	return f, nil
}

// Types lists the types of event, the outcomes first.
func Types() []approvals.EventType {
	return []approvals.EventType{
		approvals.EventApproved, approvals.EventCancelled, approvals.EventExpired, approvals.EventStopped, approvals.EventWithdrawn,
		approvals.EventCompleted, approvals.EventFailed, approvals.EventRequested, approvals.EventReleased,
		approvals.EventReminded, approvals.EventVoted, approvals.EventEdited, approvals.EventRefused,
		approvals.EventSessionStarted, approvals.EventSessionStopped, approvals.EventSessionResumed,
		approvals.EventSessionPaused, approvals.EventSessionContinued, approvals.EventSessionEnded,
		approvals.EventAttached, approvals.EventDetached, approvals.EventUndoRequested, approvals.EventUndone,
		approvals.EventChannelStopped, approvals.EventChannelResumed, approvals.EventModeChanged,
		approvals.EventRuleAdded, approvals.EventRuleRevoked, approvals.EventConfigured, approvals.EventDigest,
	}
}

// IsZero reports whether the filter selects everything, so that an export can be verified.
func (f Filter) IsZero() bool { return f.Since.IsZero() && f.Until.IsZero() && f.periodOnly() }

func (f Filter) periodOnly() bool { return f == Filter{Since: f.Since, Until: f.Until} }

// period returns the part of the log that was written in the filter's period.
func (f Filter) period() (r approvals.LogRange) {
	r.After = approvals.PositionAt(f.Since).Prev()
	if !f.Until.IsZero() {
		if r.Before = approvals.PositionAt(f.Until); r.Before.IsZero() {
			r.Before = justAfter(r.Before) // zero would be no bound
		}
	}
	return r
}

// matches checks all but the period.
func (f Filter) matches(e approvals.Event) bool {
	return (f.Type == "" || e.Type == f.Type) &&
		(f.Agent == "" || strings.EqualFold(e.Agent, f.Agent)) &&
		(f.Session == "" || e.SessionID == f.Session || strings.EqualFold(e.Session, f.Session)) &&
		(f.Person == "" || slices.ContainsFunc(e.By, func(by string) bool { return strings.EqualFold(by, f.Person) })) &&
		(f.Text == "" || mentions(e, strings.ToLower(f.Text)))
}

func mentions(e approvals.Event, lower string) bool {
	texts := []string{e.Gist, e.Note, e.Session, e.Request}
	if a := e.Action; a != nil {
		texts = append(texts, a.Summary, a.Target, a.Data, a.Reason)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), lower) })
}

// sieve returns a quick test that rules most entries out before they are decoded.
// It looks for the words of the filter that JSON is sure to hold as they are.
func (f Filter) sieve() (mayMatch func(approvals.Entry) bool) {
	escaped := func(r rune) bool { return r < ' ' || r > '~' || strings.ContainsRune(`"\<>&`, r) }
	var words [][]byte
	for _, text := range []string{f.Text, f.Session, f.Person, f.Agent, string(f.Type)} {
		for word := range strings.FieldsFuncSeq(text, escaped) {
			words = append(words, []byte(strings.ToLower(word)))
		}
	}
	return func(e approvals.Entry) bool {
		if len(words) == 0 {
			return true
		}
		lower := bytes.ToLower(e.Data)
		return !slices.ContainsFunc(words, func(word []byte) bool { return !bytes.Contains(lower, word) })
	}
}
