package approvals

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Requests reads requests as they are stored, in the order of ids, without
// SessionState and without those that do not exist.
func (c *Channel) Requests(ctx context.Context, ids []string, withData bool) ([]Request, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	snapshot, err := c.get(ctx, requestKeys(ids, withData)...)
	if err != nil {
		return nil, err
	}
	found, err := c.decodeRequests(ids, snapshot.Records)
	requests := make([]Request, len(found))
	for i, r := range found {
		requests[i] = *r
	}
	return requests, err
}

// A Page selects part of a list.
type Page struct {
	After string // the ID of the last item of the page before
	Limit int    // default 50, at most 1,000
	Data  bool   // include the actions' data
}

func (p Page) limit() int { return min(cmp.Or(max(p.Limit, 0), 50), 1000) }

// PendingIDs lists the IDs of pending requests, oldest first.
func (c *Channel) PendingIDs(ctx context.Context, page Page) ([]string, error) {
	r := Range{Index: pendingIndex, Limit: page.limit()}
	if page.After != "" {
		r.After = page.After + "/~" // past its session
	}
	members, err := c.store.Range(ctx, c.name, r)
	for i, member := range members {
		members[i], _, _ = strings.Cut(member, "/")
	}
	return members, err
}

// Pending lists the pending requests, oldest first. One that settled while the
// list was read may be among them.
func (c *Channel) Pending(ctx context.Context, page Page) ([]Request, error) {
	ids, err := c.PendingIDs(ctx, page)
	if err != nil {
		return nil, err
	}
	return c.Requests(ctx, ids, page.Data)
}

// Timeline lists a session's requests in the given stages, or in all, newest first.
func (c *Channel) Timeline(ctx context.Context, session string, page Page, stages ...Stage) ([]Request, error) {
	if !isID(session) {
		return nil, nil
	}
	if len(stages) == 0 {
		stages = Stages()
	}
	indexes := make([]string, len(stages))
	for i, stage := range stages {
		indexes[i] = stageIndex(session, stage)
	}
	ids, err := c.newest(ctx, indexes, Range{Before: page.After, Limit: page.limit()})
	if err != nil {
		return nil, err
	}
	return c.Requests(ctx, ids, page.Data)
}

// newest returns the last members of several indexes together, last first.
func (c *Channel) newest(ctx context.Context, indexes []string, r Range) ([]string, error) {
	var all []string
	for _, index := range indexes {
		r.Index, r.Reverse = index, true
		members, err := c.store.Range(ctx, c.name, r)
		if err != nil {
			return nil, err
		}
		all = append(all, members...)
	}
	slices.Sort(all)
	all = slices.Compact(all) // a request can move on between two reads
	slices.Reverse(all)
	return all[:min(len(all), r.Limit)], nil
}

// Tally counts a session's requests by stage.
func (c *Channel) Tally(ctx context.Context, session string) (map[Stage]int, error) {
	tally := map[Stage]int{}
	for _, stage := range Stages() {
		var err error
		if tally[stage], err = c.store.Count(ctx, c.name, stageIndex(session, stage)); err != nil {
			return nil, err
		}
	}
	return tally, nil
}

// A ChangedFile sums up a session's completed edits of one file.
type ChangedFile struct {
	Path     string   `json:"path"`
	Added    int      `json:"lines_added"`
	Removed  int      `json:"lines_removed"`
	Requests []string `json:"requests"` // oldest first; each has its diff as data
}

