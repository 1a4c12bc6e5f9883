package metrics

import (
	"context"
	"runtime"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// addStore leaves out what it cannot read, since a zero would say that nothing waits.
func (m *Metrics) addStore(ctx context.Context, p *page) {
	up := p.gauge("nod_store_up", "Whether the store answers.")
	pending := p.gauge("nod_pending_requests", "Requests that wait for a decision.", "channel")
	oldest := p.gauge("nod_oldest_pending_seconds", "Age of the oldest pending request.", "channel")
	sessions := p.gauge("nod_live_sessions", "Sessions that have not ended.", "channel")
	stopped := p.gauge("nod_channel_stopped", "Whether the whole channel is stopped.", "channel")
	for _, c := range m.service.Channels() {
		overview, err := c.Overview(ctx)
		if err != nil {
			up.set(0)
			return
		}
		var age time.Duration
		if !overview.Oldest.IsZero() {
			age = max(time.Since(overview.Oldest), 0)
		}
		pending.set(float64(overview.Pending), c.Name())
		oldest.set(age.Seconds(), c.Name())
		sessions.set(float64(overview.Sessions), c.Name())
		stopped.set(oneIf(overview.Stop.On), c.Name())
	}
	up.set(1)
}

func (m *Metrics) addOutcomes(p *page) {
	total := p.counter("nod_outcomes_total", "Requests settled, on any replica, since this one started.", "channel", "outcome")
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, c := range m.service.Channels() {
		var counts map[approvals.Status]int
		if t := m.tallies[c.Name()]; t != nil {
			counts = t.outcomes
		}
		for _, outcome := range []approvals.Status{approvals.Approved, approvals.Cancelled, approvals.Expired, approvals.Stopped, approvals.Withdrawn} {
			total.set(float64(counts[outcome]), c.Name(), string(outcome))
		}
	}
}

func (m *Metrics) addChats(p *page) {
	connected := p.gauge("nod_chat_connected", "Whether taps can reach this replica.", "chat")
	for _, health := range m.chats.Health() {
		connected.set(oneIf(health.Err == nil), health.What)
	}
	cards := p.gauge("nod_undelivered_cards", "Cards that this replica has yet to post.", "channel", "chat")
	lag := p.gauge("nod_delivery_lag_seconds", "How long the oldest undelivered card has waited.", "channel", "chat")
	for _, backlog := range m.chats.Backlogs() {
		cards.set(float64(backlog.Cards), backlog.Channel, backlog.Chat)
		lag.set(backlog.Lag.Seconds(), backlog.Channel, backlog.Chat)
	}
}

func (m *Metrics) addProcess(p *page) {
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	p.gauge("nod_memory_bytes", "Memory that the Go runtime holds.").set(float64(memory.Sys - memory.HeapReleased))
	p.gauge("nod_build_info", "The version of nod.", "version").set(1, m.version)
	p.gauge("go_goroutines", "Goroutines that exist.").set(float64(runtime.NumGoroutine()))
	p.gauge("process_start_time_seconds", "When the server started, in Unix time.").set(float64(m.started.Unix()))
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
