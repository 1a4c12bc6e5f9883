//go:build unix

package faults

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
)

// A room is the channel in one chat, as somebody sees it who misses nothing.
type room struct {
	chattest.StandIn

	mu      sync.Mutex
	parts   map[string]*sighting
	changed time.Time
}

// A sighting is what a room has shown of one part: a card, a panel or a notice.
type sighting struct {
	posted   chan struct{}
	message  chattest.Message   // the first that showed it
	outcomes []approvals.Status // each that it has ever shown
}

func watchRoom(chat chattest.StandIn) *room {
	r := &room{StandIn: chat, parts: map[string]*sighting{}}
	chat.Watch(func(m chattest.Message) {
		if m.Private != "" {
			return
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		cards := cardsIn(m)
		if len(cards) > 0 {
			r.changed = time.Now()
		}
		for _, part := range m.Parts {
			s := r.sighting(part)
			if s.message.ID == "" {
				s.message = m
				close(s.posted)
			}
			if status, ok := cards[part]; ok && status != approvals.Pending && !slices.Contains(s.outcomes, status) {
				s.outcomes = append(s.outcomes, status)
			}
		}
	})
	return r
}

// sighting needs r.mu.
func (r *room) sighting(part string) *sighting {
	if r.parts[part] == nil {
		r.parts[part] = &sighting{posted: make(chan struct{})}
	}
	return r.parts[part]
}

// await returns the message that first showed a part, unless ctx ends before there is one.
func (r *room) await(ctx context.Context, part string) (chattest.Message, bool) {
	r.mu.Lock()
	s := r.sighting(part)
	r.mu.Unlock()
	select {
	case <-s.posted:
		return s.message, true
	case <-ctx.Done():
		return chattest.Message{}, false
	}
}

// quietFor returns how long no card has been posted or changed.
func (r *room) quietFor() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	return time.Since(r.changed)
}

// shown returns what each card says now, once for each message that has it.
func (r *room) shown() map[string][]approvals.Status {
	shown := map[string][]approvals.Status{}
	for _, m := range r.Messages(r.Room(1)) {
		for id, status := range cardsIn(m) {
			shown[id] = append(shown[id], status)
		}
	}
	return shown
}

// Each card either says when it expires, or leads with its outcome.
var statusPattern = regexp.MustCompile(`Expires|(?:✅|🚫|⌛|🛑|↩️) \W*(\w+)`)

// cardsIn reads the status of each card in a message, by its request's ID.
func cardsIn(m chattest.Message) map[string]approvals.Status {
	if len(m.Parts) == 0 || strings.Contains(m.Parts[0], "-") {
		return nil
	}
	cards := map[string]approvals.Status{}
	words := statusPattern.FindAllStringSubmatch(m.Text, -1)
	for i, id := range m.Parts {
		_, offered := button(m, id, "Cancel")
		switch {
		case len(words) != len(m.Parts):
			cards[id] = approvals.Status("unreadable: " + m.Text)
		case offered != (words[i][1] == ""):
			cards[id] = approvals.Status("the wrong buttons: " + m.Text)
		case offered:
			cards[id] = approvals.Pending
		default:
			cards[id] = approvals.Status(strings.ToLower(words[i][1]))
		}
	}
	return cards
}

func button(m chattest.Message, part, label string) (chattest.Button, bool) {
	for _, b := range m.Buttons {
		if b.Part == part && b.Label == label {
			return b, true
		}
	}
	return chattest.Button{}, false
}
