package approvals

import "context"

// A Dumper is a store that can be copied while it is in use.
type Dumper interface {
	// Channels lists, in order, the channels that hold anything.
	Channels(ctx context.Context) ([]string, error)

	// Dump streams a channel as it was at one instant, in commits of bounded
	// size. Given IDs and applied in order to an empty store, they recreate its
	// records, indexes and log, positions included. A record or member may come
	// twice, with the same content. Dump stops at the first error from each.
	Dump(ctx context.Context, channel string, each func(Commit) error) error
}
