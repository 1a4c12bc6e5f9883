package approvals

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// An Effect is what a rule does to the actions that it matches.
type Effect string

// The effects.
const (
	EffectAllow  Effect = "allow"
	EffectAsk    Effect = "ask"
	EffectReject Effect = "reject"
)

// Effects lists every effect.
func Effects() []Effect { return []Effect{EffectAllow, EffectAsk, EffectReject} }

// A Scope says how widely a decision is remembered.
type Scope string

// The scopes.
const (
	ScopeOnce    Scope = "once"
	ScopeSession Scope = "session" // until it ends
	ScopeProject Scope = "project"
	ScopeAlways  Scope = "always" // this agent in this channel
)

// Scopes lists every scope.
func Scopes() []Scope { return []Scope{ScopeOnce, ScopeSession, ScopeProject, ScopeAlways} }

// A Rule decides in place of a person. It comes from the configuration, or is a
// remembered decision, which alone has a Scope.
type Rule struct {
	ID     string    `json:"id"`
	Effect Effect    `json:"effect"`
	Kind   risk.Kind `json:"kind,omitempty"`
	Match  string    `json:"match,omitempty"` // a pattern or, if Exact, the action's gist
	Exact  bool      `json:"exact,omitempty"`

	Scope     Scope      `json:"scope,omitempty"`
	Agent     string     `json:"agent,omitempty"`
	Project   string     `json:"project,omitempty"`
	Session   string     `json:"session,omitempty"`
	SessionID string     `json:"session_id,omitempty"`
	UpTo      risk.Class `json:"up_to,omitempty"` // the highest class that it allows

	By        string    `json:"by,omitempty"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	Uses      int       `json:"uses"` // set when it is listed
}

// What says which actions the rule matches, in one visible line.
func (r Rule) What() string {
	kind := string(cmp.Or(r.Kind, "action"))
	switch {
	case r.Exact && (r.Kind == risk.KindEdit || r.Kind == risk.KindRead):
		return "any " + kind + " of " + r.Match
	case r.Exact:
		return "exactly the " + kind + " " + r.Match
	case r.Match == "":
		return "any " + kind
	}
	return "any " + kind + " like " + Line(r.Match, MaxTextBytes)
}

// Where says whose actions the rule matches, in one visible line.
func (r Rule) Where() string {
	switch r.Scope {
	case ScopeSession:
		return fmt.Sprintf("for %s in session %s, until it ends", r.Agent, cmp.Or(Line(r.Session, 60), "(standing)"))
	case ScopeProject:
		return fmt.Sprintf("for %s in project %s", r.Agent, Line(r.Project, 60))
	case ScopeAlways:
		return "for " + r.Agent + ", always"
	}
	return "for every agent, by the configuration"
}

func (r Rule) String() string { return string(r.Effect) + " " + r.What() + " " + r.Where() }

func (r Rule) appliesTo(request *Request) bool {
	switch {
	case r.Scope == "":
		return true
	case r.Agent != request.Agent, r.Effect == EffectAllow && request.Class.Above(r.UpTo):
		return false
	case r.Scope == ScopeSession:
		return r.SessionID == request.SessionID
	case r.Scope == ScopeProject:
		return r.Project == request.project()
	}
	return true
}

// Scopes lists the scopes, beyond once, in which a verdict on r can be remembered.
func (r Request) Scopes(v Verdict) []Scope {
	switch {
	case r.Injection, v == Approve && !r.Grantable:
		return nil
	case r.project() == "":
		return []Scope{ScopeSession, ScopeAlways}
	}
	return []Scope{ScopeSession, ScopeProject, ScopeAlways}
}

// Remembers reports whether a decision that has just been applied to r saves a rule.
func (r Request) Remembers(d Decision) bool {
	return r.Via != "" && slices.Contains(r.Scopes(d.Verdict), d.Scope)
}

// Rule returns the rule that a decision on r would save, for the approver to see first.
func (r Request) Rule(d Decision) Rule {
	rule := Rule{Effect: EffectReject, Kind: r.Action.Kind, Match: r.Gist, Exact: true, Scope: d.Scope, Agent: r.Agent}
	if d.Verdict == Approve {
		rule.Effect, rule.UpTo = EffectAllow, r.Class
	}
	if d.Similar && r.Similar != "" {
		rule.Match, rule.Exact = r.Similar, false
	}
	switch d.Scope {
	case ScopeSession:
		rule.Session, rule.SessionID = r.Session, r.SessionID
	case ScopeProject:
		rule.Project = r.project()
	}
	return rule
}
