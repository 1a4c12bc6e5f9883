// Package queue makes any Redis client an agent: it adds an entry to its queue
// and reads the reply that is named after that entry. docs/queue.md has the protocol.
//
// One replica serves a channel. Its intake reads all the queues on one
// connection and puts their entries to the engine. Its replier follows the log,
// and is the only writer: each of its writes deletes entries, adds replies and
// notes who still waits, all at once, so a crash neither loses nor doubles a reply.
package queue

import (
	"context"
	"maps"
	"slices"

	"github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// Run serves the queues of every channel until ctx ends. It rides out failures
// of Redis, and needs the service to be running.
func Run(ctx context.Context, service *approvals.Service, rdb redis.UniversalClient) {
	service.EachChannel(ctx, func(ctx context.Context, c *approvals.Channel) {
		c.Lead(ctx, "queue", func(ctx context.Context, term *approvals.Term) error {
			books := &ledger{keys: keysOf(c.Name()), rdb: rdb, term: term, agents: agentsOf(service.Settings(), c.Name())}
			replies, err := newReplier(ctx, c, books)
			if err != nil {
				return err
			}
			group, ctx := errgroup.WithContext(ctx)
			group.Go(func() error { return replies.follow(ctx) })
			group.Go(func() error { return replies.run(ctx) })
			group.Go(func() error { return (&intake{channel: c, ledger: books, replier: replies}).run(ctx, group) })
			return group.Wait()
		})
	})
}

func agentsOf(settings *approvals.Settings, channel string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(settings.Agents)), func(name string) bool {
		return !slices.Contains(settings.Agents[name].Channels, channel)
	})
}
