// Package server wires nod's parts together, and runs them.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"sync"

	"github.com/nod-approvals/nod/adapters/metrics"
	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/admin"
	"github.com/nod-approvals/nod/cmd/nod/chats"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// Options is what a server needs beside its configuration.
type Options struct {
	Load    func() (*config.Config, error) // called at the start, and for each reload
	Reload  <-chan os.Signal
	DataDir string
	Version string
	Program string    // how a shell starts nod, for the line to try
	Out     io.Writer // for the address and the sign-in link
	Log     *slog.Logger
}

type server struct {
	Options
	started *config.Config // gives what only a restart changes
	current *config.Config
	place   storage.Place
	address string // the one really listened on

	// These are made anew after a restore.
	store   *storage.Store
	service *approvals.Service
	bot     *bot.Bot
	metrics *metrics.Metrics
}

// Run serves until ctx ends.
func Run(ctx context.Context, opts Options) error {
	defer tuneCollector()()
	s := &server{Options: opts}
	cfg, err := s.load()
	if err != nil {
		return err
	}
	s.started, s.current, s.address = cfg, cfg, cfg.Listen
	s.place = storage.Place{RedisURL: cfg.Env.RedisURL, DataDir: s.DataDir}
	for {
		pause, err := s.serve(ctx)
		if errors.Is(err, context.Canceled) { // a signal cut the start short
			return nil
		}
		if pause == nil {
			return err
		}
		s.Log.Info("standing aside for a restore")
		close(pause.Done)
		select {
		case <-pause.Resume:
		case <-ctx.Done():
			return nil
		}
	}
}

// serve holds the store until ctx ends, something fails, or a restore asks for a pause.
func (s *server) serve(ctx context.Context) (_ *admin.Pause, err error) {
	if s.store, err = s.place.Open(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err := s.store.Close(); err != nil {
			s.Log.Error("could not close the store", "error", err)
		}
	}()
	listener, err := net.Listen("tcp", s.address)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen, or listen in the configuration", err)
	}
	defer listener.Close()
	s.address = listener.Addr().String()

	failed := make(chan error, 2)
	stopWork, err := s.startWork(ctx, failed)
	if err != nil {
		return nil, err
	}
	defer stopWork()

	pauses := make(chan admin.Pause)
	stopAdmin, err := admin.Serve(ctx, s.place, s.store, pauses)
	if err != nil && s.place.Embedded() { // Redis can be reached without it
		s.Log.Warn("nod backup will work only while this server is stopped", "error", err)
	}
	defer stopAdmin()

	web := s.httpServer()
	go func() { failed <- web.Serve(listener) }()
	defer shutDown(web)
	if err := s.greet(ctx); err != nil {
		return nil, err
	}
	for {
		select {
		case <-s.Reload:
			s.reload(ctx)
		case pause := <-pauses:
			return &pause, nil
		case err := <-failed:
			return nil, err
		case <-ctx.Done():
			s.Log.Info("shutting down")
			return nil, nil
		}
	}
}

// startWork starts all that runs in the background. stop returns once each part
// has saved its work and given up its leases, so the store must outlive it.
func (s *server) startWork(ctx context.Context, failed chan<- error) (stop func(), err error) {
	seat, err := s.store.Sit(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", s.place, err)
	}
	s.service = approvals.New(s.store, s.current.Settings, s.Log)
	s.bot = bot.New(s.service, s.url(), chats.InUse(s.started, s.Log)...)
	s.metrics = metrics.New(s.service, s.bot, s.Version)

	// The work outlives ctx, since calls that are being answered still need it.
	workCtx, endWork := context.WithCancel(context.WithoutCancel(ctx))
	seatCtx, leave := context.WithCancel(context.WithoutCancel(ctx))
	var work, seated sync.WaitGroup
	seated.Go(func() { failed <- seat.Keep(seatCtx) })
	work.Go(func() { s.service.Run(workCtx) })
	work.Go(func() { s.bot.Run(workCtx) })
	work.Go(func() { s.metrics.Run(workCtx) })
	work.Go(func() { audit.Run(workCtx, s.service, s.bot.Related) })
	if s.store.Redis != nil {
		work.Go(func() { queue.Run(workCtx, s.service, s.store.Redis.Client()) })
	}
	return func() {
		endWork()
		work.Wait()
		leave()
		seated.Wait()
	}, nil
}

// url returns the base of links to the console.
func (s *server) url() string { return cmp.Or(s.started.URL, config.LocalURL(s.address)) }
