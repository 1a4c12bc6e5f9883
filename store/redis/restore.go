package redis

import "context"

// DropLog deletes a channel's log, so that a restore can write it anew. A log
// that is only trimmed remembers its last position, and refuses older ones.
func (s *Store) DropLog(ctx context.Context, channel string) error {
	return s.client.Unlink(ctx, key(channel, logKey)).Err()
}
