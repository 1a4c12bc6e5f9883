package redis

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// A dump copies nothing inside Redis, which would stall it and double its
// memory. It creates the hash dumpKey, and while that exists, each commit saves
// there the first old state of whatever it changes. The dump walks the live
// data, skipping what has been saved, and then walks what has been saved.

const (
	dumpIdle    = 10 * time.Minute // an abandoned dump's hash goes after this
	dumpPage    = 128              // records or entries in one read; each may be 1 MiB
	dumpIDField = "id"
)

// beginDumpScript takes the dump and log keys, the dump's ID and dumpIdle in
// seconds. It returns the log's first and last positions, if it has entries.
const beginDumpScript = `
redis.call('UNLINK', KEYS[1])
redis.call('HSET', KEYS[1], 'id', ARGV[1])
redis.call('EXPIRE', KEYS[1], ARGV[2])
local first = redis.call('XRANGE', KEYS[2], '-', '+', 'COUNT', 1)[1]
if not first then return {} end
return {first[1], redis.call('XREVRANGE', KEYS[2], '+', '-', 'COUNT', 1)[1][1]}`

// holdDumpScript takes the dump key, the dump's ID and the seconds for which to
// keep it, or 0 to delete it. It returns 0 if the key is no longer this dump's.
const holdDumpScript = `
if redis.call('HGET', KEYS[1], 'id') ~= ARGV[1] then return 0 end
if ARGV[2] == '0' then return redis.call('UNLINK', KEYS[1]) end
return redis.call('EXPIRE', KEYS[1], ARGV[2])`

var (
	errDumpLost    = errors.New("the backup stalled, or another one of the same channel began: run it again")
	errDumpTrimmed = errors.New("old events were pruned during the backup: run it again")
	errDumpMoved   = errors.New("the Redis primary changed during the backup: run it again")
)

// Channels implements approvals.Dumper.
func (s *Store) Channels(ctx context.Context) ([]string, error) {
	var (
		mu       sync.Mutex
		channels []string
	)
	err := s.eachPrimary(ctx, func(ctx context.Context, primary *redis.Client) error {
		keys := primary.Scan(ctx, 0, key("*", "*"), 1000).Iterator()
		for found := range keys.Vals(ctx) {
			channel, name, _ := strings.Cut(strings.TrimPrefix(found, "nod:{"), "}:")
			holds := name == recordsKey || name == indexesKey
			if name == logKey { // unlike the others, a stream outlives its last entry
				length, err := s.client.XLen(ctx, found).Result() // the node may just have become a replica
				if err != nil {
					return err
				}
				holds = length > 0
			}
			if holds {
				mu.Lock()
				channels = append(channels, channel)
				mu.Unlock()
			}
		}
		return keys.Err()
	})
	slices.Sort(channels)
	return slices.Compact(channels), s.explain(err)
}

// Dump implements approvals.Dumper. It fails if the channel's log is trimmed
// before it has been read, or if another dump of the channel begins.
func (s *Store) Dump(ctx context.Context, channel string, each func(approvals.Commit) error) error {
	d := &dump{store: s, channel: channel, id: approvals.NewID()}
	d.out.Emit = func(c approvals.Commit) error {
		if err := d.hold(ctx, dumpIdle); err != nil {
			return err
		}
		return each(c)
	}
	defer func() { _ = d.hold(context.WithoutCancel(ctx), 0) }() // if this fails, the key expires
	for _, step := range []func(context.Context) error{d.begin, d.log, d.records, d.members, d.saved} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	if err := d.hold(ctx, dumpIdle); err != nil {
		return err
	}
	return d.out.Flush()
}

type dump struct {
	store       *Store
	channel, id string
	first, last approvals.Position // of the log when the dump began
	out         contract.Chunker
}

func (d *dump) key(name string) string { return key(d.channel, name) }

func (d *dump) begin(ctx context.Context) error {
	cmd, err := call(ctx, d.store, d.channel, func(p redis.Pipeliner) *redis.Cmd {
		return p.Eval(ctx, beginDumpScript, []string{d.key(dumpKey), d.key(logKey)}, d.id, dumpIdle.Seconds())
	})
	if err != nil {
		return err
	}
	ends, err := cmd.StringSlice()
	if err != nil || len(ends) == 0 {
		return err
	}
	return errors.Join(d.first.UnmarshalText([]byte(ends[0])), d.last.UnmarshalText([]byte(ends[1])))
}

