package storetest

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nod-approvals/nod/approvals"
)

// A model is the contract, written as plainly as possible.
type model struct {
	records map[string]approvals.Record
	members map[approvals.Member]bool
	log     []approvals.Entry
}

func (m *model) apply(c approvals.Commit) {
	for _, put := range c.Puts {
		m.records[put.Key] = approvals.Record{Version: c.ID, Value: put.Value}
	}
	for _, key := range c.Deletes {
		delete(m.records, key)
	}
	for _, member := range c.Remove {
		delete(m.members, member)
	}
	for _, member := range c.Add {
		m.members[member] = true
	}
	m.log = slices.DeleteFunc(append(m.log, c.Append...), func(e approvals.Entry) bool { return e.Position.Compare(c.Trim) < 0 })
}

func (m *model) list(r approvals.Range) []string {
	var values []string
	for member := range maps.Keys(m.members) {
		if member.Index == r.Index && member.Value > r.After && (r.Before == "" || member.Value < r.Before) {
			values = append(values, member.Value)
		}
	}
	slices.Sort(values)
	return page(values, r.Reverse, r.Limit)
}

func (m *model) read(r approvals.LogRange) []approvals.Entry {
	var entries []approvals.Entry
	for _, e := range m.log {
		if e.Position.Compare(r.After) > 0 && (r.Before.IsZero() || e.Position.Compare(r.Before) < 0) {
			entries = append(entries, e)
		}
	}
	return page(entries, r.Reverse, r.Limit)
}

func page[T any](items []T, reverse bool, limit int) []T {
	if reverse {
		slices.Reverse(items)
	}
	return items[:min(limit, len(items))]
}

// Names that are prefixes of each other, or at the ends of ASCII, find errors in bounds.
var tricky = []string{" ", "a", "a ", "a/", "aa", "a~", "b", "~"}

func drawCommit(t *rapid.T, step uint64) approvals.Commit {
	name := rapid.SampledFrom(tricky)
	value := rapid.Map(rapid.SampledFrom([]int{1, 3000, 9000}), func(n int) []byte { return []byte(strings.Repeat("v", n)) })
	members := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) approvals.Member {
		return approvals.Member{Index: rapid.SampledFrom(tricky[1:4]).Draw(t, "index"), Value: name.Draw(t, "member")}
	}), 0, 8)
	c := approvals.Commit{
		ID:      approvals.NewID(),
		Deletes: rapid.SliceOfN(name, 0, 2).Draw(t, "deletes"),
		Remove:  members.Draw(t, "remove"),
		Add:     members.Draw(t, "add"),
	}
	for _, key := range rapid.SliceOfN(name, 0, 3).Draw(t, "puts") {
		c.Puts = append(c.Puts, approvals.Put{Key: key, Value: value.Draw(t, "value")})
	}
	for seq := range rapid.Uint64Range(0, 6).Draw(t, "events") {
		c.Append = append(c.Append, approvals.Entry{Position: approvals.Position{Millis: step, Seq: seq}, Data: value.Draw(t, "data")})
	}
	if rapid.Bool().Draw(t, "trims") {
		c.Trim = drawPosition(t)
	}
	return c
}

func drawPosition(t *rapid.T) approvals.Position {
	p := approvals.Position{Millis: rapid.Uint64Range(0, 5).Draw(t, "millis"), Seq: rapid.Uint64Range(0, 2).Draw(t, "seq")}
	if rapid.Bool().Draw(t, "previous") {
		return p.Prev()
	}
	return p
}

func TestStoresMatchTheModel(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, s approvals.Store) {
		t.Parallel()
		rapid.Check(t, func(r *rapid.T) {
			f := fixture{t, s.(Store), approvals.NewID()}
			m := &model{records: map[string]approvals.Record{}, members: map[approvals.Member]bool{}}
			for step := range rapid.Uint64Range(1, 4).Draw(r, "commits") {
				c := drawCommit(r, step+1)
				f.commit(c)
				m.apply(c)
			}
			for i, got := range f.get(tricky...).Records {
				if want := m.records[tricky[i]]; got.Version != want.Version || !slices.Equal(got.Value, want.Value) {
					r.Fatalf("record %q differs", tricky[i])
				}
			}
			bound := rapid.SampledFrom(append([]string{"", "", ""}, tricky...))
			for _, index := range tricky[1:4] {
				reverse, limit := rapid.Bool().Draw(r, "reverse"), rapid.IntRange(1, 12).Draw(r, "limit")
				members := approvals.Range{Index: index, After: bound.Draw(r, "after"), Before: bound.Draw(r, "before"), Reverse: reverse, Limit: limit}
				if got, want := f.members(members), m.list(members); !slices.Equal(got, want) {
					r.Fatalf("%+v gave %q, want %q", members, got, want)
				}
				if got, want := f.count(index), len(m.list(approvals.Range{Index: index, Limit: everything})); got != want {
					r.Fatalf("index %q counts %d, want %d", index, got, want)
				}
				log := approvals.LogRange{After: drawPosition(r), Before: drawPosition(r), Reverse: reverse, Limit: limit}
				if !slices.EqualFunc(f.read(log), m.read(log), sameEntry) {
					r.Fatalf("%+v differs", log)
				}
			}
		})
	})
}
