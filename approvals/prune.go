package approvals

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"time"
)

// Prune deletes the requests that settled before a time, and the sessions that
// ended before it and have none left. It spares stopped sessions, and requests
// whose keys are still in use. related names other parts' records of a request
// or session, or of a session's stop as SESSION-COUNT, which go with it.
func (c *Channel) Prune(ctx context.Context, before time.Time, related func(id string) []string) error {
	if latest := time.Now().Add(-KeyLife); before.After(latest) {
		before = latest
	}
	for {
		requests, _, err := c.History(ctx, Filter{Until: before}, Page{Limit: 200})
		if err != nil {
			return err
		}
		if len(requests) == 0 {
			return c.pruneSessions(ctx, before, related)
		}
		if err := c.pruneRequests(ctx, requests, related); err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
}

func (c *Channel) pruneRequests(ctx context.Context, listed []Request, related func(string) []string) error {
	var keys []string
	for _, r := range listed {
		keys = append(keys, requestKey(r.ID))
		if r.basis.Key != "" {
			keys = append(keys, r.basis.Key)
		}
	}
	snapshot, err := c.store.Get(ctx, c.name, keys...)
	if err != nil {
		return err
	}
	commit := Commit{ID: NewID()}
	records := map[string]Record{}
	for i, key := range keys {
		records[key] = snapshot.Records[i]
		commit.Checks = append(commit.Checks, Check{key, snapshot.Records[i].Version})
	}
	for _, stale := range listed {
		r, err := decodeRequest(records[requestKey(stale.ID)])
		if err != nil {
			return err
		}
		commit.Remove = append(commit.Remove, r.members()...)
		commit.Deletes = slices.Concat(commit.Deletes, requestKeys([]string{stale.ID}, true), related(stale.ID))
		for revision := range r.Revision {
			commit.Deletes = append(commit.Deletes, earlierDataKey(r.ID, revision))
		}
		if key := stale.basis.Key; string(records[key].Value) == stale.ID { // a newer request may have it now
			commit.Deletes = append(commit.Deletes, key)
		}
	}
	return c.store.Commit(ctx, c.name, commit)
}

func (c *Channel) pruneSessions(ctx context.Context, before time.Time, related func(string) []string) error {
	page := Range{Index: sessionsIndex(AllSessions), Before: sortable(before), Limit: sweepPage}
	for {
		members, err := c.store.Range(ctx, c.name, page)
		if err != nil || len(members) == 0 {
			return err
		}
		page.After = members[len(members)-1]
		for _, id := range afterTimes(members) {
			if err := c.pruneSession(ctx, id, before, related); err != nil && !errors.Is(err, ErrConflict) {
				return err
			}
		}
	}
}

func (c *Channel) pruneSession(ctx context.Context, id string, before time.Time, related func(string) []string) error {
	d, err := c.load(ctx, focus{session: id})
	if err != nil || d.session.Stop.On || d.session.Pauses > 0 || d.session.EndedAt.IsZero() || !d.session.EndedAt.Before(before) {
		return err
	}
	if left, err := c.Timeline(ctx, id, Page{Limit: 1}); err != nil || len(left) > 0 {
		return err
	}
	deletes := append(related(id), sessionKey(id))
	for stop := range d.session.Stop.Count { // a new session of that name counts from 1 again
		deletes = append(deletes, related(id+"-"+strconv.Itoa(stop+1))...)
	}
	return c.store.Commit(ctx, c.name, Commit{ID: NewID(), Checks: d.checks(), Deletes: deletes, Remove: d.session.members()})
}
