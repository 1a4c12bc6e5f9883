package approvals

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
)

// A Channel is a named destination for requests, and the unit of ordering and
// audit. Methods that take an Actor check what that actor may do. The others
// are for nod's own parts, which call Authorize before they show anything.
type Channel struct {
	name    string
	service *Service
	store   Store
	log     *slog.Logger

	settings atomic.Pointer[ChannelSettings]
	rules    atomic.Pointer[rulebook]
	memory   memory
	feed     feed
	alarm    alarm
	turns    sync.Map // a semaphore for each agent
}

func newChannel(s *Service, name string) *Channel {
	return &Channel{
		name: name, service: s, store: s.store, log: s.log.With("channel", name),
		feed:  feed{grown: make(chan struct{}), watchers: map[string]map[chan struct{}]bool{}},
		alarm: alarm{moved: make(chan struct{}, 1)},
	}
}

// Name returns the channel's name.
func (c *Channel) Name() string { return c.name }

// Settings returns the channel's current settings, which the caller must not change.
func (c *Channel) Settings() *ChannelSettings { return c.settings.Load() }

// Store returns the store that all channels share. [Channel.Records] is this one's part of it.
func (c *Channel) Store() Store { return c.store }

// Log returns a logger that names the channel.
func (c *Channel) Log() *slog.Logger { return c.log }

// takeTurn bounds how many of one agent's calls are at the store at once, so
// that a flood queues here, and not in front of other agents or a Stop.
func (c *Channel) takeTurn(ctx context.Context, by Actor) (release func(), err error) {
	const atOnce = 64
	if !by.Agent {
		return func() {}, nil
	}
	entry, ok := c.turns.Load(by.Name)
	if !ok {
		entry, _ = c.turns.LoadOrStore(by.Name, make(chan struct{}, atOnce))
	}
	turns := entry.(chan struct{})
	select {
	case turns <- struct{}{}:
		return func() { <-turns }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
