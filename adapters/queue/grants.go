package queue

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A grant notes that an entry was told "approved", in case a stop must take that
// back. It lasts until the action has a result, or the reply is gone. Grants are
// kept only in Redis, since an agent that never reports leaves a day's worth.
type grant struct {
	session, request string
	approved         time.Time
	to               address
}

// member puts a session's grants together, in the order of their requests.
func (g grant) member() string {
	return fmt.Sprintf("%s/%s/%d/%s", g.session, g.request, g.approved.UnixMilli(), g.to)
}

func parseGrant(member string) grant {
	var parts [4]string
	copy(parts[:], strings.SplitN(member, "/", len(parts)))
	millis, _ := strconv.ParseInt(parts[2], 10, 64)
	return grant{parts[0], parts[1], time.UnixMilli(millis), address(parts[3])}
}

func (w *write) addGrant(g grant) { w.add("ZADD", w.grants(), 0, g.member()) }

func (w *write) dropGrants(grants []grant) {
	members := make([]any, len(grants))
	for i, g := range grants {
		members[i] = g.member()
	}
	if len(members) > 0 {
		w.add("ZREM", w.grants(), members...)
	}
}

// dropGrantsOf drops a request's grants, if it has any.
func (w *write) dropGrantsOf(session, request string) {
	prefix := session + "/" + request + "/"
	w.add("ZREMRANGEBYLEX", w.grants(), "["+prefix, "["+prefix+"~")
}

// A sweep goes through the grants that were made up to a time, a page at a time.
type sweep struct {
	session string // empty for the whole channel
	until   time.Time

	before string // the last member seen
	done   bool
}

func (s *sweep) next(ctx context.Context, l *ledger, limit int) ([]grant, error) {
	members, err := l.rdb.ZRevRangeByLex(ctx, l.grants(), &redis.ZRangeBy{
		Min: "[" + s.session, Max: "(" + cmp.Or(s.before, s.session+"~"), Count: int64(limit),
	}).Result()
	var grants []grant
	for _, member := range members {
		if g := parseGrant(member); !g.approved.After(s.until) {
			grants = append(grants, g)
		}
		s.before = member
	}
	s.done = len(members) < limit
	return grants, err
}