// hold confirms that commits have been saving for this dump ever since it began.
func (d *dump) hold(ctx context.Context, keep time.Duration) error {
	cmd, err := call(ctx, d.store, d.channel, func(p redis.Pipeliner) *redis.Cmd {
		return p.Eval(ctx, holdDumpScript, []string{d.key(dumpKey)}, d.id, keep.Seconds())
	})
	if err != nil {
		return err
	}
	if held, _ := cmd.Bool(); !held {
		return errDumpLost
	}
	return nil
}

func (d *dump) log(ctx context.Context) error {
	for at := d.first.Prev(); at.Compare(d.last) < 0; {
		entries, err := d.store.Read(ctx, d.channel, approvals.LogRange{After: at, Limit: dumpPage})
		if err != nil {
			return err
		}
		// Trimming drops the oldest first, so if the one before the page is still
		// there, the page has no gap in front of it.
		anchor := at
		if anchor.Compare(d.first) < 0 {
			anchor = d.first
		}
		oldest, err := d.store.Read(ctx, d.channel, approvals.LogRange{Limit: 1})
		if err != nil {
			return err
		}
		if len(entries) == 0 || len(oldest) == 0 || oldest[0].Position.Compare(anchor) > 0 {
			return errDumpTrimmed
		}
		for _, entry := range entries {
			if at = entry.Position; at.Compare(d.last) > 0 {
				break
			}
			if err := d.out.Append(entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dump) records(ctx context.Context) error {
	return d.scan(ctx, recordsKey, valueField+"*", func(fields, values []string) error {
		return d.unchanged(ctx, fields, func(i int) error {
			return d.out.Put(fields[i][len(valueField):], toBytes(values[i]))
		})
	})
}

func (d *dump) members(ctx context.Context) error {
	for after := "-"; ; {
		members, err := d.store.memberKeys(ctx, d.channel, &redis.ZRangeBy{Min: after, Max: "+", Count: contract.ChunkItems}, false)
		if err != nil || len(members) == 0 {
			return err
		}
		fields := make([]string, len(members))
		for i, member := range members {
			fields[i] = memberField + member
		}
		if err := d.unchanged(ctx, fields, func(i int) error { return d.out.Add(members[i]) }); err != nil {
			return err
		}
		after = "(" + members[len(members)-1]
	}
}

// saved emits what was there when the dump began and has changed since.
func (d *dump) saved(ctx context.Context) error {
	return d.scan(ctx, dumpKey, "*", func(fields, values []string) (err error) {
		for i, field := range fields {
			value, existed := strings.CutPrefix(values[i], "+")
			if field == dumpIDField || !existed {
				continue
			}
			if member, ok := strings.CutPrefix(field, memberField); ok {
				err = d.out.Add(member)
			} else {
				err = d.out.Put(field[len(valueField):], toBytes(value))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// unchanged calls emit with the index of each field that no commit has saved.
func (d *dump) unchanged(ctx context.Context, fields []string, emit func(i int) error) error {
	saved, err := call(ctx, d.store, d.channel, func(p redis.Pipeliner) *redis.SliceCmd {
		return p.HMGet(ctx, d.key(dumpKey), fields...)
	})
	if err != nil {
		return err
	}
	for i, old := range saved.Val() {
		if old != nil {
			continue
		}
		if err := emit(i); err != nil {
			return err
		}
	}
	return nil
}

// scan walks a hash, and calls visit for each page that is not empty. A cursor
// means nothing to another process, so a restart or a failover fails the dump.
func (d *dump) scan(ctx context.Context, name, match string, visit func(fields, values []string) error) error {
	var server string
	for cursor := uint64(0); ; {
		var (
			page *redis.ScanCmd
			info *redis.StringCmd
		)
		err := d.store.send(ctx, d.channel, dumpPage*bytesPerItem, func(p redis.Pipeliner) {
			page, info = p.HScan(ctx, d.key(name), cursor, match, dumpPage), p.Info(ctx, "server")
		})
		if err != nil {
			return err
		}
		run := parseInfo(info.Val())["run_id"]
		if cursor != 0 && run != server {
			return errDumpMoved
		}
		pairs, next := page.Val()
		var fields, values []string
		for pair := range slices.Chunk(pairs, 2) {
			fields, values = append(fields, pair[0]), append(values, pair[1])
		}
		if len(fields) > 0 {
			err = visit(fields, values)
		}
		if err != nil || next == 0 {
			return err
		}
		cursor, server = next, run
	}
}
