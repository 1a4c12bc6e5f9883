package storetest

import (
	"testing"

	"github.com/nod-approvals/nod/approvals"
)

func TestEachGivesAWorkingStore(t *testing.T) {
	Each(t, func(t *testing.T, s approvals.Store) {
		must(t, s.Commit(t.Context(), "ops", approvals.Commit{
			ID:     "first",
			Checks: []approvals.Check{{Key: "k"}},
			Puts:   []approvals.Put{{Key: "k", Value: []byte("v")}},
			Add:    []approvals.Member{{Index: "i", Value: "m"}},
			Append: []approvals.Entry{{Data: []byte("e")}},
		}))
		snapshot, err := s.Get(t.Context(), "ops", "k")
		must(t, err)
		entries, err := s.Await(t.Context(), "ops", approvals.Position{})
		must(t, err)
		members, err := s.Range(t.Context(), "ops", approvals.Range{Index: "i", Limit: 5})
		must(t, err)
		if got := snapshot.Records[0].Version + string(entries[0].Data) + members[0]; got != "firstem" {
			t.Errorf("read back %q", got)
		}
	})
}
