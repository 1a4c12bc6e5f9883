package queue_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/store/redis/redistest"
	"github.com/nod-approvals/nod/store/storetest"
)

const (
	deployQueue = "nod:{ops}:queue:deploy-bot"
	deploy      = `{"action":{"summary":"Deploy v42"}}`
	harmless    = `{"action":{"kind":"read","target":"/srv/shop/README.md"},"workspace":"/srv/shop"}`
)

var alice = approvalstest.Alice

// A rig is a real Redis with the engine on it, and the agent deploy-bot.
type rig struct {
	agent
	server  *redistest.Server
	service *approvals.Service
	ops     *approvals.Channel
}

// newRig does not serve the queue yet.
func newRig(t testing.TB) *rig {
	t.Helper()
	server := redistest.Start(t, "--appendfsync", "no") // enough to survive a kill
	return rigOn(t, server, server.URL, approvalstest.Settings())
}

func rigOn(t testing.TB, server *redistest.Server, url string, settings *approvals.Settings) *rig {
	t.Helper()
	store := storetest.OpenRedis(t, url)
	service, ops := approvalstest.Start(t, store, settings)
	return &rig{agent{t, store.Client(), "deploy-bot"}, server, service, ops}
}

func served(t *testing.T) *rig {
	t.Helper()
	t.Parallel()
	r := newRig(t)
	r.serve()
	return r
}

// downWithOnePending takes up one ask, and then stops serving the queue.
func downWithOnePending(t *testing.T) (r *rig, entry, id string) {
	t.Helper()
	t.Parallel()
	r = newRig(t)
	halt := r.serve()
	defer halt()
	entry = r.post(deploy)
	return r, entry, r.pending(1)[0].ID
}

func (r *rig) serve() (stop func()) { return r.serveWith(r.rdb) }

func (r *rig) serveWith(rdb redis.UniversalClient) (stop func()) {
	return approvalstest.Go(r.t, func(ctx context.Context) { queue.Run(ctx, r.service, rdb) })
}

// pending waits until n requests are pending, and deploy-bot's queue is empty.
func (r *rig) pending(n int) []approvals.Request {
	r.t.Helper()
	var requests []approvals.Request
	approvalstest.Eventually(r.t, fmt.Sprint(n, " requests are pending"), func() bool {
		queued, err := r.rdb.XLen(r.t.Context(), deployQueue).Result()
		requests, _ = r.ops.Pending(r.t.Context(), approvals.Page{Limit: 1000})
		return err == nil && queued == 0 && len(requests) == n
	})
	return requests
}

func (r *rig) decide(id string, verdict approvals.Verdict) {
	r.t.Helper()
	_, err := r.ops.Decide(r.t.Context(), alice, id, approvals.Decision{Verdict: verdict})
	check(r.t, err)
}

func (r *rig) stop(session string) {
	r.t.Helper()
	_, err := r.ops.StopSession(r.t.Context(), alice, approvals.SessionID(r.name, session))
	check(r.t, err)
}

func (r *rig) resume(session string) {
	r.t.Helper()
	_, err := r.ops.ResumeSession(r.t.Context(), alice, approvals.SessionID(r.name, session), 0)
	check(r.t, err)
}

// An agent is a plain Redis client on the channel ops.
type agent struct {
	t    testing.TB
	rdb  redis.UniversalClient
	name string
}

func (a agent) as(name string) agent { return agent{a.t, a.rdb, name} }

func (a agent) post(body string) (entry string) { return a.add("*", "json", body) }

func (a agent) add(id string, fields ...string) (entry string) {
	a.t.Helper()
	entry, err := a.rdb.XAdd(a.t.Context(), &redis.XAddArgs{Stream: "nod:{ops}:queue:" + a.name, ID: id, Values: fields}).Result()
	check(a.t, err)
	return entry
}

type reply struct {
	approvals.Request
	Error string `json:"error"`
}

func (a agent) replyKey(entry string) string { return "nod:{ops}:reply:" + a.name + ":" + entry }

// replies waits until an entry has at least n replies, and returns them all.
func (a agent) replies(entry string, n int) []reply {
	a.t.Helper()
	var replies []reply
	for after := "0"; len(replies) < n; {
		streams, err := a.rdb.XRead(a.t.Context(), &redis.XReadArgs{Streams: []string{a.replyKey(entry), after}, Block: 30 * time.Second}).Result()
		if err != nil {
			a.t.Fatalf("reply %d to %s: %v", len(replies)+1, entry, err)
		}
		for _, message := range streams[0].Messages {
			var r reply
			check(a.t, json.Unmarshal([]byte(message.Values["json"].(string)), &r))
			replies, after = append(replies, r), message.ID
		}
	}
	return replies
}

// expect waits for an entry's replies, checks their statuses, and returns the last.
func (a agent) expect(entry string, statuses ...approvals.Status) reply {
	a.t.Helper()
	replies := a.replies(entry, len(statuses))
	for i, r := range replies {
		if i >= len(statuses) || r.Status != statuses[i] {
			a.t.Fatalf("reply %d to %s is %s %s, want the replies %v", i+1, entry, r.Status, r.Error, statuses)
		}
	}
	return replies[len(replies)-1]
}

func (a agent) refused(entry, cause string) {
	a.t.Helper()
	if got := a.expect(entry, "invalid"); !strings.Contains(got.Error, cause) {
		a.t.Errorf("the error %q does not say %q", got.Error, cause)
	}
}

func connect(t testing.TB, options *redis.Options) *redis.Client {
	options.ReadTimeout = time.Minute // some entries are huge, and the machine may be busy
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}

func inSession(session, summary string) string {
	return fmt.Sprintf(`{"session":%q,"action":{"summary":%q}}`, session, summary)
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
