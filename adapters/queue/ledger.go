package queue

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
)

// replyLife is how long a reply can be read.
const replyLife = 24 * time.Hour

//go:embed write.lua
var writeSource string

var writeScript = sync.OnceValue(func() *redis.Script { return redis.NewScript(writeSource) })

var errReplaced = errors.New("another replica has taken the queue over")

// A ledger is what the queue keeps in Redis for one channel, during one term.
type ledger struct {
	keys
	rdb    redis.UniversalClient
	term   *approvals.Term
	agents []string
	token  string // of the last write
}

// claim shuts out whoever wrote before, and returns the stored place in the
// log, which the first time is head.
func (l *ledger) claim(ctx context.Context, head approvals.Position) (approvals.Position, error) {
	if l.term.Over() {
		return head, errReplaced
	}
	l.token = approvals.NewID()
	var place *redis.StringCmd
	if _, err := l.rdb.TxPipelined(ctx, func(p redis.Pipeliner) error {
		p.HSet(ctx, l.state(), "token", l.token)
		p.HSetNX(ctx, l.state(), "place", head.String())
		p.Del(ctx, l.taken())
		place = p.HGet(ctx, l.state(), "place")
		return nil
	}); err != nil {
		return head, fmt.Errorf("take the queue over: %w", err)
	}
	return approvals.ParsePosition(place.Val())
}

// waits calls each for every stored wait, perhaps twice.
func (l *ledger) waits(ctx context.Context, each func(address, wait)) error {
	for cursor := uint64(0); ; {
		fields, next, err := l.rdb.HScan(ctx, l.waiting(), cursor, "", 1000).Result()
		for pair := range slices.Chunk(fields, 2) {
			var w wait
			if err := json.Unmarshal([]byte(pair[1]), &w); err != nil {
				return fmt.Errorf("decode the wait of %s: %w", pair[0], err)
			}
			each(address(pair[0]), w)
		}
		if cursor = next; err != nil || cursor == 0 {
			return err
		}
	}
}

// requestOf returns the ID of the request that an earlier entry made, if it made one.
func (l *ledger) requestOf(ctx context.Context, entry address) (string, error) {
	// Both the wait and the reply that replaces it have the request's ID as "id".
	text, err := l.rdb.HGet(ctx, l.waiting(), string(entry)).Result()
	if errors.Is(err, redis.Nil) {
		var replies []redis.XMessage
		if replies, err = l.rdb.XRangeN(ctx, l.reply(entry), "-", "+", 1).Result(); len(replies) > 0 {
			text, _ = replies[0].Values[jsonField].(string)
		}
	}
	if err != nil && !wrongType(err) {
		return "", err
	}
	var w wait
	_ = json.Unmarshal([]byte(text), &w) // what is not JSON names no request
	return w.Request, nil
}

func wrongType(err error) bool { return redis.HasErrorPrefix(err, "WRONGTYPE") }

// A write is a list of commands that run together.
type write struct {
	keys
	commandKeys []string
	args        []any
}

func (w *write) add(command, key string, args ...any) {
	w.commandKeys = append(w.commandKeys, key)
	w.args = append(append(w.args, command, len(args)), args...)
}

func (w *write) answer(to address, reply []byte) {
	w.add("XADD", w.reply(to), "*", jsonField, reply)
	w.add("EXPIRE", w.reply(to), int(replyLife.Seconds()))
}

// commit runs a write. It also deletes the entries of batches, and stores the place in the log.
func (l *ledger) commit(ctx context.Context, w *write, batches []batch, place approvals.Position) error {
	var agents []string
	for _, b := range batches {
		ids := make([]any, len(b.entries))
		for i, e := range b.entries {
			ids[i] = e.id
		}
		w.add("XDEL", l.queue(b.agent), ids...)
		agents = append(agents, b.agent)
	}
	if len(agents) > 0 {
		// An agent has one batch at a time, so no more notices than agents are unread.
		w.add("XADD", l.taken(), "MAXLEN", len(l.agents), "*", agentsField, strings.Join(agents, " "))
	}

	if l.term.Over() {
		return errReplaced
	}
	last := l.token
	l.token = approvals.NewID()
	ran, err := writeScript().Run(ctx, l.rdb,
		append([]string{l.state()}, w.commandKeys...),
		append([]any{last, l.token, place.String()}, w.args...)...).Bool()
	switch {
	case err != nil:
		return fmt.Errorf("write replies: %w", err)
	case !ran:
		return errReplaced
	}
	return nil
}
