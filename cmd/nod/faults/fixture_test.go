//go:build unix

package faults

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/httpapi"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

// eachFixture runs a test on a copy of each store that any version has written.
func eachFixture(t *testing.T, test func(*rig, memo)) {
	t.Parallel()
	for format := 1; format <= approvals.Format; format++ {
		for _, kind := range storeKinds {
			t.Run(fmt.Sprint(kind, "-", format), func(t *testing.T) {
				t.Parallel()
				r := newRig(t)
				test(r, r.unpack(filepath.Join(fixtureDir(format), kind)))
			})
		}
	}
}

func (r *rig) unpack(fixture string) (m memo) {
	text, err := decompress(fixture + ".json.gz")
	r.must(err)
	r.must(json.Unmarshal(text, &m))
	store, err := decompress(fixture + ".store.gz")
	r.must(err)
	if filepath.Base(fixture) == "embedded" {
		r.must(os.Mkdir(r.site.DataDir(), 0o700))
		r.must(os.WriteFile(r.place().File(), store, 0o600))
		return m
	}
	dir := r.TempDir()
	r.must(os.WriteFile(filepath.Join(dir, "dump.rdb"), store, 0o600))
	server, err := redistest.Launch(dir, "--appendonly", "no") // or it would ignore the snapshot
	r.must(err)
	r.Cleanup(server.Kill)
	r.on(server)
	return m
}

// stillStore is a store whose clock stands still.
type stillStore struct {
	approvals.Store
	now time.Time
}

func (s stillStore) Get(ctx context.Context, channel string, keys ...string) (approvals.Snapshot, error) {
	snapshot, err := s.Store.Get(ctx, channel, keys...)
	snapshot.Now = s.now
	return snapshot, err
}

func (s stillStore) Commit(ctx context.Context, channel string, c approvals.Commit) error {
	c.Before = time.Time{}
	return s.Store.Commit(ctx, channel, c)
}

// With the clock put back, this version says all that the one that wrote the store said.
func TestOldStoresReadAsTheyWereWritten(t *testing.T) {
	eachFixture(t, func(r *rig, m memo) {
		settings := approvalstest.Settings()
		settings.Channels[nodtest.Channel].Quorum[risk.Destructive] = 2
		service := approvals.New(stillStore{r.openStore().Store(), m.At}, settings, approvalstest.Log(r.T))
		server := httptest.NewServer(httpapi.New(service, httpapi.Options{}))
		defer server.Close()
		for path, then := range m.Answers {
			var old, current any
			r.must(json.Unmarshal(then, &old))
			r.must(json.Unmarshal(r.fetch(server.URL, path), &current))
			if !holds(current, old) {
				r.Errorf("%s was\n%s\nand is\n%s", path, then, encode(current))
			}
		}

		r.replicas = []*replica{{}}
		r.replicas[0].url.Store(&server.URL)
		if again := r.do(nodtest.Agent, requestPath("key:pending"), nil); again.ID != m.Requests["pending"].ID {
			r.Errorf("the key now names %s", again.ID)
		}
		r.decide(nodtest.Bob, m.Requests["voted"], approvals.Decision{Verdict: approvals.Approve})
		if got := r.want(m.Requests["voted"].ID, approvals.Approved).Explain(); got != "approved by alice and bob" {
			r.Errorf("after a second vote it is %s", got)
		}
	})
}

// holds reports whether decoded JSON has all of an older version's. New fields are welcome.
func holds(current, old any) bool {
	switch old := old.(type) {
	case map[string]any:
		fields, _ := current.(map[string]any)
		for name, value := range old {
			if name != "version" && !holds(fields[name], value) { // a session's is a hash of all its fields
				return false
			}
		}
		return true
	case []any:
		items, _ := current.([]any)
		for i, value := range old {
			if len(items) != len(old) || !holds(items[i], value) {
				return false
			}
		}
		return len(items) == len(old)
	}
	return current == old
}

// The binary takes a store up long after its deadlines, and carries on.
func TestOldStoresAreServed(t *testing.T) {
	eachFixture(t, func(r *rig, m memo) {
		r.site.Settings = fixtureSettings
		r.addReplicas(1)
		for name, status := range map[string]approvals.Status{
			"completed": approvals.Approved, "edited": approvals.Approved, "cancelled": approvals.Cancelled,
			"withdrawn": approvals.Withdrawn, "stopped": approvals.Stopped, "expired": approvals.Expired,
			"voted": approvals.Expired, "held": approvals.Expired,
		} {
			r.want(m.Requests[name].ID, status)
		}
		if note := r.want(m.Requests["pending"].ID, approvals.Expired).Note; note != "" {
			r.Errorf("nod has forgotten a card: %s", note)
		}
		for _, reply := range m.Replies {
			r.wantReply(reply, approvals.Expired)
		}
		if report := r.verify(r.replicas[0].URL, m.Head); report.Fault != nil || !report.Anchored {
			r.Error(report)
		}

		for text, status := range map[string]approvals.Status{"make test": approvals.Approved, "make mischief": approvals.Cancelled} {
			ask := command("new", text)
			ask.Workspace = "/srv/shop"
			if got := r.ask(ask); got.Status != status || !strings.HasPrefix(got.DecidedBy[0], "rule:") {
				r.Errorf("%s is %s", text, got.Explain())
			}
		}
		r.eventually("the unanswered warning has stopped its session", func() bool { return r.ask(command("wary", "ls")).Status == approvals.Stopped })
		r.want(r.ask(command("halted", "ls")).ID, approvals.Stopped)
		r.tap(r.rooms[0], m.Notice, m.Notice.Parts[0], "Resume")
		r.eventually("the old button has lifted the stop", func() bool { return r.ask(command("halted", "ls")).Status == approvals.Approved })
	})
}
