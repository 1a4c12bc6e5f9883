// Package httpapi serves the engine over HTTP, and describes itself in an
// OpenAPI document. It translates, and decides nothing.
package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// Options holds what the API needs beside the engine.
type Options struct {
	Version string       // nod's own
	Log     *slog.Logger // nil for the default
}

type api struct {
	service *approvals.Service
	Options
	slowClient time.Duration // how long a client may take to send a body, or to take a write

	mux     http.ServeMux
	servers sync.Map // by *http.Server, a context that ends when it shuts down
}

// New returns the handler of /v1/, /openapi.json, /healthz and /readyz.
//
// It sets its own deadlines for bodies and answers, so its http.Server needs
// only ReadHeaderTimeout and IdleTimeout. Waiting calls are answered as they
// stand when that server's Shutdown is called or its BaseContext ends.
func New(service *approvals.Service, opts Options) http.Handler {
	opts.Log = cmp.Or(opts.Log, slog.Default())
	a := &api{service: service, Options: opts, slowClient: time.Minute}

	methods := map[string][]string{}
	for _, route := range routes() {
		a.handle(route.method+" "+route.path, func(c *call) error {
			if err := c.admit(&route); err != nil {
				return err
			}
			return route.serve(c)
		})
		methods[route.path] = append(methods[route.path], route.method)
	}
	for path, allowed := range methods {
		a.handle(path, func(c *call) error { return c.refuseMethod(strings.Join(allowed, ", ")) })
	}
	document := sync.OnceValues(func() ([]byte, error) { return json.Marshal(describe(routes(), opts.Version)) })
	a.handle("GET /openapi.json", func(c *call) error {
		encoded, err := document()
		if err != nil {
			return err
		}
		return c.answer(json.RawMessage(encoded))
	})
	a.handle("/", func(*call) error {
		return approvals.Errorf(approvals.NotFound, "there is no such call; /openapi.json lists them all")
	})
	return a
}

func routes() []route {
	return slices.Concat(serverRoutes(), requestRoutes(), sessionRoutes(), channelRoutes(), eventRoutes())
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.mux.ServeHTTP(w, r) }

func (a *api) handle(pattern string, serve func(*call) error) {
	a.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		c := &call{api: a, w: w, r: r, ctx: r.Context(), closing: a.closing(r)}
		if r.ContentLength != 0 { // also of a refused call, whose body the server drains
			c.readBy(time.Now().Add(a.slowClient))
		}
		if err := serve(c); err != nil {
			c.refuse(err)
		}
	})
}

// closing returns a context that ends when a request's server begins to shut down.
func (a *api) closing(r *http.Request) context.Context {
	server, ok := r.Context().Value(http.ServerContextKey).(*http.Server)
	if !ok {
		return context.Background()
	}
	known, ok := a.servers.Load(server)
	if !ok {
		ctx, cancel := context.WithCancel(context.Background())
		server.RegisterOnShutdown(cancel)
		known, _ = a.servers.LoadOrStore(server, ctx)
	}
	return known.(context.Context)
}
