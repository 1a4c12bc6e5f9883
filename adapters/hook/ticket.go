package hook

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A ticket links the events of one call, each of which is a new process, to its
// request. It is a file, and whoever removes the file has the ticket: that is
// what lets an approval be used once, where calls have no IDs to tell them apart.
type ticket struct {
	Request string   `json:"request"`
	Action  string   `json:"action"` // the proposal's fingerprint
	Files   []string `json:"files,omitempty"`
}

// The states of a ticket.
const (
	parked  = "parked"  // its call has not run, and the next one like it may take it over
	running = "running" // its call was let through, and has no result yet
)

// A ticketBook is the directory of one run's tickets. Their names are
// STATE.IDENTITY.CALL.REQUEST, where CALL stands for the agent's ID of the call.
type ticketBook string

func (b ticketBook) put(state string, c *call, t ticket) error {
	path := filepath.Join(string(b), strings.Join([]string{state, c.identity(), digest(c.CallID), t.Request}, "."))
	if os.WriteFile(path, encode(t, ""), 0o600) == nil {
		return nil
	}
	b.clearOthers()
	if err := os.MkdirAll(string(b), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, encode(t, ""), 0o600)
}

// clearOthers removes what runs that never said goodbye have left behind.
func (b ticketBook) clearOthers() {
	shelf := filepath.Dir(string(b))
	books, _ := os.ReadDir(shelf)
	for _, book := range books {
		if info, err := book.Info(); err == nil && time.Since(info.ModTime()) > 7*approvals.SessionLife {
			_ = os.RemoveAll(filepath.Join(shelf, book.Name()))
		}
	}
}

// find returns the paths of a call's tickets, newest first. With no call, it returns all in that state.
func (b ticketBook) find(state string, c *call) (paths []string) {
	entries, _ := os.ReadDir(string(b))
	field, want := 0, state
	switch {
	case c == nil || len(entries) == 0:
	case c.CallID != "" && state == running:
		field, want = 2, digest(c.CallID)
	default:
		field, want = 1, c.identity()
	}
	for _, entry := range entries {
		if fields := strings.Split(entry.Name(), "."); len(fields) == 4 && fields[0] == state && fields[field] == want {
			paths = append(paths, filepath.Join(string(b), entry.Name()))
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(filepath.Ext(b), filepath.Ext(a)) })
	return paths
}

// peek returns a call's newest ticket, and leaves it there.
func (b ticketBook) peek(state string, c *call) (ticket, bool) {
	for _, path := range b.find(state, c) {
		if t, _, ok := readTicket(path); ok {
			return t, true
		}
	}
	return ticket{}, false
}

// changing returns the newest ticket of a running call that changes a file.
func (b ticketBook) changing(file string) (ticket, bool) {
	for _, path := range b.find(running, nil) {
		if t, _, ok := readTicket(path); ok && slices.Contains(t.Files, file) {
			return t, true
		}
	}
	return ticket{}, false
}

// take removes and returns a call's newest ticket, with its age.
func (b ticketBook) take(state string, c *call) (ticket, time.Duration, bool) {
	for _, path := range b.find(state, c) {
		if t, age, ok := readTicket(path); ok && os.Remove(path) == nil {
			return t, age, true
		}
	}
	return ticket{}, 0, false
}

func readTicket(path string) (t ticket, age time.Duration, ok bool) {
	info, err := os.Stat(path)
	if err != nil {
		return t, 0, false
	}
	data, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(data, &t) == nil
	return t, time.Since(info.ModTime()), ok
}
