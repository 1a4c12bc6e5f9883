package approvals

import (
	"context"
	"time"
)

// Records is one channel's share of the [Store], for parts of nod that keep
// records of their own in it. Its methods are the store's.
type Records struct {
	store   Store
	channel string
}

// Records returns the channel's share of the store.
func (c *Channel) Records() Records { return Records{c.store, c.name} }

// Get reads records as of one instant, in the order of keys.
func (r Records) Get(ctx context.Context, keys ...string) ([]Record, error) {
	snapshot, err := r.store.Get(ctx, r.channel, keys...)
	return snapshot.Records, err
}

// Commit applies all of c durably, or none of it.
func (r Records) Commit(ctx context.Context, c Commit) error {
	return r.store.Commit(ctx, r.channel, c)
}

// Range lists the members of an index in byte order.
func (r Records) Range(ctx context.Context, members Range) ([]string, error) {
	return r.store.Range(ctx, r.channel, members)
}

// Read returns part of the log, byte for byte.
func (r Records) Read(ctx context.Context, entries LogRange) ([]Entry, error) {
	return r.store.Read(ctx, r.channel, entries)
}

// Lease takes or renews a named lease for ttl, and reports whether holder has it.
func (r Records) Lease(ctx context.Context, name, holder string, ttl time.Duration) (bool, error) {
	return r.store.Lease(ctx, r.channel, name, holder, ttl)
}

// Now reads the store's clock.
func (r Records) Now(ctx context.Context) (time.Time, error) {
	snapshot, err := r.store.Get(ctx, r.channel)
	return snapshot.Now, err
}

// PutJSON writes a record as JSON, which v's type must have a form in.
func PutJSON[T any](key string, v T) Put { return Put{Key: key, Value: encode(v)} }

// FromJSON reads what PutJSON wrote. A missing record is the zero value.
func FromJSON[T any](record Record) (T, error) { return decode[T](record) }
