package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// CheckUnused returns nil if a restore would lose nothing: the store holds only
// what a server writes by starting, or the remains of an interrupted restore.
func CheckUnused(ctx context.Context, store *storage.Store) error {
	switch err := store.CheckWhole(ctx); {
	case errors.Is(err, storage.ErrRestoring):
		return nil
	case err != nil:
		return err
	}
	channels, err := store.Channels(ctx)
	if err != nil {
		return err
	}
	for _, channel := range channels {
		if channel == approvals.OwnChannel { // only sign-ins
			continue
		}
		if used, err := isUsed(ctx, store, channel); err != nil {
			return err
		} else if used {
			return fmt.Errorf("channel %s already has history there, and a restore neither replaces nor mixes with it: "+
				"restore into an empty NOD_DATA_DIR or Redis database, and start nod on that", channel)
		}
	}
	return nil
}

func isUsed(ctx context.Context, store *storage.Store, channel string) (bool, error) {
	// A glance at the log spares a store in real use the dump.
	newest, err := store.Read(ctx, channel, approvals.LogRange{Reverse: true, Limit: 100})
	if err != nil || slices.ContainsFunc(newest, isHistory) {
		return true, err
	}
	found := errors.New("found")
	err = store.Dump(ctx, channel, func(c approvals.Commit) error {
		if len(c.Add) > 0 || slices.ContainsFunc(c.Append, isHistory) || slices.ContainsFunc(c.Puts, isState) {
			return found
		}
		return nil
	})
	if errors.Is(err, found) {
		return true, nil
	}
	return false, err
}

func isHistory(entry approvals.Entry) bool {
	e, err := entry.Event()
	return err != nil || e.Type != approvals.EventConfigured
}

// isState reports whether a record is more than start-up writes. An unknown one counts.
func isState(put approvals.Put) bool {
	return !approvals.WrittenAtStart(put) && !audit.WrittenAtStart(put) && !bot.WrittenAtStart(put)
}
