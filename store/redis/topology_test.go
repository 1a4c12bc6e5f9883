package redis_test

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/redis/redistest"
	"github.com/nod-approvals/nod/store/storetest"
)

const spare = redistest.SparePort

func TestValkey(t *testing.T) {
	t.Parallel()
	program := os.Getenv("NOD_TEST_VALKEY")
	if _, err := exec.LookPath("valkey-server"); err != nil && program == "" {
		t.Skip("put valkey-server on PATH, or its path in NOD_TEST_VALKEY")
	}
	valkey := redistest.Options{Program: cmp.Or(program, "valkey-server"), Args: documentedUser(t)}
	primary := valkey.Start(t)
	replica := replicate(t, valkey, primary)
	storetest.Run(t, storetest.OpenRedis(t, "redis://nod:hunter2@"+primary.Addr))
	nothingUnconfirmedIsSeen(t, primary, replica)
}

// replicate starts a replica and waits until it is in step.
func replicate(t *testing.T, o redistest.Options, primary *redistest.Server) *redistest.Server {
	o.Args = append([]string{"--replicaof", "127.0.0.1", primary.Port}, o.Args...)
	replica := o.Start(t)
	awaitReplica(t, primary)
	return replica
}

func awaitReplica(t *testing.T, primary *redistest.Server) {
	client := admin(t, primary)
	storetest.Eventually(t, "the replica is in step", func() bool {
		pipe := client.Pipeline()
		pipe.Publish(t.Context(), "test", "")
		confirmed := pipe.Do(t.Context(), "WAIT", 1, 100)
		_, _ = pipe.Exec(t.Context())
		return confirmed.Val() == int64(1) && strings.Contains(client.Info(t.Context(), "replication").Val(), "state=online")
	})
}

func TestNothingUnconfirmedIsSeen(t *testing.T) {
	t.Parallel()
	primary := redistest.Start(t)
	nothingUnconfirmedIsSeen(t, primary, replicate(t, redistest.Options{}, primary))
}

func nothingUnconfirmedIsSeen(t *testing.T, primary, replica *redistest.Server) {
	const unconfirmed = "no replica confirmed"
	ctx := t.Context()
	writer, getter, awaiter := storetest.OpenRedis(t, primary.URL), storetest.OpenRedis(t, primary.URL), storetest.OpenRedis(t, primary.URL)
	if warnings := strings.Join(writer.Warnings(), ""); !strings.Contains(warnings, "set min-replicas-to-write 1") {
		t.Errorf("warned of %q", warnings)
	}

	// A paused replica stays connected, but applies nothing.
	control, c := admin(t, replica), create("a")
	must(t, control.Do(ctx, "CLIENT", "PAUSE", 60_000, "WRITE").Err())
	failures := make(chan error, 3)
	go func() { failures <- writer.Commit(ctx, "ops", c) }()
	go func() {
		_, err := awaiter.Await(ctx, "ops", approvals.Position{})
		failures <- err
	}()
	storetest.Eventually(t, "the primary has it", func() bool { return getter.Client().XLen(ctx, "nod:{ops}:log").Val() == 1 })
	_, err := getter.Get(ctx, "ops", "a")
	for _, err := range []error{err, <-failures, <-failures} {
		wantError(t, err, unconfirmed)
	}

	// It is no way round to repeat the commit, lose the replica or restart the primary.
	replica.Kill()
	primary.Restart()
	wantError(t, writer.Commit(ctx, "ops", c), unconfirmed)
	replica.Restart()
	insist(t, writer, "ops", c)
	wantLog(t, writer, "ops", "a")
}

func TestSentinelFailover(t *testing.T) {
	t.Parallel()
	options := redistest.Options{Args: documentedUser(t)}
	primary := options.Start(t)
	replica := replicate(t, options, primary)
	sentinel := redistest.Options{Sentinel: fmt.Sprintf(`
		sentinel monitor main 127.0.0.1 %s 1
		sentinel down-after-milliseconds main 3000
		sentinel failover-timeout main 3000
		user watcher on >swordfish &* +@all`, primary.Port)}.Start(t)
	wantRefusal(t, sentinel.URL, "redis+sentinel://")

	s := storetest.OpenRedis(t, "redis+sentinel://nod:hunter2@"+sentinel.Addr+"/main?sentinel_username=watcher&sentinel_password=swordfish")
	storetest.Run(t, s)
	first := create("a")
	must(t, s.Commit(t.Context(), "ops", first))

	primary.Kill()
	insist(t, s, "ops", first)
	insist(t, s, "ops", create("b"))
	wantLog(t, s, "ops", "a b")
	wantLog(t, storetest.OpenRedis(t, replica.URL), "ops", "a b")
	_, err := s.Await(t.Context(), "ops", approvals.Position{})
	must(t, err)
}

func TestCluster(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	args := append(documentedUser(t), "--cluster-enabled", "yes", "--cluster-port", spare)
	left, right, standby := redistest.Start(t, args...), redistest.Start(t, args...), redistest.Start(t, args...)
	leftAdmin, rightAdmin, standbyAdmin := admin(t, left), admin(t, right), admin(t, standby)
	must(t, leftAdmin.ClusterAddSlotsRange(ctx, 0, 8191).Err())
	must(t, rightAdmin.ClusterAddSlotsRange(ctx, 8192, 16383).Err())
	for _, pair := range [][2]*redistest.Server{{left, right}, {left, standby}, {right, standby}} {
		bus := admin(t, pair[1]).ConfigGet(ctx, "cluster-port").Val()["cluster-port"]
		must(t, admin(t, pair[0]).Do(ctx, "CLUSTER", "MEET", "127.0.0.1", pair[1].Port, bus).Err())
	}
	storetest.Eventually(t, "the cluster forms", func() bool {
		return strings.Count(leftAdmin.ClusterInfo(ctx).Val()+rightAdmin.ClusterInfo(ctx).Val(), "cluster_state:ok") == 2 &&
			standbyAdmin.ClusterReplicate(ctx, leftAdmin.ClusterMyID(ctx).Val()).Err() == nil
	})
	awaitReplica(t, left)

	s := storetest.OpenRedis(t, "redis+cluster://nod:hunter2@"+left.Addr+"?addr="+right.Addr)
	storetest.Run(t, s)
	if leftAdmin.DBSize(ctx).Val() == 0 || rightAdmin.DBSize(ctx).Val() == 0 {
		t.Error("the channels did not spread over both primaries")
	}

	var writers errgroup.Group
	for i := range 64 {
		writers.Go(func() error { return s.Commit(ctx, fmt.Sprint("spread-", i%8), create(fmt.Sprint(i))) })
	}
	must(t, writers.Wait())

	const channel = "b"
	if slot := leftAdmin.ClusterKeySlot(ctx, channel).Val(); slot > 8191 {
		t.Fatalf("slot %d is not the left primary's", slot)
	}
	must(t, s.Commit(ctx, channel, create("a")))
	left.Kill()
	must(t, standbyAdmin.Do(ctx, "CLUSTER", "FAILOVER", "TAKEOVER").Err())
	insist(t, s, channel, create("b"))
	wantLog(t, s, channel, "a b")
}
