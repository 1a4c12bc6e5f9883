package queue

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

const (
	// blockFor bounds a blocking read, so that a dead connection is noticed.
	blockFor = time.Second

	// The shared read takes few entries of each queue, since any may be huge.
	// An agent's own reads then fill its batch, while the entries are small.
	firstRead    = 4
	batchEntries = 128
	batchBytes   = 1 << 20
)

// An intake reads a channel's queues. It keeps no cursor, but always reads a
// queue from its start, so it does not matter which IDs an agent picks or
// whether it deletes its queue. A queue is left out while it has a batch under way.
type intake struct {
	channel *approvals.Channel
	ledger  *ledger
	replier *replier

	busy   map[string]bool // agents with a batch under way
	broken map[string]bool // agents whose queue is not a stream
	notice string          // the ID of the last notice read from the stream taken

	checked time.Time // when clock was read, and broken was renewed
	clock   time.Time // the store's
}

// run reads until ctx ends or Redis fails, and takes each batch up in group.
func (in *intake) run(ctx context.Context, group *errgroup.Group) error {
	in.busy, in.notice = map[string]bool{}, "0"
	for {
		if age := time.Since(in.checked); age > time.Minute || age > blockFor && len(in.broken) > 0 {
			if err := in.check(ctx); err != nil {
				return err
			}
		}
		streams, err := in.read(ctx)
		if wrongType(err) {
			err = in.check(ctx)
		}
		if err != nil && !errors.Is(err, redis.Nil) {
			return fmt.Errorf("read the queues: %w", err)
		}
		now := in.clock.Add(time.Since(in.checked))
		for _, stream := range streams {
			agent, isQueue := strings.CutPrefix(stream.Stream, in.ledger.queue(""))
			if !isQueue {
				in.release(stream.Messages)
				continue
			}
			in.busy[agent] = true
			group.Go(func() error { return in.take(ctx, agent, stream.Messages, now) })
		}
	}
}

// check reads the store's clock, and finds the queues that would fail the shared read.
func (in *intake) check(ctx context.Context) error {
	types := map[string]*redis.StatusCmd{}
	if _, err := in.ledger.rdb.Pipelined(ctx, func(p redis.Pipeliner) error {
		for _, agent := range in.ledger.agents {
			types[agent] = p.Type(ctx, in.ledger.queue(agent))
		}
		return nil
	}); err != nil {
		return err
	}
	broken := map[string]bool{}
	for agent, cmd := range types {
		if kind := cmd.Val(); kind != "stream" && kind != "none" {
			if broken[agent] = true; !in.broken[agent] {
				in.channel.Log().Error("a queue is not a stream; delete its key", "key", in.ledger.queue(agent), "type", kind)
			}
		}
	}
	now, err := in.channel.Records().Now(ctx)
	in.broken, in.clock, in.checked = broken, now, time.Now()
	return err
}

// read waits for entries in the idle queues, or for a notice that a queue is idle again.
func (in *intake) read(ctx context.Context) ([]redis.XStream, error) {
	names, after := []string{in.ledger.taken()}, []string{in.notice}
	for _, agent := range in.ledger.agents {
		if !in.busy[agent] && !in.broken[agent] {
			names, after = append(names, in.ledger.queue(agent)), append(after, "0")
		}
	}
	// The client cannot break a read off. It changes nothing, so it may end by itself.
	done := make(chan *redis.XStreamSliceCmd, 1)
	go func() {
		done <- in.ledger.rdb.XRead(ctx, &redis.XReadArgs{Streams: append(names, after...), Count: firstRead, Block: blockFor})
	}()
	select {
	case cmd := <-done:
		return cmd.Result()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (in *intake) release(notices []redis.XMessage) {
	for _, notice := range notices {
		agents, _ := notice.Values[agentsField].(string)
		for agent := range strings.FieldsSeq(agents) {
			delete(in.busy, agent)
		}
		in.notice = notice.ID
	}
}

// take puts the start of an agent's queue to the engine, and hands the outcome to the replier.
func (in *intake) take(ctx context.Context, agent string, messages []redis.XMessage, now time.Time) error {
	b := batch{agent: agent}
	for _, message := range in.fill(ctx, agent, messages) {
		e := parseEntry(message, now)
		if slices.ContainsFunc(b.entries, e.reopens) {
			break // were this batch repeated after a crash, the end would withdraw the ask
		}
		b.entries = append(b.entries, e)
	}
	in.channel.Persist(ctx, "take up the queue of "+agent, func(ctx context.Context) error {
		b.epoch = in.replier.epoch.Load()
		return b.apply(ctx, in.channel, in.ledger)
	})
	if ctx.Err() != nil {
		return ctx.Err() // the batch may be half done
	}
	in.replier.batches <- b
	return nil
}

// fill adds the messages that follow. If a read fails, they wait for the next batch.
func (in *intake) fill(ctx context.Context, agent string, messages []redis.XMessage) []redis.XMessage {
	for want := firstRead; len(messages) == want && want < batchEntries && size(messages) < batchBytes/4; {
		want = min(4*want, batchEntries)
		after := "(" + messages[len(messages)-1].ID
		messages = append(messages, in.ledger.rdb.XRangeN(ctx, in.ledger.queue(agent), after, "+", int64(want-len(messages))).Val()...)
	}
	return messages
}

func size(messages []redis.XMessage) (bytes int) {
	for _, message := range messages {
		for _, value := range message.Values {
			text, _ := value.(string)
			bytes += len(text)
		}
	}
	return bytes
}
