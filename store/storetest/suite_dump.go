package storetest

import (
	"errors"
	"slices"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// restoreTo copies the channel, and calls meanwhile after each commit.
func (f fixture) restoreTo(to fixture, meanwhile func()) {
	f.Helper()
	must(f, f.store.Dump(f.Context(), f.channel, func(c approvals.Commit) error {
		if items := len(c.Puts) + len(c.Add) + len(c.Append); items > contract.ChunkItems {
			f.Errorf("a dump's commit has %d items", items)
		}
		meanwhile()
		return to.try(c)
	}))
}

// values returns what records hold, leaving out versions, which a restore renews.
func (f fixture) values(keys ...string) map[string]string {
	f.Helper()
	values := map[string]string{}
	for i, record := range f.get(keys...).Records {
		if record.Version != "" {
			values[keys[i]] = string(record.Value)
		}
	}
	return values
}

func dumpIsOneInstant(f fixture) {
	names := numbered(2400)
	old, added := names[:1800], names[1800:]
	f.commit(bulk(old...))
	values, log := f.values(names...), f.log()

	// After each part of the dump, some records change twice, some go, and some are new.
	round := 0
	restored := fixture{f.T, f.store, f.channel + "-copy"}
	f.restoreTo(restored, func() {
		c := bulk(added[round*20:][:20]...)
		for i := round; i < len(old)-1; i += 30 {
			c.Puts = append(c.Puts, put(old[i], "changed")...)
			c.Deletes = append(c.Deletes, old[i+1])
			c.Remove = append(c.Remove, in("all", old[i], old[i+1])...)
			c.Add = append(c.Add, in("all", old[i])...)
		}
		f.commit(c)
		round++
	})
	same(f, "records", restored.values(names...), values)
	same(f, "members", restored.members(approvals.Range{Index: "all"}), old)
	same(f, "count", restored.count("all"), len(old))
	same(f, "log", slices.EqualFunc(restored.log(), log, sameEntry), true)
}

func sameEntry(a, b approvals.Entry) bool {
	return a.Position == b.Position && slices.Equal(a.Data, b.Data)
}

func dumpStopsAtAnError(f fixture) {
	calls, errStop := 0, errors.New("stop")
	stop := func(approvals.Commit) error {
		calls++
		return errStop
	}
	must(f, f.store.Dump(f.Context(), f.channel, stop)) // an empty channel has nothing to give
	f.commit(bulk(numbered(500)...))
	same(f, "the error came back", errors.Is(f.store.Dump(f.Context(), f.channel, stop), errStop), true)
	same(f, "calls", calls, 1)
}

func channelsListsWhatHoldsAnything(f fixture) {
	want := map[string]bool{}
	for name, c := range map[string]approvals.Commit{
		"_record": {Puts: put("k", "")},
		"member":  {Add: in("i", "m")},
		"event":   {Append: events("e")},
		"nothing": {Puts: put("k", ""), Deletes: []string{"k"}, Append: []approvals.Entry{eventAt(1, 0)}, Trim: approvals.Position{Millis: 2}},
	} {
		fixture{f.T, f.store, name}.commit(c)
		want[name] = name != "nothing"
	}
	channels, err := f.store.Channels(f.Context())
	must(f, err)
	same(f, "sorted", slices.IsSorted(channels), true)
	for name, listed := range want {
		same(f, name+" is listed", slices.Contains(channels, name), listed)
	}
}
