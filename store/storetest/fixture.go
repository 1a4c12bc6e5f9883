package storetest

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nod-approvals/nod/approvals"
)

// everything is a limit that no test reaches.
const everything = 1 << 30

// A Store is all that both kinds of store offer.
type Store interface {
	approvals.Store
	approvals.Dumper
}

// A fixture is one channel of a store, with calls that fail the test on an error.
type fixture struct {
	*testing.T
	store   Store
	channel string
}

// try commits c, giving it an ID if it has none.
func (f fixture) try(c approvals.Commit) error {
	if c.ID == "" {
		c.ID = approvals.NewID()
	}
	return f.store.Commit(f.Context(), f.channel, c)
}

func (f fixture) commit(c approvals.Commit) {
	f.Helper()
	must(f, f.try(c))
}

func (f fixture) get(keys ...string) approvals.Snapshot {
	f.Helper()
	snapshot, err := f.store.Get(f.Context(), f.channel, keys...)
	must(f, err)
	return snapshot
}

func (f fixture) members(r approvals.Range) []string {
	f.Helper()
	if r.Limit == 0 {
		r.Limit = everything
	}
	members, err := f.store.Range(f.Context(), f.channel, r)
	must(f, err)
	return members
}

func (f fixture) count(index string) int {
	f.Helper()
	n, err := f.store.Count(f.Context(), f.channel, index)
	must(f, err)
	return n
}

func (f fixture) read(r approvals.LogRange) []approvals.Entry {
	f.Helper()
	if r.Limit == 0 {
		r.Limit = everything
	}
	entries, err := f.store.Read(f.Context(), f.channel, r)
	must(f, err)
	return entries
}

func (f fixture) log() []approvals.Entry {
	f.Helper()
	return f.read(approvals.LogRange{})
}

func same[T any](f fixture, what string, got, want T) {
	f.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		f.Fatalf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func put(key, value string) []approvals.Put {
	return []approvals.Put{{Key: key, Value: []byte(value)}}
}

func in(index string, values ...string) []approvals.Member {
	members := make([]approvals.Member, len(values))
	for i, value := range values {
		members[i] = approvals.Member{Index: index, Value: value}
	}
	return members
}

func events(texts ...string) []approvals.Entry {
	entries := make([]approvals.Entry, len(texts))
	for i, text := range texts {
		entries[i].Data = []byte(text)
	}
	return entries
}

func eventAt(millis, seq uint64) approvals.Entry {
	return approvals.Entry{Position: approvals.Position{Millis: millis, Seq: seq}, Data: []byte("event")}
}

// numbered returns n names in byte order.
func numbered(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%06d", i)
	}
	return names
}

// bulk returns a commit that writes each name as a record, a member of "all" and an event.
func bulk(names ...string) approvals.Commit {
	c := approvals.Commit{Add: in("all", names...), Append: events(names...)}
	for _, name := range names {
		c.Puts = append(c.Puts, put(name, name)...)
	}
	return c
}
