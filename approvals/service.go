package approvals

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
)

// A Service is the engine of one nod process.
type Service struct {
	store Store
	log   *slog.Logger
	id    string // tells this process's leases from other replicas'
	chats Chats

	reloading sync.Mutex
	current   atomic.Pointer[generation]
}

// A generation is one version of the settings, and the channels that it names.
type generation struct {
	settings *Settings
	channels map[string]*Channel
	tokens   map[string]Actor  // by hash
	accounts map[string]string // people's names by "CHAT:USER"
	replaced chan struct{}
}

// Chats is what the engine needs to know from the chats.
type Chats interface {
	// InGroup reports whether a chat's user is in one of its groups or roles.
	InGroup(ctx context.Context, chat, room, user, group string) (bool, error)
	// Undelivered says, by ID, why those of the requests that lack a card have none.
	Undelivered(ctx context.Context, c *Channel, requests []string) (map[string]string, error)
}

// New returns a service. Waits are only woken while Run runs.
func New(store Store, settings *Settings, log *slog.Logger) *Service {
	s := &Service{store: store, log: log, id: NewID()}
	s.Reload(settings)
	return s
}

// SetChats connects the engine to the chats. Call it before anything else.
func (s *Service) SetChats(chats Chats) { s.chats = chats }

// Reload replaces the settings. Requests, sessions and waits are not disturbed.
func (s *Service) Reload(settings *Settings) {
	s.reloading.Lock()
	defer s.reloading.Unlock()

	old := s.current.Load()
	next := &generation{
		settings: settings,
		channels: map[string]*Channel{},
		tokens:   map[string]Actor{},
		accounts: map[string]string{},
		replaced: make(chan struct{}),
	}
	for name, agent := range settings.Agents {
		next.tokens[agent.TokenSHA256] = AgentActor(name)
	}
	for name, person := range settings.People {
		next.tokens[person.TokenSHA256] = Actor{Name: name}
		for chat, user := range person.Accounts {
			next.accounts[chat+":"+user] = name
		}
	}
	for name, channelSettings := range settings.Channels {
		channel := newChannel(s, name)
		if old != nil && old.channels[name] != nil {
			channel = old.channels[name]
		}
		channel.settings.Store(channelSettings)
		next.channels[name] = channel
	}
	s.current.Store(next)
	if old != nil {
		close(old.replaced)
	}
}

// Settings returns the current settings, which the caller must not change.
func (s *Service) Settings() *Settings { return s.current.Load().settings }

// Channel returns a channel by name.
func (s *Service) Channel(name string) (*Channel, error) {
	if channel := s.current.Load().channels[name]; channel != nil {
		return channel, nil
	}
	return nil, Errorf(NotFound, "there is no channel %q", Line(name, 80))
}

// Channels returns all channels, by name.
func (s *Service) Channels() []*Channel {
	channels := s.current.Load().channels
	var sorted []*Channel
	for _, name := range slices.Sorted(maps.Keys(channels)) {
		sorted = append(sorted, channels[name])
	}
	return sorted
}

// Ready returns nil if the store answers.
func (s *Service) Ready(ctx context.Context) error {
	_, err := s.store.Get(ctx, OwnChannel)
	return err
}

// Run wakes waiters and keeps deadlines until ctx ends.
func (s *Service) Run(ctx context.Context) {
	s.EachChannel(ctx, func(ctx context.Context, c *Channel) {
		var wg sync.WaitGroup
		wg.Go(func() { c.Persist(ctx, "follow the log", c.follow) })
		wg.Go(func() { c.Persist(ctx, "keep deadlines", c.keepTime) })
		wg.Go(func() { c.Persist(ctx, "record the settings", c.recordSettings) })
		wg.Wait()
	})
}

// EachChannel runs work for every channel, side by side, until ctx ends.
// After a Reload it ends them all and starts them anew.
func (s *Service) EachChannel(ctx context.Context, work func(context.Context, *Channel)) {
	for ctx.Err() == nil {
		current := s.current.Load()
		workCtx, cancel := context.WithCancel(ctx)
		var wg sync.WaitGroup
		for _, channel := range current.channels {
			wg.Go(func() { work(workCtx, channel) })
		}
		select {
		case <-ctx.Done():
		case <-current.replaced:
		}
		cancel()
		wg.Wait()
	}
}
