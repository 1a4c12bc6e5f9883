package redis

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/store/internal/batch"
)

const (
	// probeEvery is how stale the knowledge of a primary's replicas may be.
	probeEvery = time.Second

	// replicaWait is under timeout, so that a slow replica is not taken for a dead primary.
	replicaWait = 1500 * time.Millisecond
)

var (
	errReplica     = errors.New("the server is a replica")
	errUnconfirmed = errors.New("no replica confirmed the data: bring one back, or restart nod if they are gone for good")
)

// fenceScript makes the WAIT that follows it cover all that the batch has read
// or found already applied: WAIT covers only its connection's last write. The
// write skips the primary's disk, and the first DEL admits it when memory is full.
const fenceScript = `
redis.set_repl(redis.REPL_REPLICA)
redis.call('DEL', KEYS[1])
redis.call('SET', KEYS[1], '')
return redis.call('DEL', KEYS[1])`

// A lane carries all calls to one primary. Those that are waiting go as one
// pipeline, and so share a connection, an fsync and the wait for a replica.
type lane struct {
	queue   *batch.Queue[*job]
	primary atomic.Pointer[redis.Client]
	alone   atomic.Bool // the primary is known to have no replica to wait for

	// Only the queue's goroutine uses these.
	probed       time.Time
	replicatedAs string // the primary's replication ID when it last had a replica, if it has had one
}

func newLane() *lane {
	l := &lane{}
	l.queue = batch.New(func(jobs []*job) error {
		ctx, cancel := context.WithTimeout(context.Background(), timeout)
		defer cancel()
		err := l.run(ctx, jobs)
		if err != nil {
			l.probed = time.Time{}
		}
		return err
	})
	return l
}

func (l *lane) run(ctx context.Context, jobs []*job) error {
	primary := l.primary.Load()
	if time.Since(l.probed) > probeEvery {
		if err := l.probe(ctx, primary); err != nil {
			return err
		}
	}
	pipe := primary.Pipeline()
	enqueue(ctx, pipe, jobs)
	var fence, replicas *redis.Cmd
	if !l.alone.Load() {
		fence = pipe.Eval(ctx, fenceScript, []string{key(jobs[0].channel, fenceKey)})
		replicas = pipe.Do(ctx, "WAIT", 1, replicaWait.Milliseconds())
	}
	_, _ = pipe.Exec(ctx) // each command holds its own error
	for _, j := range jobs {
		if j.collect(); j.err == nil {
			continue
		}
		if _, answered := errors.AsType[redis.Error](j.err); !answered {
			return j.err
		}
		l.probed = time.Time{} // the server may have lost its script or its role
	}
	if replicas == nil {
		return nil
	}
	if err := firstError(fence, replicas); err != nil {
		return err
	}
	if n, _ := replicas.Int(); n == 0 {
		return errUnconfirmed
	}
	return nil
}

// probe loads the commit script and learns whether to wait for a replica. A
// primary that loses its replicas, or restarts, is still made to wait for one:
// it may be about to be replaced by one of them.
func (l *lane) probe(ctx context.Context, primary *redis.Client) error {
	pipe := primary.Pipeline()
	info := pipe.Info(ctx, "replication")
	pipe.ScriptLoad(ctx, commitScript)
	if _, err := pipe.Exec(ctx); err != nil {
		return err
	}
	fields := parseInfo(info.Val())
	if fields["role"] != "master" {
		return errReplica
	}
	switch id := fields["master_replid"]; {
	case strings.Contains(info.Val(), "state=online"):
		l.replicatedAs = id
	case id != l.replicatedAs && fields["second_repl_offset"] != "-1":
		l.replicatedAs = "" // it was promoted, and may have been the only replica
	}
	l.alone.Store(l.replicatedAs == "")
	l.probed = time.Now()
	return nil
}

func firstError(cmds ...redis.Cmder) error {
	for _, cmd := range cmds {
		if err := cmd.Err(); err != nil {
			return err
		}
	}
	return nil
}
