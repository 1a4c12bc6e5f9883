package redis

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// leaseScript takes the lease's key, the holder and milliseconds, and returns 1 if it is held.
const leaseScript = `
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return 0 end
if tonumber(ARGV[2]) <= 0 then
  redis.call('DEL', KEYS[1])
  return 0
end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 1`

// Lease implements approvals.Store.
func (s *Store) Lease(ctx context.Context, channel, name, holder string, ttl time.Duration) (bool, error) {
	millis := (ttl + time.Millisecond - 1).Milliseconds()
	held, err := call(ctx, s, channel, func(p redis.Pipeliner) *redis.Cmd {
		return p.Eval(ctx, leaseScript, []string{key(channel, leaseKey+name)}, holder, millis)
	})
	if err != nil {
		return false, err
	}
	return held.Bool()
}
