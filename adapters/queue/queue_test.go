package queue_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

func TestEachEntryGetsItsOwnOutcome(t *testing.T) {
	r := served(t)
	a, b, c := r.post(inSession("s", "A")), r.post(inSession("s", "B")), r.post(inSession("s", "C"))
	pending := r.pending(3)

	r.decide(pending[1].ID, approvals.Approve)
	if got := r.expect(b, approvals.Approved); got.Action.Summary != "B" || got.DecidedBy[0] != "alice" || got.SessionState != approvals.SessionRunning {
		t.Errorf("got %+v", got)
	}
	r.decide(pending[0].ID, approvals.Cancel)
	r.expect(a, approvals.Cancelled)
	r.stop("s")
	r.expect(c, approvals.Stopped)
	r.expect(b, approvals.Approved, approvals.Stopped)
	r.expect(r.post(inSession("s", "D")), approvals.Stopped)
	r.expect(r.post(`{"timeout":"50ms","action":{"summary":"E"}}`), approvals.Expired)
	r.expect(r.post(harmless), approvals.Approved)

	if ttl := r.rdb.TTL(t.Context(), r.replyKey(a)).Val(); ttl < 23*time.Hour || ttl > 24*time.Hour {
		t.Errorf("the reply lasts %v", ttl)
	}
}

func TestRetriesWithOneKeyAreOneRequest(t *testing.T) {
	r := served(t)
	const ask = `{"key":"k","action":{"summary":"Deploy"}}`
	first, second := r.post(ask), r.post(ask)
	r.refused(r.post(`{"key":"k","action":{"summary":"Drop the database"}}`), "already names another action")
	id := r.pending(1)[0].ID
	r.decide(id, approvals.Approve)

	entries := []string{first, second, r.post(ask)}
	for _, entry := range entries {
		if got := r.expect(entry, approvals.Approved); got.ID != id {
			t.Errorf("%s got request %s, want %s", entry, got.ID, id)
		}
	}
	r.stop("")
	for _, entry := range entries {
		r.expect(entry, approvals.Approved, approvals.Stopped)
	}
}

func TestBrokenEntriesAreAnsweredAndBlockNothing(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	patient := agent{t, r.rdb.(*redis.Client).WithTimeout(time.Minute), r.name} // 64 MiB can take a while
	entries := map[string]string{r.add("*", "jsn", deploy): "no field named json", r.add("*", "json", deploy, "timeout", "1m"): `"timeout"`}
	for body, cause := range map[string]string{
		``:                   "ends too early",
		`{"action":`:         "ends too early",
		`[1]`:                "must be an object",
		`null`:               "needs a summary",
		"{\"key\":\"\xff\"}": "not UTF-8",
		`{"acton":{}}`:       `"acton"`,
		`{"timeout":"soon","action":{"summary":"x"}}`:                                 "timeout",
		`{"action":{"data":"` + strings.Repeat("x", approvals.MaxDataBytes+1) + `"}}`: "limit is 1 MiB",
		strings.Repeat(" ", 64<<20+1):                                                 "limit is 64 MiB",
		`{"type":"approve","id":"x"}`:                                                 "type must be one of",
		`{"type":"result","status":"completed"}`:                                      "exactly one of",
		`{"type":"withdraw","id":"x","key":"y"}`:                                      "exactly one of",
		`{"type":"result","key":"k","status":"completed"}`:                            "no request has the key",
		`{"type":"withdraw","id":"x","output":""}`:                                    `"output"`,
		`{"type":"withdraw","entry":"5-5"}`:                                           "made no request",
		`{"type":"end"}`:                                                              "needs the name",
		`{"type":"end","session":"never"}`:                                            "no session",
	} {
		entries[patient.post(body)] = cause
	}
	good := r.post(harmless)
	r.serve()
	for entry, cause := range entries {
		r.refused(entry, cause)
	}
	r.expect(good, approvals.Approved)
	r.pending(0)
}

