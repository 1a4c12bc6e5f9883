package approvals

import (
	"context"
	"log/slog"
	"strings"
	"testing"
)

// crowded is a store whose indexes have given sizes, and which keeps nothing.
type crowded struct {
	Store
	sizes map[string]int
}

func (s crowded) Commit(_ context.Context, _ string, c Commit) error {
	for _, limit := range c.Caps {
		if s.sizes[limit.Index] >= limit.Max {
			return &FullError{limit}
		}
	}
	return nil
}

func TestFloodLeavesRoomForOthers(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agents, pending, own int
		refusal              string
	}{
		{1, 99_999, 99_999, ""},
		{1, 100_000, 100_000, "the channel has 100000"},
		{2, 89_999, 89_999, ""},
		{2, 90_000, 90_000, "fewer than 5000"},
		{2, 90_000, 0, ""},
		{2, 94_999, 4_999, ""},
		{4, 92_500, 2_500, "fewer than 2500"},
		{4, 100_000, 0, "the channel has 100000"},
	} {
		settings := &Settings{
			Agents:   map[string]Agent{"elsewhere": {Channels: []string{"lab"}}},
			Channels: map[string]*ChannelSettings{"ops": {}},
		}
		for _, name := range []string{"a", "b", "c", "d"}[:c.agents] {
			settings.Agents[name] = Agent{Channels: []string{"ops"}}
		}
		store := crowded{sizes: map[string]int{pendingIndex: c.pending, waitingIndex("a"): c.own}}
		err := New(store, settings, slog.New(slog.DiscardHandler)).Channels()[0].commitWithinLimits(t.Context(), Commit{}, &Request{Agent: "a"})
		if (err != nil) != (c.refusal != "") || err != nil && (CodeOf(err) != TooMany || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
