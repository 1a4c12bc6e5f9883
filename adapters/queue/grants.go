package queue

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
)

// A grant notes that an entry was told "approved", in case a stop must take that
// back. It reads SESSION/TIME/REQUEST/ADDRESS, and lasts as long as a reply.
type grant string

func (g grant) parts() (session, request string, to address) {
	var parts [4]string
	copy(parts[:], strings.SplitN(string(g), "/", 4))
	return parts[0], parts[2], address(parts[3])
}

func grantPrefix(session string, approved time.Time) string {
	return fmt.Sprintf("%s/%013d/", session, approved.UnixMilli())
}

func (w *write) grant(to address, r approvals.Request) {
	member := grantPrefix(r.SessionID, r.DecidedAt) + r.ID + "/" + string(to)
	w.add("ZADD", w.grants(), 0, member)
	w.add("ZADD", w.grantsByTime(), r.DecidedAt.UnixMilli(), member)
}

func (w *write) dropGrants(grants []grant) {
	if len(grants) == 0 {
		return
	}
	members := make([]any, len(grants))
	for i, g := range grants {
		members[i] = string(g)
	}
	w.add("ZREM", w.grants(), members...)
	w.add("ZREM", w.grantsByTime(), members...)
}

// grantsUntil returns the newest grants up to a time, of a session or with none of the channel.
func (l *ledger) grantsUntil(ctx context.Context, session string, until time.Time, limit int) ([]grant, error) {
	var cmd *redis.StringSliceCmd
	if session == "" {
		cmd = l.rdb.ZRevRangeByScore(ctx, l.grantsByTime(), &redis.ZRangeBy{
			Min: "-inf", Max: strconv.FormatInt(until.UnixMilli(), 10), Count: int64(limit),
		})
	} else {
		cmd = l.rdb.ZRevRangeByLex(ctx, l.grants(), &redis.ZRangeBy{
			Min: "[" + session + "/", Max: "[" + grantPrefix(session, until) + "~", Count: int64(limit),
		})
	}
	grants := make([]grant, len(cmd.Val()))
	for i, member := range cmd.Val() {
		grants[i] = grant(member)
	}
	return grants, cmd.Err()
}
