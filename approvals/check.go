package approvals

import "time"

// A Checker says what a channel would make of requests, without a store: in a
// new session, with the configuration's rules and no remembered ones.
type Checker struct{ rules *rulebook }

// NewChecker returns a checker for a channel's settings.
func NewChecker(settings *ChannelSettings) Checker {
	return Checker{newRulebook(settings, rulesRecord{})}
}

// Check returns the request that an ask would make while the channel is in a mode.
func (c Checker) Check(ask Ask, mode Mode) (Request, error) {
	if err := ask.Validate(); err != nil {
		return Request{}, err
	}
	settings := *c.rules.settings
	settings.Mode = mode
	s := state{now: time.Now(), settings: &settings, rules: c.rules}
	r, err := s.ask("", "", ask)
	if err != nil {
		return Request{}, err
	}
	return *r, nil
}
