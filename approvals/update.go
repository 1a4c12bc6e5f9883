package approvals

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"time"
)

// update is the one way in which a channel changes: load, apply the state
// machine, commit; and again from the start if somebody else came first.
// A refusal by change is returned with the state, after what had fallen due in
// the meantime is committed. With any other error the state is nil.
func (c *Channel) update(ctx context.Context, f focus, change func(*state) error) (*state, error) {
	for attempt := 0; ; attempt++ {
		var refusal error
		d, err := c.load(ctx, f)
		if err == nil {
			d.catchUp()
			refusal = change(&d.state)
			err = c.commit(ctx, d, d.changes())
		}
		if err == nil {
			return &d.state, refusal
		}
		if !errors.Is(err, ErrConflict) {
			return nil, err
		}
		// Rivals that keep colliding spread out.
		if !Sleep(ctx, rand.N(time.Duration(min(attempt, 50))*100*time.Microsecond+1)) {
			return nil, ctx.Err()
		}
	}
}

// write is update for a change that usually writes. It first tries the records
// in memory, which saves the read. Only a commit can show that those were
// current, so any other result of that try is thrown away.
func (c *Channel) write(ctx context.Context, f focus, change func(*state) error) (*state, error) {
	d, ok := c.recall(f)
	if !ok {
		return c.update(ctx, f, change)
	}
	d.catchUp()
	refusal := change(&d.state)
	commit := d.changes()
	// An expiry is for the store's own clock to declare.
	expires := slices.ContainsFunc(d.events, func(e Event) bool { return e.Type == EventExpired })
	if refusal != nil || expires || len(commit.Puts) == 0 {
		return c.update(ctx, f, change)
	}
	switch err := c.commit(ctx, d, commit); {
	case errors.Is(err, ErrConflict):
		return c.update(ctx, f, change)
	case err != nil:
		return nil, err
	}
	return &d.state, nil
}

// unchanged is the change of a reader: update still settles what has fallen due.
func unchanged(*state) error { return nil }

// commit writes a draft's changes, with their events, in one step, and then sees to what follows.
func (c *Channel) commit(ctx context.Context, d *draft, commit Commit) (err error) {
	if r := d.newcomer(); r != nil {
		err = c.commitWithinLimits(ctx, commit, r)
	} else if len(commit.Puts) > 0 {
		err = c.store.Commit(ctx, c.name, commit)
	}
	if CodeOf(err) == Unavailable {
		return fmt.Errorf("write to the store: %w", err)
	} else if err != nil {
		return err
	}
	for _, put := range commit.Puts {
		d.versions[put.Key] = commit.ID
	}
	c.memory.keep(d)
	c.feed.announce(d.events)
	c.spread(ctx, d.ripples)
	return nil
}

// changes turns the difference between a draft's two states into a commit.
func (d *draft) changes() Commit {
	commit := Commit{ID: NewID(), Checks: d.checks(), Before: d.deadline}
	if d.channel != d.oldChannel {
		commit.put(channelKey, encode(d.channel))
	}
	if d.saved != nil {
		commit.put(rulesKey, encode(d.saved))
	}
	if !reflect.DeepEqual(d.session, d.oldSession) {
		commit.put(sessionKey(d.session.ID), encode(d.session))
		commit.reindex(d.oldSession.members(), d.session.members())
	}
	for i, r := range d.requests {
		if i >= len(d.oldRequests) {
			commit.create(r)
		} else if old := &d.oldRequests[i]; !reflect.DeepEqual(r, old) {
			commit.replace(old, r)
		}
	}
	for i := range d.ripples {
		// The chore is stored, for the sweep to finish if this process cannot.
		d.ripples[i].at, d.ripples[i].id = d.now.Add(spreadTime), commit.ID
		commit.Add = append(commit.Add, d.ripples[i].member())
	}
	for _, e := range d.events {
		commit.Append = append(commit.Append, e.Entry())
	}
	return commit
}

func (c *Commit) put(key string, value []byte) { c.Puts = append(c.Puts, Put{key, value}) }

func (c *Commit) create(r *Request) {
	c.replace(&Request{}, r)
	if r.basis.Key != "" {
		c.put(r.basis.Key, []byte(r.ID))
	}
}

func (c *Commit) replace(old, r *Request) {
	c.put(requestKey(r.ID), encodeRequest(*r))
	c.reindex(old.members(), r.members())
	if r.Action.Data == old.Action.Data {
		return
	}
	c.put(dataKey(r.ID), []byte(r.Action.Data))
	if old.Action.Data != "" {
		c.put(earlierDataKey(r.ID, old.Revision), []byte(old.Action.Data))
	}
}

func (c *Commit) reindex(old, current []Member) {
	for _, m := range old {
		if !slices.Contains(current, m) {
			c.Remove = append(c.Remove, m)
		}
	}
	for _, m := range current {
		if !slices.Contains(old, m) {
			c.Add = append(c.Add, m)
		}
	}
}
