package httpapi

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

// A call is one HTTP request, and what is known of it so far.
type call struct {
	*api
	w       http.ResponseWriter
	r       *http.Request
	ctx     context.Context
	closing context.Context // ends when the server shuts down

	by       approvals.Actor
	channel  *approvals.Channel
	query    url.Values
	patience time.Duration // the parameter wait
}

// admit establishes who calls and what about, before the body is read or anything is changed.
func (c *call) admit(route *route) (err error) {
	if route.who == anyone {
		return nil
	}
	if err := c.authenticate(); err != nil {
		return err
	}
	if name := c.r.PathValue("channel"); name != "" {
		if c.channel, err = c.findChannel(name); err != nil {
			return err
		}
	}
	return c.readQuery(route.query)
}

func (c *call) authenticate() (err error) {
	scheme, token, _ := strings.Cut(c.r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return approvals.Errorf(approvals.Unauthenticated, "the token is missing: send the header Authorization: Bearer TOKEN")
	}
	c.by, err = c.service.Authenticate(c.ctx, strings.TrimSpace(token), "api")
	return err
}

func (c *call) findChannel(name string) (*approvals.Channel, error) {
	channel, err := c.service.Channel(name)
	if err == nil || name != client.OnlyChannel {
		return channel, err
	}
	var names []string
	for _, membership := range c.memberships() {
		names = append(names, membership.Name)
	}
	switch len(names) {
	case 0:
		return nil, approvals.Errorf(approvals.Forbidden, "%s may not use any channel", c.by.Name)
	case 1:
		return c.service.Channel(names[0])
	}
	return nil, approvals.Errorf(approvals.Invalid, "%s may use the channels %s: name one, for instance in NOD_CHANNEL",
		c.by.Name, strings.Join(names, ", "))
}

func (c *call) memberships() []client.Membership {
	memberships := []client.Membership{}
	for _, channel := range c.service.Channels() {
		if role, ok := channel.RoleOf(c.ctx, c.by); ok {
			memberships = append(memberships, client.Membership{Name: channel.Name(), Role: role})
		}
	}
	return memberships
}

// requestID returns the ID of the request in the path.
func (c *call) requestID() (string, error) {
	text := c.r.PathValue("request")
	if key, ok := strings.CutPrefix(text, client.KeyPrefix); ok {
		r, err := c.channel.Find(c.ctx, c.by, key)
		return r.ID, err
	}
	return strings.ToLower(text), nil
}

// sessionID returns the ID of the session in the path. What names no session
// that the caller may see is returned as it is, for the engine to refuse.
func (c *call) sessionID() (string, error) {
	text := c.r.PathValue("session")
	name, named := strings.CutPrefix(text, client.NamePrefix)
	if !named {
		if found, err := c.visibleSessions(strings.ToLower(text)); err != nil || len(found) > 0 {
			return strings.ToLower(text), err
		}
	}
	var ids []string
	for agent := range c.service.Settings().Agents {
		if !c.by.Agent || agent == c.by.Name {
			ids = append(ids, approvals.SessionID(agent, name))
		}
	}
	found, err := c.visibleSessions(ids...)
	switch {
	case err != nil || len(found) == 0:
		return text, err
	case len(found) == 1:
		return found[0].ID, nil
	}
	var choices []string
	for _, session := range found {
		choices = append(choices, session.ID+" ("+session.Agent+")")
	}
	slices.Sort(choices)
	return "", approvals.Errorf(approvals.Invalid, "several agents have a session of that name; use one of the IDs %s", strings.Join(choices, ", "))
}

func (c *call) visibleSessions(ids ...string) (found []approvals.Session, _ error) {
	for _, id := range ids {
		switch session, err := c.channel.WaitSession(c.ctx, c.by, id, "", 0); approvals.CodeOf(err) {
		case "":
			found = append(found, session)
		case approvals.NotFound, approvals.Forbidden:
		default:
			return nil, err
		}
	}
	return found, nil
}

// await calls one of the engine's waits with the caller's patience. If the
// server shuts down first, it returns how things stand.
func await[T any](c *call, wait func(context.Context, time.Duration) (T, error)) (T, error) {
	if c.patience == 0 {
		return wait(c.ctx, 0)
	}
	ctx, cancel := context.WithCancel(c.ctx)
	defer cancel()
	defer context.AfterFunc(c.closing, cancel)()
	if answer, err := wait(ctx, c.patience); err == nil || ctx.Err() == nil {
		return answer, err
	}
	c.w.Header().Set("Connection", "close")
	last, stop := context.WithTimeout(context.WithoutCancel(ctx), probeTimeout)
	defer stop()
	return wait(last, 0)
}
