package approvals

import (
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/approvals/screen"
)

// An approver is an actor whom the channel lets decide.
type approver struct {
	Actor
	person bool     // named under people, so known to be one human across chats
	lapsed []string // earlier voters on the request who may no longer approve
}

// decide applies an approver's decision. ruleID names the rule, if it saves one.
func (s *state) decide(r *Request, by approver, d Decision, ruleID string) error {
	if r.Status != Pending {
		if repeats(r, by.Name, d) && (!r.Remembers(d) || s.isSaved(r.savedRule(d))) {
			return nil
		}
		return alreadySettled(r)
	}
	// Only a plain Cancel is safe on a version that the approver has not seen.
	if d.Revision != r.Revision && (d.Verdict == Approve || d.Scope != ScopeOnce) {
		return Errorf(Conflict, "the action was edited since you saw it; read revision %d and decide on that", r.Revision)
	}
	if err := s.checkMemory(r, d); err != nil {
		return err
	}
	note := screen.Mask(d.Note)
	switch {
	case d.Verdict == Cancel && r.Injection:
		s.stopSession(by.Actor) // a warning knows only Continue and Stop All
	case d.Verdict == Cancel:
		s.settle(r, Cancelled, by.Via, note, by.Name)
	default:
		if err := s.approve(r, by, d, note); err != nil {
			return err
		}
	}
	if r.Remembers(d) {
		s.remember(r, by.Actor, d, ruleID)
	}
	return nil
}

// repeats reports whether a decision is the one that settled r, arriving again.
func repeats(r *Request, name string, d Decision) bool {
	same := d.Verdict == Approve && r.Status == Approved || d.Verdict == Cancel && r.Status == Cancelled
	return same && slices.Contains(r.Deciders(), name) && !d.edits(r)
}

func (s *state) approve(r *Request, by approver, d Decision, note string) error {
	if r.Held {
		return Errorf(Conflict, "the session is paused for suspected prompt injection; answer that warning first")
	}

	next := *r
	next.Votes = slices.DeleteFunc(slices.Clone(r.Votes), func(name string) bool { return slices.Contains(by.lapsed, name) })
	edited := d.edits(r)
	var afresh ruling
	if edited {
		var err error
		if afresh, err = s.edit(&next, *d.Edit); err != nil {
			return err
		}
	}
	if !r.Injection {
		next.Quorum = s.quorum(next.Class)
	}
	if next.Quorum > 0 && !by.person {
		return Errorf(Forbidden, "this action needs %d approvals, and only approvers listed under people count", next.Quorum)
	}

	if len(next.Votes) < len(r.Votes) && !edited { // so that the count that follows is on record
		next.Votes = slices.DeleteFunc(next.Votes, func(name string) bool { return name == by.Name })
	}
	*r = next
	s.commitBefore(r.ExpiresAt)
	if edited {
		s.record(r, by.did(EventEdited))
	}
	if afresh.outcome == Cancelled {
		s.settle(r, Cancelled, "", afresh.note, afresh.by)
		return nil
	}
	s.vote(r, by.Actor, note)
	return nil
}

// edit replaces the action's main text, and says what the policy makes of the result.
func (s *state) edit(r *Request, text string) (ruling, error) {
	if !r.Editable {
		return ruling{}, Errorf(Invalid, "this action cannot be edited: its agent did not offer that, or it has masked secrets")
	}
	action := r.Action
	*action.main() = text
	if err := action.validate(); err != nil {
		return ruling{}, err
	}
	assessment := s.classify(r, action)
	if r.Masked {
		return ruling{}, Errorf(Invalid, "the edit holds a secret, which nod would have to mask")
	}
	r.Edited, r.Revision, r.Votes = true, r.Revision+1, nil
	return s.judge(r, assessment), nil
}

// vote counts a person once, and approves when enough have been counted.
func (s *state) vote(r *Request, by Actor, note string) {
	votes := r.Votes
	if !slices.Contains(votes, by.Name) {
		votes = append(slices.Clip(votes), by.Name)
	}
	switch {
	case len(votes) >= r.Quorum:
		r.Votes = nil
		s.settle(r, Approved, by.Via, note, votes...)
		if r.Action.Kind == risk.KindPlan && s.mode(r.basis.Mode) == ModePlan {
			s.session.Mode, s.session.Planned = "", true
			s.announceMode(by, s.mode(""))
		}
	case len(votes) > len(r.Votes):
		r.Votes = votes
		voted := by.did(EventVoted)
		voted.Note = note
		s.record(r, voted)
	}
}

// checkMemory refuses a decision that asks to be remembered in a way that cannot be done.
// An approval that may never be remembered is not refused: it counts once.
func (s *state) checkMemory(r *Request, d Decision) error {
	switch scopes := r.Scopes(d.Verdict); {
	case d.Scope == ScopeOnce || scopes == nil:
	case !slices.Contains(scopes, d.Scope):
		return Errorf(Invalid, "the request names no project or workspace; use the scope session or always")
	case d.Similar && r.Similar == "":
		return Errorf(Invalid, "there is no safe pattern for actions like this one; remember it exactly")
	case len(s.rules.saved.Rules) >= MaxSavedRules:
		return Errorf(TooMany, "the channel has %d remembered rules, which is the limit; revoke some", MaxSavedRules)
	}
	return nil
}

func (r *Request) savedRule(d Decision) savedRule {
	rule := savedRule{Rule: r.Rule(d)}
	if rule.Exact {
		rule.Identity = r.basis.Identity
	}
	return rule
}

// isSaved reports whether anybody has saved a rule that does the same.
func (s *state) isSaved(rule savedRule) bool {
	return slices.ContainsFunc(s.rules.saved.Rules, func(old savedRule) bool {
		old.ID, old.By, old.CreatedAt = rule.ID, rule.By, rule.CreatedAt
		return old == rule
	})
}

func (s *state) remember(r *Request, by Actor, d Decision, id string) {
	rule := r.savedRule(d)
	if s.isSaved(rule) {
		return
	}
	rule.ID, rule.By, rule.CreatedAt = id, by.Name, s.now
	s.saveRules(append(slices.Clip(s.rules.saved.Rules), rule))
	s.announceRule(by.did(EventRuleAdded), rule.Rule)
	s.ripple(choreReview, rule.SessionID)
}

// forget drops the remembered rules that gone selects, and returns how many it did.
func (s *state) forget(by Actor, gone func(Rule) bool) int {
	var kept []savedRule
	for _, rule := range s.rules.saved.Rules {
		if gone(rule.Rule) {
			s.announceRule(by.did(EventRuleRevoked), rule.Rule)
		} else {
			kept = append(kept, rule)
		}
	}
	n := len(s.rules.saved.Rules) - len(kept)
	if n > 0 {
		s.saveRules(kept)
	}
	return n
}

// saveRules changes the channel's record too, so that approvals under way start over.
func (s *state) saveRules(rules []savedRule) {
	s.channel.RulesStamp = fingerprint(string(encode(rules)))
	s.saved = &rulesRecord{Stamp: s.channel.RulesStamp, Rules: rules}
}

func (s *state) announceRule(e Event, rule Rule) {
	e.Rule, e.Note = &rule, rule.String()
	s.announce(e)
}

// ruleID returns the rule that an entry of DecidedBy names, if it names one.
func ruleID(decider string) (string, bool) { return strings.CutPrefix(decider, rulePrefix) }
