package audit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A Verification is what Verify found. The log is intact if it has no Fault.
type Verification struct {
	Events   int    `json:"events"`         // that were verified
	Unsealed int    `json:"unsealed"`       // too new to be covered by the chain
	Start    Link   `json:"start,omitzero"` // the checkpoint, if earlier events were pruned
	Head     Link   `json:"head"`           // the last event verified
	Anchored bool   `json:"anchored"`       // the head that was given is part of the chain
	Fault    *Fault `json:"fault,omitempty"`
}

// String words the report for a person.
func (r Verification) String() string {
	if r.Fault != nil {
		return fmt.Sprintf("Verification failed: %v.\nEvents verified: %d", r.Fault, r.Events)
	}
	text := fmt.Sprintf("The log is intact.\nEvents verified: %d\nNot yet sealed: %d\nHead: %s", r.Events, r.Unsealed, r.Head)
	if !r.Start.Position.IsZero() {
		text += "\nPruned up to: " + r.Start.Position.Time().Format(time.RFC3339)
	}
	if r.Anchored {
		return text + "\nThe head that you gave is part of it."
	}
	return text + "\nTo rule out that the whole chain was rewritten, check against a head from a digest."
}

// A Problem is a kind of Fault.
type Problem string

// The problems.
const (
	Changed      Problem = "changed"
	Removed      Problem = "removed" // or moved
	Inserted     Problem = "inserted"
	CutOff       Problem = "cut_off"       // the start or the end is missing
	SealsDamaged Problem = "seals_damaged" // removed or altered
	Rewritten    Problem = "rewritten"     // the chain holds, but is not the one that the digest published
)

// A Fault is the first thing that is wrong with a log.
type Fault struct {
	Problem  Problem            `json:"problem"`
	Position approvals.Position `json:"position,omitzero"` // of the event, if that is known
	Line     int                `json:"line,omitempty"`    // in an export
	Message  string             `json:"message"`
}

func (f *Fault) Error() string {
	if f.Line > 0 {
		return fmt.Sprintf("line %d: %s", f.Line, f.Message)
	}
	return f.Message
}

func faultAt(problem Problem, at approvals.Position, format string, args ...any) error {
	return &Fault{Problem: problem, Position: at, Message: fmt.Sprintf(format, args...)}
}

// Verify checks a channel's log in the store, in constant memory, and writes
// nothing. head is one that a digest published, or empty. Tampering is told in
// the report: an error means that the check could not be made.
func Verify(ctx context.Context, c *approvals.Channel, head string) (Verification, error) {
	anchor, err := parseAnchor(head)
	if err != nil {
		return Verification{}, err
	}
	for {
		v := &verifier{}
		ch, err := loadChain(ctx, c)
		if err != nil {
			return v.report(err)
		}
		w, err := startWalk(ctx, c, ch)
		if err != nil {
			return Verification{}, err
		}
		v = newVerifier(ch.Start, w.next.position, anchor)
		report, err := v.report(v.checkStore(ctx, w))
		if err != nil || report.Fault == nil {
			return report, err
		}
		if again, err := w.overtaken(ctx, v.link.Position); !again {
			return report, err
		}
	}
}

func parseAnchor(head string) (*Link, error) {
	if head == "" {
		return nil, nil
	}
	anchor, err := parseLink(head)
	return &anchor, err
}

// A verifier follows a chain, whether that comes from a store or an export.
type verifier struct {
	start, link Link
	expected    approvals.Position // of the next event; zero after the last
	events      int
	unsealed    int

	anchor   *Link // a head from a digest, if one was given
	anchored bool
}

func newVerifier(start Link, first approvals.Position, anchor *Link) *verifier {
	return &verifier{start: start, link: start, expected: first, anchor: anchor, anchored: anchor != nil && *anchor == start}
}

func (v *verifier) add(e sealedEntry) error {
	link := v.link.then(e.Entry)
	switch order := e.Position.Compare(v.expected); {
	case v.expected.IsZero() || order < 0:
		return faultAt(Inserted, e.Position, "event %s was inserted", e.Position)
	case order > 0:
		return faultAt(Removed, v.expected, "event %s was removed or moved", v.expected)
	case link.seal() != e.seal:
		return faultAt(Changed, e.Position, "event %s was changed", e.Position)
	}
	v.link, v.expected = link, e.next
	v.events++
	v.anchored = v.anchored || v.anchor != nil && *v.anchor == link
	return nil
}

// end checks that the events led to the head that their chain claims.
func (v *verifier) end(head Link) error {
	switch {
	case !v.expected.IsZero():
		return faultAt(CutOff, v.expected, "the end was cut off: event %s and any after it were removed", v.expected)
	case v.link != head:
		return faultAt(SealsDamaged, v.link.Position, "the chain ends at event %s, which does not match its head", v.link.Position)
	}
	return nil
}

func (v *verifier) checkAnchor() error {
	if v.anchor == nil || v.anchored {
		return nil
	}
	switch at := v.anchor.Position; {
	case at.Compare(v.link.Position) > 0:
		return faultAt(CutOff, at, "the chain ends before event %s, which is the head that you gave: later events or their seals are missing", at)
	case at.Compare(v.start.Position) < 0:
		return faultAt(CutOff, at, "the log starts after event %s, which is the head that you gave; if retention pruned that, use a later digest", at)
	default:
		return faultAt(Rewritten, at, "the chain does not match the head that you gave: event %s or one before it was altered, and all were sealed again", at)
	}
}

func (v *verifier) checkStore(ctx context.Context, w *walk) error {
	err := v.checkSealed(ctx, w)
	if fault, ok := errors.AsType[*Fault](err); w.lost && (err == nil || ok && fault.Problem != Changed) {
		at := v.link.Position
		if ok {
			at = fault.Position
		}
		return faultAt(SealsDamaged, at, "seals were removed at event %s", at)
	}
	if err != nil {
		return err
	}
	if err := w.chain.checkEnd(); err != nil {
		return err
	}
	if err := v.checkAnchor(); err != nil {
		return err
	}
	return v.countUnsealed(ctx, w.channel)
}

func (v *verifier) checkSealed(ctx context.Context, w *walk) error {
	for e, err := range w.entries(ctx) {
		if err == nil {
			err = v.add(e)
		}
		if err != nil {
			return err
		}
	}
	return v.end(w.chain.Head)
}

// countUnsealed also notices when a digest has published a head that the chain no longer reaches.
func (v *verifier) countUnsealed(ctx context.Context, c *approvals.Channel) error {
	var published approvals.Position
	for entry, err := range scan(ctx, c, approvals.LogRange{After: v.link.Position}) {
		if err != nil {
			return err
		}
		v.unsealed++
		if !bytes.Contains(entry.Data, []byte(`"head":`)) {
			continue
		}
		if digest := decode(entry).Digest; digest != nil {
			if head, err := parseLink(digest.Head); err == nil {
				published = head.Position
			}
		}
	}
	now, err := loadChain(ctx, c) // it may have grown meanwhile
	if err == nil && published.Compare(now.Head.Position) > 0 {
		return faultAt(SealsDamaged, published, "a digest says that the log was sealed up to event %s, but those seals were removed", published)
	}
	return err
}

// report tells a fault from a failure to check.
func (v *verifier) report(err error) (Verification, error) {
	fault, ok := errors.AsType[*Fault](err)
	if err != nil && !ok {
		return Verification{}, err
	}
	return Verification{Events: v.events, Unsealed: v.unsealed, Start: v.start, Head: v.link, Anchored: v.anchored, Fault: fault}, nil
}
