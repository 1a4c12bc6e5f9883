package approvals

import (
	"cmp"

	"github.com/nod-approvals/nod/approvals/risk"
)

// A ruling is what the policy makes of a request.
type ruling struct {
	outcome  Status // Pending, if a person must decide
	hold     bool   // not even a person may, until the pause is lifted
	by, note string
}

// judge is the policy. The first case that applies decides.
func (s *state) judge(r *Request, a risk.Assessment) ruling {
	if s.stopped() {
		return ruling{outcome: Stopped}
	}
	if rule, ok := s.rules.reject.touching(r, a); ok {
		return byRule(rule)
	}
	if s.session.Pauses > 0 {
		return ruling{outcome: Pending, hold: true}
	}
	mode := s.mode(r.basis.Mode)
	if mode == ModePlan {
		if r.Class != risk.Read {
			return planFirst()
		}
		if r.Action.Kind == risk.KindPlan {
			return ruling{outcome: Pending}
		}
	}
	if s.mustAsk(r) {
		return ruling{outcome: Pending}
	}
	if rule, ok := s.rules.allow.covering(r, a); ok {
		return byRule(rule)
	}
	if s.reading(mode).allows(r.Action.Kind, r.Class) {
		return ruling{outcome: Approved, by: "mode:" + string(mode)}
	}
	return ruling{outcome: Pending}
}

func (s *state) mustAsk(r *Request) bool {
	return r.basis.MustAsk || s.quorum(r.Class) > 0 || s.reading(s.mode(r.basis.Mode)) == ModeAll
}

func byRule(rule Rule) ruling {
	if rule.Effect == EffectAllow {
		return ruling{outcome: Approved, by: rulePrefix + rule.ID}
	}
	return ruling{outcome: Cancelled, by: rulePrefix + rule.ID, note: "a rule rejects " + rule.What()}
}

const rulePrefix = "rule:"

func planFirst() ruling {
	return ruling{outcome: Cancelled, by: "mode:plan", note: "plan first: this session may only read until a person approves a plan"}
}

func (s *state) channelMode() Mode {
	if s.channel.ModeOver == s.settings.Mode {
		return cmp.Or(s.channel.Mode, s.settings.Mode)
	}
	return s.settings.Mode
}

// mode returns the session's mode. brought is a request's own, in a standing session.
func (s *state) mode(brought Mode) Mode {
	mode := cmp.Or(s.session.Mode, brought, s.channelMode())
	if s.session.Planned {
		return s.reading(mode)
	}
	return mode
}

// reading returns the mode that stands in for plan: the channel's, or else ask.
func (s *state) reading(mode Mode) Mode {
	switch {
	case mode != ModePlan:
		return mode
	case s.channelMode() != ModePlan:
		return s.channelMode()
	}
	return ModeAsk
}

// review puts a pending request to the policy again, after a pause was lifted
// or a rule was saved. Its data is loaded. One that people have been asked
// about is settled only by a rule, not by the mode.
func (s *state) review(r *Request) {
	if r.Status != Pending || r.Injection {
		return
	}
	assessment := s.assess(r.Action, r.Workspace)
	s.restrict(r, assessment) // an ask rule may be newer than the request
	ruling := s.judge(r, assessment)
	if ruling.outcome == Approved && r.Masked {
		// The original is gone, so only a rule for the very same action can speak for it.
		ruling.outcome = Pending
		if rule, ok := s.rules.allow.exactly(r); ok {
			ruling = byRule(rule)
		}
	}
	switch _, ruled := ruleID(ruling.by); {
	case ruling.outcome != Pending && (r.Held || ruled):
		s.settle(r, ruling.outcome, "", ruling.note, ruling.by)
	case r.Held && !ruling.hold:
		r.Held, r.Asked = false, true
		s.record(r, Event{Type: EventReleased, ExpiresAt: r.ExpiresAt})
	}
}
