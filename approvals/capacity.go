package approvals

import (
	"context"
	"errors"
	"slices"
)

// newcomer returns the request with which the draft's agent adds to what is pending, if it does.
func (d *draft) newcomer() *Request {
	for _, r := range d.requests[len(d.oldRequests):] {
		if r.Status == Pending && !r.Injection {
			return r
		}
	}
	return nil
}

// commitWithinLimits commits a new pending request if there is room for it. In
// a channel's reserve there is room only for an agent that has less than its
// share pending, so no flood can lock the others out.
func (c *Channel) commitWithinLimits(ctx context.Context, commit Commit, r *Request) error {
	session := Cap{stageIndex(r.SessionID, StageWaiting), MaxSessionPending}
	channel := Cap{pendingIndex, MaxChannelPending}
	unreserved := Cap{pendingIndex, MaxChannelPending - ChannelReserve}
	within := func(caps ...Cap) (full Cap, err error) {
		commit.Caps = caps
		err = c.store.Commit(ctx, c.name, commit)
		if refusal, ok := errors.AsType[*FullError](err); ok {
			return refusal.Cap, nil
		}
		return Cap{}, err
	}

	agents := c.countAgents()
	if agents <= 1 {
		unreserved = channel
	}
	full, err := within(session, unreserved)
	if full == unreserved && agents > 1 {
		full, err = within(session, channel, Cap{waitingIndex(r.Agent), max(ChannelReserve/agents, 1)})
	}
	switch full {
	case Cap{}:
		return err
	case session:
		return Errorf(TooMany, "the session has %d pending requests, which is the limit", full.Max)
	case channel:
		return Errorf(TooMany, "the channel has %d pending requests, which is the limit", full.Max)
	}
	return Errorf(TooMany, "the channel is near its limit of %d pending requests, and keeps the rest for agents that have fewer than %d",
		MaxChannelPending, full.Max)
}

func (c *Channel) countAgents() (n int) {
	for _, agent := range c.service.Settings().Agents {
		if slices.Contains(agent.Channels, c.name) {
			n++
		}
	}
	return n
}
