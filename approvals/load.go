package approvals

import (
	"context"
	"errors"
	"fmt"
	"time"
)

func (c *Channel) load(ctx context.Context, f focus) (*draft, error) {
	d := &draft{state: state{settings: c.Settings()}}
	if err := c.read(ctx, d, f); err != nil {
		return nil, err
	}
	if f.session == "" && len(d.requests) > 0 {
		if err := c.read(ctx, d, focus{session: d.requests[0].SessionID}); err != nil {
			return nil, err
		}
	}
	d.oldChannel, d.oldSession = d.channel, d.session
	for _, r := range d.requests {
		d.oldRequests = append(d.oldRequests, *r)
	}
	if err := c.loadRules(ctx, d); err != nil {
		return nil, err
	}
	return d, c.explainOverdue(ctx, d)
}

// read adds records to a draft, with a check that they stay as they are.
func (c *Channel) read(ctx context.Context, d *draft, f focus) error {
	var keys []string
	first := len(d.checks) == 0
	if first {
		keys = append(keys, channelKey)
	}
	if f.session != "" {
		keys = append(keys, sessionKey(f.session))
	}
	if f.key != "" {
		keys = append(keys, f.key)
	}
	checked := len(keys) + len(f.requests) // data changes only with its request
	keys = append(keys, requestKeys(f.requests, f.data)...)
	snapshot, err := c.store.Get(ctx, c.name, keys...)
	if err != nil {
		return fmt.Errorf("read from the store: %w", err)
	}
	for i, key := range keys[:checked] {
		d.checks = append(d.checks, Check{key, snapshot.Records[i].Version})
	}
	d.now = snapshot.Now.UTC().Truncate(time.Millisecond)

	records := snapshot.Records
	next := func() (record Record) {
		record, records = records[0], records[1:]
		return record
	}
	if first {
		err = decode(next(), &d.channel)
	}
	if f.session != "" {
		err = errors.Join(err, decode(next(), &d.session))
	}
	var keyed Record
	if f.key != "" {
		keyed = next()
	}
	requests, requestsErr := decodeRequests(records, len(f.requests))
	d.requests = append(d.requests, requests...)
	if err = errors.Join(err, requestsErr); err != nil || keyed.Version == "" {
		return err
	}
	return c.readKeyed(ctx, d, string(keyed.Value))
}

// readKeyed adds the request that a key names. If that is another session's,
// the machine could not judge it, so all that matters is whether the key is free.
func (c *Channel) readKeyed(ctx context.Context, d *draft, id string) error {
	if err := c.read(ctx, d, focus{requests: []string{id}, data: true}); err != nil || len(d.requests) == 0 {
		return err
	}
	if r := d.requests[0]; r.SessionID != d.session.ID {
		if d.requests = nil; r.holdsKey(d.now) {
			return keyTaken(r.Key)
		}
	}
	return nil
}

// requestKeys returns the keys of requests, followed by those of their data if it is wanted.
func requestKeys(ids []string, data bool) []string {
	keys := make([]string, 0, 2*len(ids))
	for _, id := range ids {
		keys = append(keys, requestKey(id))
	}
	if data {
		for _, id := range ids {
			keys = append(keys, dataKey(id))
		}
	}
	return keys
}

// decodeRequests reads the records of requestKeys for n requests.
func decodeRequests(records []Record, n int) ([]*Request, error) {
	requests := make([]*Request, 0, n)
	for i, record := range records[:n] {
		if record.Version == "" {
			continue
		}
		r, err := decodeRequest(record)
		if err != nil {
			return nil, err
		}
		if len(records) > n {
			r.Action.Data = string(records[n+i].Value)
		}
		requests = append(requests, r)
	}
	return requests, nil
}

// loadRules compiles the rules only when they have changed.
func (c *Channel) loadRules(ctx context.Context, d *draft) error {
	if d.rules = c.rules.Load(); d.rules != nil && d.rules.settings == d.settings && d.rules.saved.Stamp == d.channel.RulesStamp {
		return nil
	}
	snapshot, err := c.store.Get(ctx, c.name, rulesKey)
	if err != nil {
		return fmt.Errorf("read the rules: %w", err)
	}
	var saved rulesRecord
	if err := decode(snapshot.Records[0], &saved); err != nil {
		return err
	}
	if saved.Stamp != d.channel.RulesStamp {
		if again, err := c.store.Get(ctx, c.name, channelKey); err == nil && again.Records[0].Version == d.checks[0].Version {
			return errors.New("the store has lost this channel's rules")
		}
		return ErrConflict
	}
	d.rules = newRulebook(d.settings, saved)
	c.rules.Store(d.rules)
	return nil
}

// explainOverdue finds out which of the requests that are about to expire never reached a chat.
func (c *Channel) explainOverdue(ctx context.Context, d *draft) (err error) {
	var overdue []string
	for _, r := range d.requests {
		if r.Status == Pending && r.Asked && !d.now.Before(r.ExpiresAt) {
			overdue = append(overdue, r.ID)
		}
	}
	if chats := c.service.chats; chats != nil && len(overdue) > 0 {
		d.undelivered, err = chats.Undelivered(ctx, c, overdue)
	}
	return err
}
