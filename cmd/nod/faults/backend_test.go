//go:build unix

package faults

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/Shopify/toxiproxy/v2"
	"github.com/redis/go-redis/v9"
	"github.com/rs/zerolog"

	"github.com/nod-approvals/nod/store/redis/redistest"
)

// A backend is the Redis servers behind a rig.
type backend struct {
	primary, standby *redistest.Server
	sentinel         *redis.SentinelClient
	proxied          bool // each replica reaches the primary through a link of its own
}

// agentConnections is enough for every waiting queue agent to have one.
const agentConnections = 512

func (r *rig) onRedis() *rig { return r.on(redistest.Start(r.T)) }

func (r *rig) on(server *redistest.Server) *rig {
	r.backend.primary = server
	r.site.RedisURL = r.backend.primary.URL
	r.redis = redis.NewClient(&redis.Options{Addr: r.backend.primary.Addr, PoolSize: agentConnections, MaxRetries: -1})
	r.Cleanup(func() { r.redis.Close() })
	return r
}

func (r *rig) onProxiedRedis() *rig {
	r.backend.proxied = true
	return r.onRedis()
}

// onSentinel sets Redis up as docs/redis.md says it must be for a failover to lose nothing.
func (r *rig) onSentinel() *rig {
	b := &r.backend
	b.primary = redistest.Start(r.T, "--min-replicas-to-write", "1")
	b.standby = r.startStandby()
	sentinel := redistest.Options{Sentinel: fmt.Sprintf(`
		sentinel monitor main 127.0.0.1 %s 1
		sentinel down-after-milliseconds main 2000
		sentinel failover-timeout main 3000`, b.primary.Port)}.Start(r.T)
	b.sentinel = redis.NewSentinelClient(&redis.Options{Addr: sentinel.Addr})
	r.site.RedisURL = "redis+sentinel://" + sentinel.Addr + "/main"
	r.redis = redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "main", SentinelAddrs: []string{sentinel.Addr}, PoolSize: agentConnections, MaxRetries: -1,
	})
	r.Cleanup(func() { r.redis.Close(); b.sentinel.Close() })
	return r
}

// onCluster points nod at the primary that does not have the channel.
func (r *rig) onCluster() *rig {
	ctx, args := r.Context(), []string{"--cluster-enabled", "yes", "--cluster-port", redistest.SparePort}
	home, away := redistest.Start(r.T, args...), redistest.Start(r.T, args...)
	homeAdmin, awayAdmin := r.admin(home), r.admin(away)
	slot := int(homeAdmin.ClusterKeySlot(ctx, redisKey("log")).Val())
	r.must(homeAdmin.ClusterAddSlotsRange(ctx, 0, slot).Err())
	r.must(awayAdmin.ClusterAddSlotsRange(ctx, slot+1, 16383).Err())
	r.must(homeAdmin.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", away.Port, awayAdmin.ConfigGet(ctx, "cluster-port").Val()["cluster-port"]).Err())
	r.eventually("the cluster forms", func() bool {
		return strings.Count(homeAdmin.ClusterInfo(ctx).Val()+awayAdmin.ClusterInfo(ctx).Val(), "cluster_state:ok") == 2
	})
	r.site.RedisURL, r.redis = "redis+cluster://"+away.Addr, homeAdmin
	return r
}

// startStandby starts a replica of the primary, and waits until it is in step.
func (r *rig) startStandby() *redistest.Server {
	standby := redistest.Start(r.T, "--min-replicas-to-write", "1", "--replicaof", "127.0.0.1", r.backend.primary.Port)
	primary := r.admin(r.backend.primary)
	r.eventually("the standby is in step", func() bool {
		return strings.Contains(primary.Info(r.Context(), "replication").Val(), "state=online")
	})
	return standby
}

// failOver kills the primary for good, and gives its successor a new standby.
func (r *rig) failOver() {
	b := &r.backend
	r.eventually("the Sentinel knows the standby", func() bool {
		for _, known := range b.sentinel.Replicas(r.Context(), "main").Val() {
			if known["port"] == b.standby.Port && known["master-link-status"] == "ok" {
				return true
			}
		}
		return false
	})
	b.primary.Kill()
	r.eventually("the Sentinel has promoted the standby", func() bool {
		address := b.sentinel.GetMasterAddrByName(r.Context(), "main").Val()
		return len(address) == 2 && address[1] == b.standby.Port
	})
	b.primary = b.standby
	b.standby = r.startStandby()
}

func (r *rig) admin(server *redistest.Server) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: server.Addr, PoolSize: agentConnections})
	r.Cleanup(func() { client.Close() })
	return client
}

// A link is a network path that can be made to fail.
type link struct{ *toxiproxy.Proxy }

func newLink(t *testing.T, upstream string) *link {
	server := toxiproxy.NewServer(toxiproxy.NewMetricsContainer(nil), zerolog.Nop())
	proxy := toxiproxy.NewProxy(server, "redis", "127.0.0.1:0", upstream)
	if err := proxy.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(proxy.Stop)
	return &link{proxy}
}

// poison applies one of toxiproxy's toxics for a while.
func (l *link) poison(toxic string, d time.Duration) error {
	if _, err := l.Toxics.AddToxicJson(strings.NewReader(toxic)); err != nil {
		return err
	}
	time.Sleep(d)
	l.Toxics.ResetToxics(context.Background())
	return nil
}