// ChangedFiles lists the files of a session's last 1,000 completed edits, by path.
func (c *Channel) ChangedFiles(ctx context.Context, session string) ([]ChangedFile, error) {
	if !isID(session) {
		return nil, nil
	}
	ids, err := c.newest(ctx, []string{editsIndex(session)}, Range{Limit: 1000})
	if err != nil {
		return nil, err
	}
	edits, err := c.Requests(ctx, ids, false)
	slices.SortFunc(edits, func(a, b Request) int {
		return cmp.Or(cmp.Compare(a.Action.Target, b.Action.Target), cmp.Compare(a.ID, b.ID))
	})
	var files []ChangedFile
	for _, edit := range edits {
		if len(files) == 0 || files[len(files)-1].Path != edit.Action.Target {
			files = append(files, ChangedFile{Path: edit.Action.Target})
		}
		file := &files[len(files)-1]
		file.Added, file.Removed = file.Added+edit.Added, file.Removed+edit.Removed
		file.Requests = append(file.Requests, edit.ID)
	}
	return files, err
}

// A SessionList names a list of sessions.
type SessionList string

// The lists.
const (
	AllSessions     SessionList = "all"
	LiveSessions    SessionList = "live"    // not ended
	StoppedSessions SessionList = "stopped" // by a stop of their own
)

// Sessions lists sessions, the last to start first.
func (c *Channel) Sessions(ctx context.Context, list SessionList, page Page) ([]Session, error) {
	list, err := OneOf("list", list, []SessionList{AllSessions, LiveSessions, StoppedSessions})
	if err != nil {
		return nil, err
	}
	r := Range{Index: sessionsIndex(list), Reverse: true, Limit: page.limit()}
	if page.After != "" {
		last, err := c.Session(ctx, page.After)
		if err != nil {
			return nil, err
		}
		r.Before = sortable(last.StartedAt) + "/" + last.ID
	}
	members, err := c.store.Range(ctx, c.name, r)
	if err != nil {
		return nil, err
	}
	keys := []string{channelKey}
	for _, id := range afterTimes(members) {
		keys = append(keys, sessionKey(id))
	}
	snapshot, err := c.store.Get(ctx, c.name, keys...)
	if err != nil {
		return nil, err
	}
	s := state{settings: c.Settings()}
	if s.channel, err = decode[channelRecord](snapshot.Records[0]); err != nil {
		return nil, err
	}
	var sessions []Session
	for _, record := range snapshot.Records[1:] {
		if s.session, err = decode[sessionRecord](record); err != nil {
			return nil, err
		}
		if s.session.exists() {
			sessions = append(sessions, s.sessionView())
		}
	}
	return sessions, nil
}

// afterTimes returns the IDs in members of the form TIME/ID.
func afterTimes(members []string) []string {
	ids := make([]string, len(members))
	for i, member := range members {
		_, ids[i], _ = strings.Cut(member, "/")
	}
	return ids
}

// Overview tells how the channel stands.
func (c *Channel) Overview(ctx context.Context) (Overview, error) {
	d, err := c.update(ctx, focus{}, unchanged)
	if err != nil {
		return Overview{}, err
	}
	overview := Overview{Name: c.name, Mode: d.channelMode(), Stop: d.channel.Stop}
	if overview.Pending, err = c.store.Count(ctx, c.name, pendingIndex); err != nil {
		return Overview{}, err
	}
	if overview.Sessions, err = c.store.Count(ctx, c.name, sessionsIndex(LiveSessions)); err != nil {
		return Overview{}, err
	}
	oldest, err := c.Pending(ctx, Page{Limit: 1})
	if len(oldest) > 0 {
		overview.Oldest = oldest[0].CreatedAt
	}
	return overview, err
}

// Rules lists the configuration's rules and then the remembered ones, with their use.
func (c *Channel) Rules(ctx context.Context) ([]Rule, error) {
	s, err := c.update(ctx, focus{}, unchanged)
	if err != nil {
		return nil, err
	}
	rules := slices.Clone(s.rules.all)
	var counts errgroup.Group
	counts.SetLimit(64)
	for i := range rules {
		counts.Go(func() (err error) {
			rules[i].Uses, err = c.store.Count(ctx, c.name, usesIndex(rules[i].ID))
			return err
		})
	}
	return rules, counts.Wait()
}
