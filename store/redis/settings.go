package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Warnings names the settings, as Open found them, that could lose an
// approval. Each is a sentence that includes the cure.
func (s *Store) Warnings() []string { return slices.Clone(s.warnings) }

func (s *Store) checkSettings(ctx context.Context) error {
	var mu sync.Mutex
	_, wantCluster := s.client.(*redis.ClusterClient)
	err := s.retry(ctx, func() error {
		return s.eachPrimary(ctx, func(ctx context.Context, primary *redis.Client) error {
			found, err := readSettings(ctx, primary)
			if err != nil {
				return err
			}
			mu.Lock()
			defer mu.Unlock()
			s.warnings = append(s.warnings, found.warnings()...)
			return found.refusal(wantCluster)
		})
	})
	slices.Sort(s.warnings)
	s.warnings = slices.Compact(s.warnings)
	return err
}

// eachPrimary calls visit for every primary, concurrently.
func (s *Store) eachPrimary(ctx context.Context, visit func(context.Context, *redis.Client) error) error {
	if c, ok := s.client.(*redis.ClusterClient); ok {
		return c.ForEachMaster(ctx, visit)
	}
	return visit(ctx, s.client.(*redis.Client))
}

// settings holds the fields of INFO and, if CONFIG is allowed, a few of its.
type settings map[string]string

func readSettings(ctx context.Context, primary *redis.Client) (settings, error) {
	info, err := primary.Info(ctx).Result()
	if err != nil {
		return nil, err
	}
	found := parseInfo(info)
	if found["sentinel_masters"] != "" {
		return found, nil
	}
	// Only a busy nod uses transactions, which is no time to find them forbidden.
	pipe := primary.Pipeline()
	pipe.Do(ctx, "MULTI")
	pipe.Do(ctx, "EXEC")
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	for _, name := range []string{"appendfsync", "no-appendfsync-on-rewrite", "min-replicas-to-write"} {
		values, err := primary.ConfigGet(ctx, name).Result()
		if _, forbidden := errors.AsType[redis.Error](err); err != nil && !forbidden {
			return nil, err
		}
		found[name] = values[name]
	}
	return found, nil
}

func parseInfo(info string) settings {
	fields := settings{}
	for line := range strings.Lines(info) {
		if name, value, ok := strings.Cut(strings.TrimSpace(line), ":"); ok {
			fields[name] = value
		}
	}
	return fields
}

// refusal says why nod cannot use the server at all.
func (s settings) refusal(wantCluster bool) error {
	version, _, _ := strings.Cut(s["redis_version"], ".")
	major, err := strconv.Atoi(version)
	switch policy := s["maxmemory_policy"]; {
	case s["sentinel_masters"] != "":
		return errors.New("the server is a Sentinel: use a URL such as redis+sentinel://HOST:26379/mymaster")
	case s["cluster_enabled"] == "1" && !wantCluster:
		return errors.New("the server is part of a Cluster: use a URL such as redis+cluster://HOST:6379")
	case err == nil && major < 7:
		return fmt.Errorf("the server is version %s, and nod needs 7.0 or later", s["redis_version"])
	case policy != "" && policy != "noeviction":
		return fmt.Errorf("maxmemory-policy is %s, which lets Redis discard approvals: set maxmemory-policy noeviction", policy)
	}
	return nil
}

func (s settings) warnings() []string {
	var warnings []string
	warn := func(applies bool, text string) {
		if applies {
			warnings = append(warnings, text)
		}
	}
	fsync := s["appendfsync"]
	warn(s["aof_enabled"] == "0",
		"Redis has appendonly off, so a crash loses approvals: set appendonly yes")
	warn(fsync != "" && fsync != "always",
		"Redis has appendfsync "+fsync+", so a crash can lose the latest approvals: set appendfsync always")
	warn(fsync == "",
		"Redis does not let nod read its settings (CONFIG GET): make sure that it has appendfsync always and no-appendfsync-on-rewrite no")
	warn(s["no-appendfsync-on-rewrite"] == "yes",
		"Redis skips syncing while it rewrites its log, so a crash can lose approvals: set no-appendfsync-on-rewrite no")
	warn(s["maxmemory_policy"] == "",
		"Redis does not say whether it discards keys: make sure that it has maxmemory-policy noeviction")
	warn(s["slave0"] != "" && s["min-replicas-to-write"] == "0",
		"Redis has replicas but accepts writes without them, so a primary that is cut off can take approvals that a failover discards: set min-replicas-to-write 1")
	return warnings
}