func TestKeysOfTheWrongTypeBlockNothing(t *testing.T) {
	t.Parallel()
	r, ctx := newRig(t), t.Context()
	check(t, r.rdb.Set(ctx, "nod:{ops}:queue:mail-bot", "oops", 0).Err())
	r.serve()
	entry := r.post(deploy)
	id := r.pending(1)[0].ID
	check(t, r.rdb.Set(ctx, r.replyKey(entry), "oops", 0).Err())
	r.decide(id, approvals.Approve)
	approvalstest.Eventually(t, "the reply is a stream", func() bool { return r.rdb.Type(ctx, r.replyKey(entry)).Val() == "stream" })
	r.expect(entry, approvals.Approved)

	check(t, r.rdb.Del(ctx, "nod:{ops}:queue:mail-bot").Err())
	mail := r.as("mail-bot")
	mail.expect(mail.post(harmless), approvals.Approved)
}

func TestAnAgentsOwnIDs(t *testing.T) {
	r := served(t)
	r.expect(r.add("1-1", "json", deploy), approvals.Expired)

	for i, id := range []string{"99999999999999-0", "18446744073709551615-18446744073709551615"} {
		r.add(id, "json", deploy)
		if expires := r.pending(i + 1)[i].ExpiresAt; time.Until(expires) > approvals.DefaultTimeout {
			t.Errorf("entry %s expires at %v", id, expires)
		}
	}

	// A new queue starts its IDs afresh, and may repeat one.
	check(t, r.rdb.Del(t.Context(), deployQueue).Err())
	r.add("1-1", "json", inSession("s", "Another"))
	r.expect(r.post(harmless), approvals.Approved)
	if got := r.expect("1-1", approvals.Expired); got.Action.Summary != "Another" {
		t.Errorf("the old reply stands: %+v", got)
	}
}

func TestOnlyConfiguredQueuesAreRead(t *testing.T) {
	r := served(t)
	guest := r.as("guest")
	entry := guest.post(harmless)
	r.expect(r.post(harmless), approvals.Approved)
	if r.rdb.XLen(t.Context(), "nod:{ops}:queue:guest").Val() != 1 {
		t.Fatal("the stranger's entry was taken")
	}

	settings := approvalstest.Settings()
	settings.Agents["guest"] = approvals.Agent{Channels: []string{"ops"}}
	r.service.Reload(settings)
	guest.expect(entry, approvals.Approved)
}

func TestRequestsAreNumberedInTheOrderPosted(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	for i := range 200 {
		r.post(fmt.Sprintf(`{"session":"s","project":"p%d","action":{"summary":"%d"}}`, min(i, 1), i))
	}
	r.serve()
	for i, request := range r.pending(200) {
		if request.Action.Summary != strconv.Itoa(i) || request.Project != "p0" {
			t.Fatalf("request %d is %q in project %s", i, request.Action.Summary, request.Project)
		}
	}
}

func TestNothingOvertakesItsAsk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	want := map[string]approvals.Status{}
	for i := range 10 {
		byEntry := r.post(deploy)
		want[byEntry] = approvals.Withdrawn
		want[r.post(`{"type":"withdraw","entry":"`+byEntry+`"}`)] = approvals.Withdrawn

		want[r.post(fmt.Sprintf(`{"key":"w%d","action":{"summary":"x"}}`, i))] = approvals.Withdrawn
		want[r.add("*", "type", "withdraw", "json", fmt.Sprintf(`{"key":"w%d"}`, i))] = approvals.Withdrawn

		done := r.post(harmless)
		want[done] = approvals.Approved
		want[r.post(`{"type":"Result","entry":"`+done+`","status":"completed"}`)] = approvals.Approved

		session := fmt.Sprint("s", i)
		want[r.post(inSession(session, "before"))] = approvals.Withdrawn
		want[r.post(`{"type":"end","session":"`+session+`"}`)] = "ended"
		r.post(inSession(session, "after"))
	}
	r.serve()
	for entry, status := range want {
		r.expect(entry, status)
	}
	for _, request := range r.pending(10) {
		if request.Action.Summary != "after" {
			t.Errorf("%q is pending", request.Action.Summary)
		}
	}
}

