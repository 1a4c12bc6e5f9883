package approvals

import (
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// ask makes a request, or returns the one that an earlier ask with its key made.
// That one, if any, is loaded.
func (s *state) ask(id, agent string, ask Ask) (*Request, error) {
	var keyed basis
	if a := ask.Action; ask.Key != "" {
		keyed.Key = keyRecord(agent, ask.Key)
		keyed.Print = fingerprint(ask.Session, string(a.Kind), a.Summary, a.Target, a.Data, a.Reason)
	}
	for _, earlier := range s.requests {
		if !earlier.holdsKey(s.now) {
			continue
		}
		if earlier.basis.Print != keyed.Print {
			return nil, keyTaken(ask.Key)
		}
		return earlier, nil
	}
	timeout, err := ask.timeout(s.settings.Timeout)
	if err != nil {
		return nil, err
	}

	s.open(agent, ask.Session, ask.Project, ask.Workspace, ask.Mode)
	at := s.now
	if !ask.PostedAt.IsZero() && ask.PostedAt.Before(at) { // an agent can date its entry
		at = ask.PostedAt.UTC()
	}
	r := s.newRequest(id, at, timeout)
	r.Key, r.Editable = screen.Mask(ask.Key), ask.Editable
	r.basis.Key, r.basis.Print, r.basis.Floor, r.basis.MustAsk = keyed.Key, keyed.Print, ask.Class, ask.Confirm
	if ask.Session == "" {
		r.Project, r.Workspace, r.basis.Mode = screen.Mask(ask.Project), screen.Mask(ask.Workspace), ask.Mode
	}
	ruling := s.judge(r, s.classify(r, ask.Action))
	if !ask.PostedAt.IsZero() && at.Before(s.lastStop().At) {
		ruling.outcome = Stopped // it was waiting in the queue then, so no Resume brings it back
	}
	s.admit(r, ruling)
	return r, nil
}

func keyTaken(key string) error {
	return Errorf(Conflict, "key %q already names another action; use a new key", Line(screen.Mask(key), 80))
}

func (s *state) newRequest(id string, at time.Time, timeout time.Duration) *Request {
	return &Request{
		ID: id, Status: Pending, DecidedBy: []string{},
		Agent: s.session.Agent, Session: s.session.Name, SessionID: s.session.ID,
		Project: s.session.Project, Workspace: s.session.Workspace,
		CreatedAt: at, ExpiresAt: at.Add(timeout),
		basis: basis{Stops: s.stops()},
	}
}

// classify gives r an action. Everything is judged on the original, and only the masked text is kept.
func (s *state) classify(r *Request, original Action) risk.Assessment {
	a := s.assess(original, r.Workspace)
	r.Action = original.masked()
	r.Gist, r.Masked = r.Action.gist(), r.Action != original
	r.Editable = r.Editable && !r.Masked

	r.Class, r.Why, r.Similar = a.Class, a.Why, a.Similar()
	if r.Masked {
		// These quote pieces of the action, in which Mask would not know a secret again.
		shown := s.assess(r.Action, r.Workspace)
		if r.Why = shown.Why; shown.Class != a.Class {
			r.Why = "classed with its secrets, which are masked here"
		}
		if shown.Similar() != r.Similar {
			r.Similar = ""
		}
	}
	if r.Why = Line(r.Why, 200); r.basis.Floor.Above(a.Class) {
		r.Class, r.Why = r.basis.Floor, "the agent marked it "+string(r.basis.Floor)
	}
	if original.Kind == risk.KindEdit {
		r.Added, r.Removed = risk.DiffStat(original.Data)
	}

	r.basis.Identity = fingerprint(string(original.Kind), a.Identity())
	if original.Kind == risk.KindCustom || original.Kind == risk.KindPlan || original.Main() == original.Summary || original.unseen() {
		// Here the summary says what is done, and is not just a label for it.
		r.basis.Identity = fingerprint(r.basis.Identity, original.Summary)
	}

	r.Quorum = s.quorum(r.Class)
	s.restrict(r, a)
	return a
}

// restrict notes whether only a person may approve r, and whether that may be remembered.
func (s *state) restrict(r *Request, a risk.Assessment) {
	_, askRule := s.rules.ask.touching(r, a)
	r.basis.MustAsk = r.basis.MustAsk || askRule || a.MustAsk
	r.Grantable = !r.basis.MustAsk && r.Quorum == 0 && r.Class != risk.Destructive
}

func (s *state) assess(a Action, workspace string) risk.Assessment {
	assessment := risk.Assess(risk.Action{Kind: a.Kind, Target: a.Target, Data: a.Data, Workspace: workspace}, s.settings.Own...)
	if a.unseen() {
		assessment.Class, assessment.Why = risk.Destructive, "the request does not give the command in its data"
	}
	return assessment
}

// unseen reports whether an action is a command that is only described, or given in the wrong field.
func (a Action) unseen() bool { return a.Kind == risk.KindCommand && strings.TrimSpace(a.Data) == "" }

// quorum returns how many approvals a class needs, or zero if one will do.
func (s *state) quorum(class risk.Class) int {
	if n := s.settings.Quorum[class]; n > 1 {
		return n
	}
	return 0
}

// admit adds a new request, and carries out what the policy made of it.
func (s *state) admit(r *Request, ruling ruling) {
	s.requests = append(s.requests, r)
	if ruling.outcome == Pending && s.now.Before(r.ExpiresAt) {
		r.Held, r.Asked = ruling.hold, !ruling.hold
	}
	s.record(r, Event{Type: EventRequested})
	switch {
	case ruling.outcome == Stopped:
		s.settleStopped(r, s.holdingStop())
	case !s.now.Before(r.ExpiresAt):
		s.settle(r, Expired, "", "not delivered: its time ran out before nod took it up")
	case ruling.outcome != Pending:
		s.settle(r, ruling.outcome, "", ruling.note, ruling.by)
	}
}

// holdingStop returns the stop that is in force, or else the last one that was.
func (s *state) holdingStop() Latch {
	switch {
	case s.session.Stop.On:
		return s.session.Stop
	case s.channel.Stop.On:
		return s.channel.Stop
	}
	return s.lastStop()
}

// withdraw takes back a request that its agent no longer waits for.
func (s *state) withdraw(r *Request) error {
	switch {
	case r.Injection:
		return Errorf(Forbidden, "only an approver can answer a warning of prompt injection")
	case r.Status == Pending:
		s.settle(r, Withdrawn, "", "")
	case r.Status != Withdrawn:
		return alreadySettled(r)
	}
	return nil
}

func alreadySettled(r *Request) error {
	return Errorf(Conflict, "too late: the request was already %s", r.Explain())
}

// report stores how an approved action went.
func (s *state) report(r *Request, result Result) error {
	switch {
	case r.Status != Approved || r.Injection:
		return Errorf(Conflict, "only an approved action has a result, and this one is %s", r.Status)
	case r.Result == "":
		r.Result = result
		s.record(r, Event{Type: EventType(result)})
		s.touch()
	case r.Result != result:
		return Errorf(Conflict, "the action was already reported as %s", r.Result)
	}
	return nil
}

// remind marks a request that has waited for half of its time, once.
func (s *state) remind(r *Request) {
	if r.Status == Pending && r.Asked && !r.basis.Reminded && !s.now.Before(r.remindAt()) {
		r.basis.Reminded = true
		s.record(r, Event{Type: EventReminded, ExpiresAt: r.ExpiresAt})
	}
}
