package approvals

import "github.com/nod-approvals/nod/approvals/risk"

// rulesRecord is a channel's remembered decisions, as they are stored.
type rulesRecord struct {
	Stamp string      `json:"stamp"` // equals the channel's RulesStamp
	Rules []savedRule `json:"rules"`
}

type savedRule struct {
	Rule
	Identity string `json:"identity,omitempty"` // of an exact rule; see basis
}

// A rulebook is all rules of a channel, compiled. It never changes, so it is
// shared until the settings or the saved rules do.
type rulebook struct {
	settings *ChannelSettings
	saved    rulesRecord
	all      []Rule // the configuration's first

	allow, ask, reject ruleSet
}

type ruleSet struct {
	exact    map[string][]Rule // by identity
	rules    []Rule
	patterns *risk.Set // of rules, in order
}

const configRulePrefix = "config-"

func newRulebook(settings *ChannelSettings, saved rulesRecord) *rulebook {
	var rules []savedRule
	for _, rule := range settings.Rules {
		rule.ID = configRulePrefix + fingerprint(string(rule.Effect), string(rule.Kind), rule.Match)[:8]
		rules = append(rules, savedRule{Rule: rule})
	}
	rules = append(rules, saved.Rules...)

	book := &rulebook{
		settings: settings,
		saved:    saved,
		allow:    newRuleSet(rules, EffectAllow),
		ask:      newRuleSet(rules, EffectAsk),
		reject:   newRuleSet(rules, EffectReject),
	}
	for _, rule := range rules {
		book.all = append(book.all, rule.Rule)
	}
	return book
}

func newRuleSet(rules []savedRule, effect Effect) ruleSet {
	set := ruleSet{exact: map[string][]Rule{}}
	var patterns []risk.Pattern
	for _, rule := range rules {
		switch {
		case rule.Effect != effect:
		case rule.Exact:
			set.exact[rule.Identity] = append(set.exact[rule.Identity], rule.Rule)
		default:
			set.rules = append(set.rules, rule.Rule)
			patterns = append(patterns, risk.Pattern{Kind: rule.Kind, Match: rule.Match})
		}
	}
	set.patterns = risk.NewSet(patterns)
	return set
}

// touching returns a rule that matches any part of the request.
func (s ruleSet) touching(r *Request, a risk.Assessment) (Rule, bool) {
	return s.find(r, a, s.patterns.Touches)
}

// covering returns a rule that accounts for all of the request.
func (s ruleSet) covering(r *Request, a risk.Assessment) (Rule, bool) {
	return s.find(r, a, s.patterns.Covers)
}

func (s ruleSet) find(r *Request, a risk.Assessment, match func(risk.Assessment, func(int) bool) (int, bool)) (Rule, bool) {
	if rule, ok := s.exactly(r); ok {
		return rule, true
	}
	if i, ok := match(a, func(i int) bool { return s.rules[i].appliesTo(r) }); ok {
		return s.rules[i], true
	}
	return Rule{}, false
}

// exactly returns a rule that was saved from the very same action.
func (s ruleSet) exactly(r *Request) (Rule, bool) {
	for _, rule := range s.exact[r.basis.Identity] {
		if rule.appliesTo(r) {
			return rule, true
		}
	}
	return Rule{}, false
}
