package server

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/nod-approvals/nod/adapters/httpapi"
	"github.com/nod-approvals/nod/adapters/web"
	"github.com/nod-approvals/nod/bot"
)

const (
	grace      = 2 * time.Second // for answers that are still being written at a shutdown
	slowClient = time.Minute     // to send a body, or take one write of an answer
)

// httpServer has no timeout for a whole call, which would cut waits, event streams and exports.
func (s *server) httpServer() *http.Server {
	mux := http.NewServeMux()
	api := httpapi.New(s.service, httpapi.Options{Version: s.Version, Log: s.Log}) // which bounds its own clients
	for _, path := range []string{"/v1/", "/openapi.json", "/healthz", "/readyz"} {
		mux.Handle(path, api)
	}
	mux.Handle("GET /metrics", bounded(s.metrics, slowClient))
	closing, closeStreams := context.WithCancel(context.Background())
	console := web.New(s.service, web.Options{URL: s.url(), Log: s.Log, Health: s.health})
	mux.Handle("/", until(closing, bounded(console, slowClient)))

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

func (s *server) health(ctx context.Context) []bot.Checkup {
	store := bot.Checkup{What: "Redis", Err: s.service.Ready(ctx)}
	if s.place.Embedded() {
		store.What = "embedded store"
	}
	return append([]bot.Checkup{store}, s.bot.Health()...)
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

// bounded drops a client that is too slow to send its body, or stops reading.
func bounded(next http.Handler, patience time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(patience))
		}
		next.ServeHTTP(impatientWriter{w, patience}, r)
	})
}

type impatientWriter struct {
	http.ResponseWriter
	patience time.Duration
}

func (w impatientWriter) Write(data []byte) (int, error) {
	_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(w.patience))
	return w.ResponseWriter.Write(data)
}

func (w impatientWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

func shutDown(server *http.Server) {
	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close()
	}
}
