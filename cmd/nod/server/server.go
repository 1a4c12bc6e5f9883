// Package server wires nod's parts together, and runs them.
package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/adapters/web"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/bot"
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

// grace is how long a shutdown waits for answers that are still being written.
const grace = 2 * time.Second

type server struct {
	Options
	started *config.Config
	store   *storage.Store
	service *approvals.Service
	bot     *bot.Bot
	address string // the one really listened on
	url     string
}

// Run serves until ctx ends.
func Run(ctx context.Context, opts Options) error {
	s := &server{Options: opts}
	var err error
	if s.started, err = s.load(); err != nil {
		return err
	}
	if s.store, err = storage.Open(ctx, s.started.Env.RedisURL, s.DataDir); err != nil {
		return err
	}
	return errors.Join(s.serve(ctx), s.store.Close())
}

func (s *server) serve(ctx context.Context) error {
	listener, err := net.Listen("tcp", s.started.Listen)
	if err != nil {
		return fmt.Errorf("%w: choose another address with --listen, or listen in the configuration", err)
	}
	s.address, s.url = listener.Addr().String(), s.started.URL
	if s.url == "" {
		s.url = config.LocalURL(s.address)
	}
	s.service = approvals.New(s.store, s.started.Settings, s.Log)
	s.bot = bot.New(s.service, s.url, s.chats()...)

	ctx, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait() // each saves its work and gives up its leases, so the store must outlive them
	defer stop()
	workers.Go(func() { s.service.Run(ctx) })
	workers.Go(func() { s.bot.Run(ctx) })
	workers.Go(func() { audit.Run(ctx, s.service, audit.WithRelated(s.related)) })
	if s.store.Redis != nil {
		workers.Go(func() { queue.Run(ctx, s.service, s.store.Redis.Client()) })
	}

	web := s.httpServer()
	failed := make(chan error, 1)
	go func() { failed <- web.Serve(listener) }()
	defer shutDown(web)
	if err := s.greet(ctx); err != nil {
		return err
	}
	for {
		select {
		case <-s.Reload:
			s.reload(ctx)
		case err := <-failed:
			return err
		case <-ctx.Done():
			s.Log.Info("shutting down")
			return nil
		}
	}
}

func (s *server) related(id string) []string {
	var keys []string
	for _, channel := range s.service.Channels() {
		keys = append(keys, s.bot.Related(channel, id)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (s *server) httpServer() *http.Server {
	mux := http.NewServeMux()
	closing, closeStreams := context.WithCancel(context.Background())
	mux.Handle("/", until(closing, web.New(s.service, web.Options{URL: s.url, Log: s.Log, Health: s.health})))
	server := &http.Server{
		Handler:           mux,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ErrorLog:          slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
	}
	server.RegisterOnShutdown(closeStreams)
	return server
}

// until ends a handler's event streams with ctx. What changes something may finish.
func until(ctx context.Context, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			requestCtx, cancel := context.WithCancel(r.Context())
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			r = r.WithContext(requestCtx)
		}
		next.ServeHTTP(w, r)
	})
}

func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}

func (s *server) health(ctx context.Context) []bot.Checkup {
	return append([]bot.Checkup{{What: s.store.Name, Err: s.service.Ready(ctx)}}, s.bot.Health()...)
}
