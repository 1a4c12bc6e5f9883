package web

import (
	"context"
	"net/http"

	"github.com/nod-approvals/nod/approvals"
)

// This file has the guards, one of which stands before every handler.

// open serves anybody.
func (c *console) open(serve func(*visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v := &visit{console: c, w: w, r: r, ctx: r.Context()}
		if err := serve(v); err != nil {
			v.fail(err)
		}
	})
}

// signedIn serves people.
func (c *console) signedIn(serve func(*visit) error) http.Handler {
	return c.open(func(v *visit) error {
		if v.key() == "" && v.r.Method != http.MethodPost {
			return door(v)
		}
		if err := v.authenticate(); err != nil {
			return err
		}
		return serve(v)
	})
}

// viewing serves people who may view the channel in the path.
func (c *console) viewing(serve func(*visit) error) http.Handler {
	return c.signedIn(func(v *visit) (err error) {
		if v.channel, err = c.service.Channel(v.r.PathValue("channel")); err != nil {
			return err
		}
		if err := v.channel.Authorize(v.ctx, v.person, approvals.RoleViewer); err != nil {
			return err
		}
		return serve(v)
	})
}

// acting serves a button, which says what it did. The engine authorises it, and so puts refusals on record.
func (c *console) acting(act func(*visit) (string, error)) http.Handler {
	return c.signedIn(func(v *visit) (err error) {
		if v.channel, err = c.service.Channel(v.r.PathValue("channel")); err != nil {
			return err
		}
		if err := v.parseForm(maxFormBytes); err != nil {
			return err
		}
		// A tap counts even if the phone is locked straight after it.
		var cancel context.CancelFunc
		v.ctx, cancel = context.WithTimeout(context.WithoutCancel(v.ctx), patience)
		defer cancel()

		return v.confirm(act(v))
	})
}
