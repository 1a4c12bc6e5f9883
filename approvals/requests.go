package approvals

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// Ask makes a request and returns it once it is durable, settled or not.
func (c *Channel) Ask(ctx context.Context, by Actor, ask Ask) (Request, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Request{}, err
	}
	return c.ask(ctx, by, ask)
}

// testAgent is the agent behind test requests. No configured agent can have its name.
const testAgent = "nod.test"

// AskTest makes a harmless request in an approver's name, to show what a card is like.
func (c *Channel) AskTest(ctx context.Context, by Actor) (Request, error) {
	if err := c.Permit(ctx, by, Attempt{What: "send a test request"}); err != nil {
		return Request{}, err
	}
	return c.ask(ctx, AgentActor(testAgent), Ask{Confirm: true, Timeout: "10m", Action: Action{
		Summary: "A test request",
		Reason:  "Sent by " + by.Name + ". Nothing runs, whichever button you tap.",
	}})
}

func (c *Channel) ask(ctx context.Context, by Actor, ask Ask) (Request, error) {
	if err := ask.Validate(); err != nil {
		return Request{}, err
	}
	f := focus{session: SessionID(by.Name, ask.Session), data: true}
	if ask.Key != "" {
		f.key = keyRecord(by.Name, ask.Key)
	}
	id := cmp.Or(ask.ID, NewID())
	var r *Request
	s, err := c.inTurn(ctx, by, c.write, f, func(s *state) (err error) {
		r, err = s.ask(id, by.Name, ask)
		return err
	})
	if err != nil {
		return Request{}, err
	}
	return s.view(r), nil
}

// An updater is Channel.update or Channel.write.
type updater func(context.Context, focus, func(*state) error) (*state, error)

// inTurn makes a change in the actor's turn.
func (c *Channel) inTurn(ctx context.Context, by Actor, update updater, f focus, change func(*state) error) (*state, error) {
	release, err := c.takeTurn(ctx, by)
	if err != nil {
		return nil, err
	}
	defer release()
	return update(ctx, f, change)
}

// updateRequest changes one request that the actor may see. When the change is
// refused, the request is returned too, so that the loser learns who won.
func (c *Channel) updateRequest(ctx context.Context, by Actor, update updater, id string, change func(*state, *Request) error) (Request, error) {
	missing := func() error { return Errorf(NotFound, "there is no request %q in channel %s", Line(id, 40), c.name) }
	if !isID(id) {
		return Request{}, missing()
	}
	var r *Request
	s, err := c.inTurn(ctx, by, update, focus{requests: []string{id}, data: true}, func(s *state) error {
		if r = nil; len(s.requests) == 0 || !by.sees(s.requests[0].Agent) {
			return missing()
		}
		r = s.requests[0]
		return change(s, r)
	})
	if s == nil || r == nil {
		return Request{}, err
	}
	return s.view(r), err
}

// Get returns a request to its agent, or to a person who may view the channel.
func (c *Channel) Get(ctx context.Context, by Actor, id string) (Request, error) {
	return c.Wait(ctx, by, id, 0)
}

// Wait is Get, but first waits up to patience for the request to settle.
func (c *Channel) Wait(ctx context.Context, by Actor, id string, patience time.Duration) (r Request, err error) {
	if err := c.authorizeReader(ctx, by); err != nil {
		return r, err
	}
	waited := false
	err = c.watch(ctx, patience, []string{id}, func(last bool) (done bool, err error) {
		if waited { // an outcome that came during this wait is news enough of its session
			if r, done = c.RecallOutcome(id); done {
				return true, nil
			}
		}
		r, err = c.updateRequest(ctx, by, c.update, id, func(*state, *Request) error { return nil })
		if waited = true; err == nil && r.Status == Pending && !last {
			r = Request{} // its data may be large, and the wait long
			return false, nil
		}
		return true, err
	})
	return r, err
}

// Find returns the request that one of the agent's keys names.
func (c *Channel) Find(ctx context.Context, by Actor, key string) (Request, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Request{}, err
	}
	snapshot, err := c.store.Get(ctx, c.name, keyRecord(by.Name, key))
	if err != nil {
		return Request{}, err
	}
	if snapshot.Records[0].Version == "" {
		return Request{}, Errorf(NotFound, "no request has the key %q", Line(screen.Mask(key), 80))
	}
	return c.Get(ctx, by, string(snapshot.Records[0].Value))
}

// Decide applies an approver's decision. A repeat of the winning decision
// succeeds; any other late one gets a Conflict, and the request as it settled.
func (c *Channel) Decide(ctx context.Context, by Actor, id string, d Decision) (Request, error) {
	invalid := d.validate()
	attempt := Attempt{What: "decide", Request: id}
	if invalid == nil {
		attempt.What = string(d.Verdict)
	}
	if err := c.Permit(ctx, by, attempt); err != nil {
		return Request{}, err
	}
	if invalid != nil {
		return Request{}, invalid
	}
	lapsed, err := c.lapsedVoters(ctx, id)
	if err != nil {
		return Request{}, err
	}
	_, person := c.service.Settings().People[by.Name]
	rule := NewID()[16:] // short enough to type
	return c.updateRequest(ctx, by, c.write, id, func(s *state, r *Request) error {
		return s.decide(r, approver{by, person, lapsed}, d, rule)
	})
}

// lapsedVoters returns those who have voted on a request, and are no longer approvers.
func (c *Channel) lapsedVoters(ctx context.Context, id string) (lapsed []string, _ error) {
	if !isID(id) || !slices.ContainsFunc(risk.Classes(), func(class risk.Class) bool { return c.Settings().Quorum[class] > 1 }) {
		return nil, nil
	}
	requests, err := c.Requests(ctx, []string{id}, false)
	for _, r := range requests {
		lapsed = slices.DeleteFunc(slices.Clone(r.Votes), func(name string) bool {
			return c.Authorize(ctx, Actor{Name: name}, RoleApprover) == nil
		})
	}
	return lapsed, err
}

// Withdraw takes back an agent's pending request.
func (c *Channel) Withdraw(ctx context.Context, by Actor, id string) (Request, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Request{}, err
	}
	return c.updateRequest(ctx, by, c.write, id, (*state).withdraw)
}

// Report stores how an approved action went, and screens its output. If the
// returned request's session is paused, the agent must wait before it uses that output.
func (c *Channel) Report(ctx context.Context, by Actor, id string, report Report) (Request, error) {
	if err := c.Authorize(ctx, by, RoleAgent); err != nil {
		return Request{}, err
	}
	if err := report.validate(); err != nil {
		return Request{}, err
	}
	finding, flagged := screen.Injection(report.Output)
	warning := NewID()
	return c.updateRequest(ctx, by, c.write, id, func(s *state, r *Request) error {
		err := s.report(r, report.Status)
		if err == nil && flagged {
			s.pause(warning, r, finding)
		}
		return err
	})
}
