package approvals

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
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

// Store returns the store, for parts that keep records of their own in the channel.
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

// recordSettings puts the channel's settings on record if they have changed.
func (c *Channel) recordSettings(ctx context.Context) error {
	all := c.service.Settings()
	agents := map[string]string{}
	var names []string
	for name, agent := range all.Agents {
		if slices.Contains(agent.Channels, c.name) {
			agents[name], names = agent.TokenSHA256, append(names, name)
		}
	}
	slices.Sort(names)

	_, err := c.update(ctx, focus{}, func(s *state) error {
		set := s.settings
		hash := fingerprint(string(encode(set)), set.Location.String(), string(encode(all.People)), string(encode(agents)))
		if hash == s.channel.Config {
			return nil
		}
		if s.channel.Config = hash; s.channel.ModeOver != set.Mode {
			s.channel.Mode, s.channel.ModeOver = "", "" // the newer word stands
		}
		s.announce(Event{Type: EventConfigured, Mode: set.Mode, Note: fmt.Sprintf(
			"approvers: %s; viewers: %s; agents: %s; quorum: %s; timeout: %s; rules: %d; settings hash: %.12s",
			strings.Join(set.Approvers, ", "), strings.Join(set.Viewers, ", "), strings.Join(names, ", "),
			strings.TrimPrefix(fmt.Sprint(set.Quorum), "map"), Brief(set.Timeout), len(set.Rules), hash)})
		return nil
	})
	return err
}