func TestWithdrawing(t *testing.T) {
	r := served(t)
	kept, dropped := r.post(deploy), r.post(deploy)
	id := r.pending(2)[0].ID

	mail := r.as("mail-bot")
	mail.refused(mail.post(`{"type":"withdraw","id":"`+id+`"}`), "no request")
	mail.refused(mail.post(`{"type":"withdraw","entry":"`+kept+`"}`), "no request")

	r.expect(r.post(`{"type":"withdraw","entry":"`+dropped+`"}`), approvals.Withdrawn)
	r.expect(dropped, approvals.Withdrawn)
	r.decide(id, approvals.Approve)
	r.expect(kept, approvals.Approved)
	r.refused(r.post(`{"type":"withdraw","entry":"`+kept+`"}`), "already approved by alice")
}

func TestAFloodStarvesNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	const flood = 5000
	_, err := r.rdb.Pipelined(t.Context(), func(p redis.Pipeliner) error {
		for range flood {
			p.XAdd(t.Context(), &redis.XAddArgs{Stream: deployQueue, Values: []string{"json", harmless}})
		}
		return nil
	})
	check(t, err)
	mail := r.as("mail-bot")
	entry := mail.post(harmless)
	stop := r.serve()
	id := mail.expect(entry, approvals.Approved).ID
	stop()

	events, err := r.ops.Events(t.Context(), approvals.LogRange{Limit: flood})
	check(t, err)
	if !slices.ContainsFunc(events, func(e approvals.Event) bool { return e.Request == id }) {
		t.Error("half of the flood went first")
	}
}

func TestWaitersCostNoConnection(t *testing.T) {
	r := served(t)
	for i := range 300 {
		r.post(inSession(fmt.Sprint(i%30), "x"))
	}
	r.pending(300)
	if n := strings.Count(r.rdb.ClientList(t.Context()).Val(), "\n"); n > 20 {
		t.Errorf("%d connections", n)
	}
}

func TestCluster(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	var nodes []*redis.Client
	var servers []*redistest.Server
	for i := range 2 {
		server := redistest.Start(t, "--cluster-enabled", "yes", "--cluster-port", redistest.SparePort)
		node := connect(t, &redis.Options{Addr: server.Addr})
		check(t, node.ClusterAddSlotsRange(ctx, i*8192, i*8192+8191).Err())
		nodes, servers = append(nodes, node), append(servers, server)
	}
	bus := nodes[1].ConfigGet(ctx, "cluster-port").Val()["cluster-port"]
	check(t, nodes[0].Do(ctx, "CLUSTER", "MEET", "127.0.0.1", servers[1].Port, bus).Err())
	approvalstest.Eventually(t, "the cluster forms", func() bool {
		return strings.Count(nodes[0].ClusterInfo(ctx).Val()+nodes[1].ClusterInfo(ctx).Val(), "cluster_state:ok") == 2
	})

	r := rigOn(t, servers[0], "redis+cluster://"+servers[0].Addr, approvalstest.Settings())
	r.serve()
	for _, node := range nodes {
		grantAccess(t, node)
	}
	client := redis.NewClusterClient(&redis.ClusterOptions{Addrs: []string{servers[0].Addr}, Username: queue.User(r.name), Password: password})
	t.Cleanup(func() { _ = client.Close() })
	limited := agent{t, client, r.name}

	entry := limited.post(deploy)
	r.decide(r.pending(1)[0].ID, approvals.Approve)
	limited.expect(entry, approvals.Approved)
	r.stop("")
	limited.expect(entry, approvals.Approved, approvals.Stopped)
}
