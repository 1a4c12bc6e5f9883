package client

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/nod-approvals/nod/approvals"
)

// restartGrace is how long a call that has no deadline of its own waits for the server to return.
const restartGrace = 10 * time.Second

// persistence says how hard a call that is safe to repeat is tried.
type persistence struct {
	until   time.Time   // zero for as long as the context lives
	known   bool        // the server was there, so it is expected back
	onRetry func(error) // may be nil
}

// briefly is the persistence that rides out a restart.
func (c *Client) briefly() persistence {
	return persistence{until: time.Now().Add(restartGrace), known: c.reached.Load()}
}

// persist repeats an attempt for as long as the server is unavailable.
func persist[T any](ctx context.Context, p persistence, attempt func() (T, error)) (T, error) {
	pauses := backoff.ExponentialBackOff{
		InitialInterval: 25 * time.Millisecond, MaxInterval: time.Second, Multiplier: 1.5, RandomizationFactor: 0.5,
	}
	for {
		answer, err := attempt()
		if approvals.CodeOf(err) != approvals.Unavailable || ctx.Err() != nil ||
			!p.known && neverArrived(err) || !p.until.IsZero() && time.Now().After(p.until) {
			return answer, err
		}
		p.known = true
		if p.onRetry != nil {
			p.onRetry(err)
		}
		select {
		case <-time.After(pauses.NextBackOff()):
		case <-ctx.Done():
			return answer, errors.Join(err, ctx.Err())
		}
	}
}

// neverArrived reports whether a call failed before any server could have seen it.
func neverArrived(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return ok && (failure.Op == "dial" || failure.Op == "proxyconnect") || untrusted || errors.Is(err, http.ErrSchemeMismatch)
}

// deliver posts what is safe to repeat, and rides out a restart.
func deliver[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	return persist(ctx, c.briefly(), func() (T, error) { return post[T](ctx, c, path, body) })
}
