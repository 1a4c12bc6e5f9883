// Package metrics tells Prometheus how nod stands. Its labels are names from
// the configuration, never an agent's text.
//
// It writes the text format itself: the client library's start-up would be paid
// by every hook call, since they all start the one binary.
package metrics

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

// Chats is what the metrics need of a bot.
type Chats interface {
	Health() []bot.Checkup
	Backlogs() []bot.Backlog
}

// Metrics is the handler of /metrics. It counts outcomes only while Run runs.
type Metrics struct {
	service *approvals.Service
	chats   Chats
	version string
	started time.Time

	mu      sync.Mutex
	tallies map[string]*tally // by channel
}

// A tally counts a channel's outcomes, whichever replica settled them.
type tally struct {
	place    approvals.Position
	outcomes map[approvals.Status]int
}

// New returns the metrics of a service and its chats.
func New(service *approvals.Service, chats Chats, version string) *Metrics {
	return &Metrics{service: service, chats: chats, version: version, started: time.Now(), tallies: map[string]*tally{}}
}

// Run follows the channels' logs until ctx ends.
func (m *Metrics) Run(ctx context.Context) {
	m.service.EachChannel(ctx, func(ctx context.Context, c *approvals.Channel) {
		c.Persist(ctx, "count outcomes", func(ctx context.Context) error { return m.count(ctx, c) })
	})
}

func (m *Metrics) count(ctx context.Context, c *approvals.Channel) error {
	m.mu.Lock()
	t := m.tallies[c.Name()]
	if t == nil {
		t = &tally{approvals.PositionAt(m.started).Prev(), map[approvals.Status]int{}}
		m.tallies[c.Name()] = t
	}
	m.mu.Unlock()

	for {
		events, err := c.Await(ctx, t.place)
		if err != nil {
			return err
		}
		m.mu.Lock()
		for _, e := range events {
			if outcome, ok := e.Outcome(); ok {
				t.outcomes[outcome]++
			}
			t.place = e.Position
		}
		m.mu.Unlock()
	}
}

// storePatience keeps a scrape within Prometheus's ten seconds when the store hangs.
const storePatience = 3 * time.Second

func (m *Metrics) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), storePatience)
	defer cancel()
	var p page
	m.addStore(ctx, &p)
	m.addOutcomes(&p)
	m.addChats(&p)
	m.addProcess(&p)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = w.Write(p.bytes()) // it fails only if the scraper has gone
}
