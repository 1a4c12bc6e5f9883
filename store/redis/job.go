package redis

import (
	"context"
	"fmt"

	"github.com/redis/go-redis/v9"
)

// A job is one caller's part of a pipeline: either a commit or other commands.
// All of it must be harmless to repeat.
type job struct {
	channel string
	bytes   int    // about how much it sends or receives
	group   string // commits of one group may share a transaction
	commit  []any
	build   func(redis.Pipeliner)

	// The lane sets these.
	cmds   []redis.Cmder
	answer *redis.Cmd // the commit itself, or the EXEC that ran it
	place  int        // of the commit in that EXEC's reply
	result int64      // of the commit
	err    error
}

// enqueue adds the jobs to a pipeline. Commits go in transactions, only for
// speed: Redis reads 16 KiB of a connection at a time, and syncs its log after
// each read that led to a write. A transaction is one write and so one sync.
func enqueue(ctx context.Context, pipe redis.Pipeliner, jobs []*job) {
	groups := map[string][]*job{}
	for _, j := range jobs {
		if j.commit != nil {
			groups[j.group] = append(groups[j.group], j)
			continue
		}
		start := pipe.Len()
		j.build(pipe)
		j.cmds = pipe.Cmds()[start:]
	}
	for _, group := range groups {
		if len(group) == 1 {
			j := group[0]
			j.answer = pipe.Do(ctx, j.commit...)
			j.cmds = []redis.Cmder{j.answer}
			continue
		}
		pipe.Do(ctx, "MULTI")
		for _, j := range group {
			j.cmds = []redis.Cmder{pipe.Do(ctx, j.commit...)}
		}
		exec := pipe.Do(ctx, "EXEC")
		for i, j := range group {
			j.cmds, j.answer, j.place = append(j.cmds, exec), exec, i
		}
	}
}

// collect takes the job's outcome from the pipeline's replies.
func (j *job) collect() {
	if j.err = firstError(j.cmds...); j.err != nil || j.commit == nil {
		return
	}
	reply := j.answer.Val()
	if replies, ok := reply.([]any); ok {
		reply = replies[j.place]
	}
	switch reply := reply.(type) {
	case int64:
		j.result = reply
	case error:
		j.err = reply
	default:
		j.err = fmt.Errorf("unexpected reply to a commit: %v", reply)
	}
}
