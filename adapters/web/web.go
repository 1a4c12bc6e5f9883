// Package web is the console: the pages on which people watch agents and decide.
//
// A browser first gets the door, whose script fetches the page with the person's
// key. Every page is whole HTML, and every button is a form that the script posts.
// When the event stream says that something changed, it fetches the page again
// and swaps the parts that are marked data-live.
//
// Browsers attach no credential by themselves, so other sites have none to ride on.
package web

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

// Options holds what the console needs beside the engine.
type Options struct {
	URL    string                              // where people reach the console
	Log    *slog.Logger                        // default slog.Default
	Health func(context.Context) []bot.Checkup // the state of the store and each chat; may be nil
}

type console struct {
	service *approvals.Service
	Options
}

// New returns the console, to be mounted at /. Its event streams end with their
// requests' contexts, so a server must cancel those when it shuts down.
func New(service *approvals.Service, opts Options) http.Handler {
	opts.Log = cmp.Or(opts.Log, slog.Default())
	c := &console{service: service, Options: opts}

	mux := http.NewServeMux()
	for pattern, handler := range c.routes() {
		mux.Handle(pattern, handler)
	}
	return harden(mux)
}

func (c *console) routes() map[string]http.Handler {
	return map[string]http.Handler{
		"/":                            c.open(notFound),
		"GET /static/{version}/{file}": c.open(serveStatic),
		"GET /signin":                  c.open(door),
		"POST /signin":                 c.open(signIn),

		"GET /{$}":                 c.signedIn(inboxPage),
		"GET /events":              c.signedIn(streamEvents),
		"GET /channels":            c.signedIn(channelsPage),
		"GET /status":              c.signedIn(statusPage),
		"GET /account":             c.signedIn(accountPage),
		"POST /terminal":           c.signedIn(terminalToken),
		"POST /signout":            c.signedIn(signOut),
		"POST /signout/everywhere": c.signedIn(signOutEverywhere),

		"GET /c/{channel}/requests/{id}": c.viewing(requestPage),
		"GET /c/{channel}/sessions":      c.viewing(sessionsPage),
		"GET /c/{channel}/sessions/{id}": c.viewing(sessionPage),
		"GET /c/{channel}/rules":         c.viewing(rulesPage),
		"GET /c/{channel}/history":       c.viewing(historyPage),
		"GET /c/{channel}/export":        c.viewing(export),

		"POST /c/{channel}/test":                   c.acting(sendTest),
		"POST /c/{channel}/stop":                   c.acting(stopChannel),
		"POST /c/{channel}/resume":                 c.acting(resumeChannel),
		"POST /c/{channel}/mode":                   c.acting(setChannelMode),
		"POST /c/{channel}/requests/{id}/decision": c.acting(decide),
		"POST /c/{channel}/sessions/{id}/stop":     c.acting(stopSession),
		"POST /c/{channel}/sessions/{id}/resume":   c.acting(resumeSession),
		"POST /c/{channel}/sessions/{id}/mode":     c.acting(setSessionMode),
		"POST /c/{channel}/sessions/{id}/undo":     c.acting(undo),
		"POST /c/{channel}/rules/{id}/revoke":      c.acting(revoke),
	}
}

func harden(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "+
			"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
		h.Set("X-Frame-Options", "DENY")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func notFound(*visit) error { return approvals.Errorf(approvals.NotFound, "there is no such page") }
