package redis

import (
	"context"
	"math"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// bytesPerItem is a guess at the size of a record or entry. It keeps a crowd
// of long reads from making one batch slow.
const bytesPerItem = 1 << 10

// Get implements approvals.Store.
func (s *Store) Get(ctx context.Context, channel string, keys ...string) (approvals.Snapshot, error) {
	fields := make([]string, 0, 2*len(keys))
	for _, name := range keys {
		fields = append(fields, versionField+name, valueField+name)
	}
	var (
		found *redis.SliceCmd
		now   *redis.TimeCmd
	)
	err := s.send(ctx, channel, len(keys)*bytesPerItem, func(p redis.Pipeliner) {
		if len(keys) > 0 {
			found = p.HMGet(ctx, key(channel, recordsKey), fields...)
		}
		now = p.Time(ctx)
	})
	if err != nil {
		return approvals.Snapshot{}, err
	}
	records := make([]approvals.Record, len(keys))
	for i := range records {
		records[i].Version, _ = found.Val()[2*i].(string)
		records[i].Value = toBytes(found.Val()[2*i+1])
	}
	return approvals.Snapshot{Now: now.Val().UTC(), Records: records}, nil
}

// Range implements approvals.Store.
func (s *Store) Range(ctx context.Context, channel string, r approvals.Range) ([]string, error) {
	if err := contract.CheckLimit(r.Limit); err != nil {
		return nil, err
	}
	after, before := lexBounds(r)
	members, err := s.memberKeys(ctx, channel, &redis.ZRangeBy{Min: after, Max: before, Count: int64(r.Limit)}, r.Reverse)
	for i, member := range members {
		m, _ := contract.ParseMemberKey(member)
		members[i] = m.Value
	}
	return members, err
}

func (s *Store) memberKeys(ctx context.Context, channel string, by *redis.ZRangeBy, reverse bool) ([]string, error) {
	members, err := call(ctx, s, channel, func(p redis.Pipeliner) *redis.StringSliceCmd {
		if reverse {
			return p.ZRevRangeByLex(ctx, key(channel, indexesKey), by)
		}
		return p.ZRangeByLex(ctx, key(channel, indexesKey), by)
	})
	if err != nil || len(members.Val()) == 0 {
		return nil, err
	}
	return members.Val(), nil
}

// Count implements approvals.Store.
func (s *Store) Count(ctx context.Context, channel, index string) (int, error) {
	after, before := lexBounds(approvals.Range{Index: index})
	size, err := call(ctx, s, channel, func(p redis.Pipeliner) *redis.IntCmd {
		return p.ZLexCount(ctx, key(channel, indexesKey), after, before)
	})
	if err != nil {
		return 0, err
	}
	return int(size.Val()), nil
}

// Read implements approvals.Store.
func (s *Store) Read(ctx context.Context, channel string, r approvals.LogRange) ([]approvals.Entry, error) {
	if err := contract.CheckLimit(r.Limit); err != nil {
		return nil, err
	}
	if r.After == (approvals.Position{Millis: math.MaxUint64, Seq: math.MaxUint64}) {
		return nil, nil // Redis calls this empty range an error
	}
	after, before := streamID(r.After, "(", "-"), streamID(r.Before, "(", "+")
	var messages *redis.XMessageSliceCmd
	err := s.send(ctx, channel, min(r.Limit, 1<<20)*bytesPerItem, func(p redis.Pipeliner) {
		if r.Reverse {
			messages = p.XRevRangeN(ctx, key(channel, logKey), before, after, int64(r.Limit))
		} else {
			messages = p.XRangeN(ctx, key(channel, logKey), after, before, int64(r.Limit))
		}
	})
	if err != nil {
		return nil, err
	}
	return toEntries(messages.Val())
}

func lexBounds(r approvals.Range) (after, before string) {
	after, before = contract.Bounds(r)
	return "(" + after, "(" + before
}

func streamID(p approvals.Position, prefix, ifZero string) string {
	if p.IsZero() {
		return ifZero
	}
	return prefix + p.String()
}

func toEntries(messages []redis.XMessage) ([]approvals.Entry, error) {
	var entries []approvals.Entry
	for _, message := range messages {
		position, err := approvals.ParsePosition(message.ID)
		if err != nil {
			return nil, err
		}
		entries = append(entries, approvals.Entry{Position: position, Data: toBytes(message.Values[logField])})
	}
	return entries, nil
}

// toBytes converts a value in a reply. A missing or empty one becomes nil.
func toBytes(reply any) []byte {
	text, _ := reply.(string)
	return append([]byte(nil), text...)
}
