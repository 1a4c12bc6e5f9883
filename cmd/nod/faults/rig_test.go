//go:build unix

package faults

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "nod-faults")
	if err == nil {
		program, err = nodtest.Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	logging.Disable() // the agents' own Redis clients would tell of every outage
	m.Run()
}

// otherAgent shares the channel with nodtest.Agent.
const otherAgent = "mail-bot"

// A rig is a site with both chats, a store, and replicas.
type rig struct {
	*testing.T
	site     nodtest.Site
	rooms    []*room
	replicas []*replica
	http     *http.Client

	redis    *redis.Client // an agent's own connection; nil on the embedded store
	backend  backend
	findings findings
}

// A replica is a place for a server. Only one goroutine starts and ends servers.
type replica struct {
	*nodtest.Server
	url     atomic.Pointer[string] // nil while it is down
	started time.Time
	ready   time.Time
	link    *link // to Redis, if that can be cut
}

// newRig returns a rig on the embedded store, with no server yet.
func newRig(t *testing.T) *rig {
	r := &rig{
		T:    t,
		site: nodtest.Site{Program: program, Dir: t.TempDir(), Agents: []string{otherAgent}},
		http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 512}},
	}
	r.site.Chats = []chattest.StandIn{slacktest.New(), discordtest.New(discordtest.Options{SkipSpec: true})}
	for _, chat := range r.site.Chats {
		r.rooms = append(r.rooms, watchRoom(chat))
		t.Cleanup(chat.Close)
	}
	t.Cleanup(func() {
		if r.http.CloseIdleConnections(); t.Failed() {
			log := r.site.Log()
			t.Logf("nod's log ends:\n%s", log[max(len(log)-4000, 0):])
		}
	})
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	approvalstest.Eventually(r.T, what, holds)
}

// addReplicas starts n more servers.
func (r *rig) addReplicas(n int) {
	for range n {
		p := &replica{}
		if r.backend.proxied {
			p.link = newLink(r.T, r.backend.primary.Addr)
		}
		r.replicas = append(r.replicas, p)
		r.start(p)
		r.Cleanup(p.kill)
	}
}

// start runs a server on a new port: somebody else may have been given the old one.
func (r *rig) start(p *replica) {
	site := r.site
	if p.link != nil {
		site.RedisURL = "redis://" + p.link.Listen
	}
	p.started = time.Now().Truncate(time.Millisecond)
	server, err := site.Start()
	r.must(err)
	p.Server, p.ready = server, time.Now()
	p.url.Store(&server.URL)
}

func (p *replica) kill() {
	p.url.Store(nil)
	p.Kill()
}

func (p *replica) stop() error {
	p.url.Store(nil)
	return p.Stop()
}

// The jobs that one replica does at a time.
var leases = []string{"queue", "delivery to slack", "delivery to discord", "audit"}

// leader waits until a running replica holds a lease. A holder's ID tells when its process started.
func (r *rig) leader(lease string) (leader *replica) {
	if r.redis == nil {
		return r.replicas[0]
	}
	r.eventually("a replica leads "+lease, func() bool {
		born := approvals.IDTime(r.redis.Get(context.Background(), redisKey("lease:"+lease)).Val())
		i := slices.IndexFunc(r.replicas, func(p *replica) bool {
			return p.url.Load() != nil && !born.Before(p.started) && !born.After(p.ready)
		})
		if i >= 0 {
			leader = r.replicas[i]
		}
		return i >= 0
	})
	return leader
}

func redisKey(name string) string { return "nod:{" + nodtest.Channel + "}:" + name }

// pause waits for d, and reports whether ctx still lives.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
