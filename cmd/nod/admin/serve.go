package admin

import (
	"context"
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/nod-approvals/nod/cmd/nod/backup"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// failureTrailer says why a backup that had begun was not finished.
const failureTrailer = "Failure"

// A Pause asks a server to let go of its store, for a restore.
type Pause struct {
	Done   chan<- struct{} // the server closes it once it has
	Resume <-chan struct{} // closed when the restore ends, in whatever way
}

// Serve answers on the socket until stop is called. A pause that has been
// received outlives that, so the server can stop everything else first.
func Serve(ctx context.Context, place storage.Place, store *storage.Store, pauses chan<- Pause) (stop func(), err error) {
	listener, err := listen(ctx, place)
	if errors.Is(err, errTaken) {
		return func() {}, nil
	}
	if err != nil {
		return func() {}, err
	}
	stopped := make(chan struct{})
	mux := http.NewServeMux()
	mux.HandleFunc("POST /backup", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Trailer", failureTrailer)
		if err := backup.Write(r.Context(), w, store); err != nil {
			w.Header().Set(failureTrailer, err.Error())
		}
	})
	mux.HandleFunc("POST /pause", func(w http.ResponseWriter, r *http.Request) {
		// A server in real use is never interrupted for a restore that would be refused.
		if err := backup.CheckUnused(r.Context(), store); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		done := make(chan struct{})
		select {
		case pauses <- Pause{Done: done, Resume: r.Context().Done()}:
			<-done
			_ = http.NewResponseController(w).Flush() // if the caller has gone, its context says so
			<-r.Context().Done()
		case <-stopped:
			http.Error(w, "the server is shutting down: try again", http.StatusServiceUnavailable)
		}
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	server.SetKeepAlivesEnabled(false)
	go func() { _ = server.Serve(listener) }() // until the listener is closed
	return func() {
		close(stopped)
		_ = os.Remove(socketPath(place))
		_ = listener.Close()
	}, nil
}
