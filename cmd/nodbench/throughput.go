package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/store/bolt"
)

// throughput counts whole approvals: asked, decided by a person, and heard by the agent.
func throughput(b *bench) error {
	for _, chat := range []string{"Slack", "Discord"} {
		if err := b.running(chat, func(l *lab) error {
			rate, err := l.whileApproving(l.tapEveryCard, 16, l.doors()[0])
			figure("through "+chat+", 16 agents, no rate limit", "%7.0f a second", rate)
			return err
		}); err != nil {
			return err
		}
	}
	return b.running("", func(l *lab) error {
		bare, err := l.bareRate()
		if err != nil {
			return err
		}
		figure("bare commits, 64 writers", "%7.0f a second", bare)
		report := func(name string, rate float64) { figure(name, "%7.0f a second = 1/%.1f of that", rate, bare/rate) }

		bodies := sessionBodies(64)
		rate, err := perSecond(l.ctx, 64, func(worker int) error { return l.approvalByHTTP(bodies[worker]) })
		if report("through HTTP, 64 agents", rate); err != nil || l.redis == nil {
			return err
		}
		rate, err = l.whileApproving(l.approveFromLog, 64, l.doors()[1])
		report("through the queue, 64 agents", rate)
		return err
	})
}

func sessionBodies(n int) (bodies [][]byte) {
	for i := range n {
		bodies = append(bodies, encode(smallAsk(fmt.Sprint("agent-", i))))
	}
	return bodies
}

// bareRate is how many one-record commits the store takes from 64 writers.
// bbolt has one writer, so there it is nod's group commit with nothing else.
func (l *lab) bareRate() (float64, error) {
	if l.redis != nil {
		return perSecond(l.ctx, 64, l.write)
	}
	store, err := bolt.Open(filepath.Join(l.site.Dir, "rate.db"))
	if err != nil {
		return 0, err
	}
	defer store.Close()
	return perSecond(l.ctx, 64, func(worker int) error {
		put := approvals.Put{Key: fmt.Sprint(worker), Value: make([]byte, 200)}
		return store.Commit(l.ctx, "floor", approvals.Commit{ID: approvals.NewID(), Puts: []approvals.Put{put}})
	})
}

// approvalByHTTP is three calls: the agent's, the approver's and the agent's wait.
func (l *lab) approvalByHTTP(body []byte) error {
	answer, err := l.call(nodtest.Agent, http.MethodPost, requestsPath, body)
	if err != nil {
		return err
	}
	var r struct{ ID string }
	if err := json.Unmarshal(answer, &r); err != nil {
		return err
	}
	if err := l.approveByHTTP(r.ID); err != nil {
		return err
	}
	return door{"HTTP", func([]byte) (approvals.Status, error) {
		if answer, err = l.call(nodtest.Agent, http.MethodGet, requestsPath+"/"+r.ID+"?wait=30s", nil); err != nil {
			return "", err
		}
		return statusOf(answer)
	}}.expect(nil, approvals.Approved)
}

func (l *lab) approveByHTTP(id string) error {
	_, err := l.call(nodtest.Alice, http.MethodPost, requestsPath+"/"+id+"/decision", []byte(`{"verdict":"approve"}`))
	return err
}

// whileApproving has agents ask through a door while approver hands out work that approves.
func (l *lab) whileApproving(approver func(context.Context, chan<- func() error) error, agents int, d door) (float64, error) {
	ctx, stop := context.WithCancel(l.ctx)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	work := make(chan func() error, 1024)
	group.Go(func() error {
		defer close(work)
		return approver(ctx, work)
	})
	for range agents {
		group.Go(func() error {
			for approve := range work {
				if err := approve(); err != nil {
					return err
				}
			}
			return nil
		})
	}
	bodies := sessionBodies(agents)
	rate, err := perSecond(ctx, agents, func(worker int) error { return d.expect(bodies[worker], approvals.Approved) })
	stop()
	if failure := group.Wait(); failure != nil {
		return 0, failure
	}
	return rate, err
}

func (l *lab) tapEveryCard(ctx context.Context, work chan<- func() error) error {
	for {
		var m chattest.Message
		select {
		case m = <-l.cards:
		case <-ctx.Done():
			return nil
		}
		for _, b := range buttons(m, "Approve") {
			work <- func() error { return l.tap(m, b) }
		}
	}
}

// approveFromLog learns of requests from the channel's audit stream, and approves them by HTTP.
func (l *lab) approveFromLog(ctx context.Context, work chan<- func() error) error {
	for at := approvals.PositionAt(time.Now()).Prev().String(); ctx.Err() == nil; {
		streams, err := l.redis.XRead(l.ctx, &redis.XReadArgs{Streams: []string{"nod:{" + nodtest.Channel + "}:log", at}, Block: time.Second}).Result()
		if errors.Is(err, redis.Nil) {
			continue
		}
		if err != nil {
			return err
		}
		for _, entry := range streams[0].Messages {
			var e struct {
				Type    approvals.EventType
				Request string
			}
			text, _ := entry.Values["json"].(string)
			if err := json.Unmarshal([]byte(text), &e); err != nil {
				return err
			}
			if at = entry.ID; e.Type == approvals.EventRequested {
				work <- func() error { return l.approveByHTTP(e.Request) }
			}
		}
	}
	return nil
}
