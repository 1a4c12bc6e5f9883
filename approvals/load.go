package approvals

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// A focus names the records that a change concerns, beside the channel's own.
type focus struct {
	session  string   // may be left out if there are requests
	requests []string // all of one session; missing ones are skipped
	key      string   // a keyRecord, whose request is loaded too
	data     bool     // load the actions' data
}

// A draft is a state together with what it was when it was loaded.
type draft struct {
	state
	data     bool              // its requests have their data
	versions map[string]string // of all that was read, by key

	oldChannel  channelRecord
	oldSession  sessionRecord
	oldRequests []Request // in the order of requests, which may grow
}

func (c *Channel) newDraft(f focus) *draft {
	return &draft{state: state{settings: c.Settings()}, data: f.data, versions: make(map[string]string, 4)}
}

// begin notes what the draft is like before it is changed.
func (d *draft) begin(now time.Time) {
	d.now = now.UTC().Truncate(time.Millisecond)
	d.oldChannel, d.oldSession = d.channel, d.session
	for _, r := range d.requests {
		d.oldRequests = append(d.oldRequests, *r)
	}
}

func (d *draft) checks() []Check {
	checks := make([]Check, 0, len(d.versions))
	for key, version := range d.versions {
		checks = append(checks, Check{key, version})
	}
	return checks
}

// recall makes a draft from memory alone, if all of it is there. A key is taken to be new.
func (c *Channel) recall(f focus) (*draft, bool) {
	d := c.newDraft(f)
	now, ok := c.memory.now()
	for _, id := range f.requests {
		r, version, known := c.memory.requests.get(requestKey(id))
		d.requests, d.versions[requestKey(id)] = append(d.requests, &r), version
		f.session, ok = r.SessionID, ok && known
	}
	if f.key != "" {
		d.versions[f.key] = ""
	}
	var hasChannel, hasSession bool
	d.channel, d.versions[channelKey], hasChannel = c.memory.channel.get(channelKey)
	d.session, d.versions[sessionKey(f.session)], hasSession = c.memory.sessions.get(sessionKey(f.session))
	d.begin(now)
	return d, ok && hasChannel && hasSession && c.recallRules(d)
}

// load makes a draft from the store.
func (c *Channel) load(ctx context.Context, f focus) (*draft, error) {
	d := c.newDraft(f)
	if f.session == "" && len(f.requests) > 0 {
		r, _, _ := c.memory.requests.get(requestKey(f.requests[0]))
		f.session = r.SessionID
	}
	now, err := c.read(ctx, d, f)
	if err == nil && f.session == "" && len(d.requests) > 0 {
		now, err = c.read(ctx, d, focus{session: d.requests[0].SessionID})
	}
	if err != nil {
		return nil, err
	}
	d.begin(now)
	if err := c.loadRules(ctx, d); err != nil {
		return nil, err
	}
	return d, c.explainOverdue(ctx, d)
}

// get reads records, and notes the store's time.
func (c *Channel) get(ctx context.Context, keys ...string) (Snapshot, error) {
	snapshot, err := c.store.Get(ctx, c.name, keys...)
	if err != nil {
		return snapshot, fmt.Errorf("read from the store: %w", err)
	}
	c.memory.clock.Store(&clockReading{snapshot.Now, time.Now()})
	return snapshot, nil
}

// read adds records to a draft, and returns the store's time.
func (c *Channel) read(ctx context.Context, d *draft, f focus) (time.Time, error) {
	keys := requestKeys(f.requests, f.data)
	requests := len(keys)
	if len(d.versions) == 0 {
		keys = append(keys, channelKey)
	}
	if f.session != "" {
		keys = append(keys, sessionKey(f.session))
	}
	if f.key != "" {
		keys = append(keys, f.key)
	}
	snapshot, err := c.get(ctx, keys...)
	if err != nil {
		return never, err
	}
	found, err := c.decodeRequests(f.requests, snapshot.Records[:requests])
	d.requests = append(d.requests, found...)

	var keyed string
	for i, key := range keys {
		record := snapshot.Records[i]
		switch {
		case err != nil:
			return never, err
		case i < len(f.requests):
		case i < requests:
			continue // data changes only with its request
		case key == channelKey:
			d.channel, err = c.memory.channel.decode(key, record, decode[channelRecord])
		case key == f.key:
			keyed = string(record.Value)
		default:
			d.session, err = c.memory.sessions.decode(key, record, decode[sessionRecord])
		}
		d.versions[key] = record.Version
	}
	if err != nil || keyed == "" {
		return snapshot.Now, err
	}
	return c.readKeyed(ctx, d, keyed)
}

// readKeyed adds the request that a key names. If that is another session's,
// the machine could not judge it, so all that matters is whether the key is free.
func (c *Channel) readKeyed(ctx context.Context, d *draft, id string) (time.Time, error) {
	now, err := c.read(ctx, d, focus{requests: []string{id}, data: true})
	if err != nil || len(d.requests) == 0 {
		return now, err
	}
	if r := d.requests[0]; r.SessionID != d.session.ID {
		if d.requests = nil; r.holdsKey(now) {
			return now, keyTaken(r.Key)
		}
	}
	return now, nil
}

// requestKeys returns the keys of requests, followed by those of their data if it is wanted.
func requestKeys(ids []string, data bool) []string {
	keys := make([]string, 0, 2*len(ids)+3)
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

// decodeRequests reads the records of requestKeys.
func (c *Channel) decodeRequests(ids []string, records []Record) ([]*Request, error) {
	requests := make([]*Request, 0, len(ids))
	for i, id := range ids {
		if records[i].Version == "" {
			continue
		}
		r, err := c.memory.requests.decode(requestKey(id), records[i], decodeRequest)
		if err != nil {
			return nil, err
		}
		if r.Action.Data = ""; len(records) > len(ids) {
			r.Action.Data = string(records[len(ids)+i].Value)
		}
		requests = append(requests, &r)
	}
	return requests, nil
}

// recallRules gives a draft the compiled rules, and reports whether they are still its own.
func (c *Channel) recallRules(d *draft) bool {
	d.rules = c.rules.Load()
	return d.rules != nil && d.rules.settings == d.settings && d.rules.saved.Stamp == d.channel.RulesStamp
}

// loadRules compiles the rules only when they have changed.
func (c *Channel) loadRules(ctx context.Context, d *draft) error {
	if c.recallRules(d) {
		return nil
	}
	snapshot, err := c.get(ctx, channelKey, rulesKey)
	if err != nil {
		return err
	}
	saved, err := decode[rulesRecord](snapshot.Records[1])
	switch {
	case err != nil:
		return err
	case snapshot.Records[0].Version != d.versions[channelKey]:
		return ErrConflict
	case saved.Stamp != d.channel.RulesStamp:
		return errors.New("the store has lost this channel's rules")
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
