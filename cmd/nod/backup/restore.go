package backup

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/storage"
	"github.com/nod-approvals/nod/store/bolt"
)

// Restore puts a backup, which has passed Check, into an unused store on which no server runs.
func Restore(ctx context.Context, r io.Reader, place storage.Place) error {
	store, err := place.Open(ctx)
	if err != nil {
		return err
	}
	defer store.Close()
	if err := CheckUnused(ctx, store); err != nil {
		return err
	}
	if place.Embedded() {
		return replaceFile(ctx, r, store, place.File())
	}
	return refillRedis(ctx, r, store)
}

// replaceFile builds a new store beside the old one, whose lock keeps servers away meanwhile.
func replaceFile(ctx context.Context, r io.Reader, old *storage.Store, path string) error {
	draftPath := path + ".restoring"
	if err := os.RemoveAll(draftPath); err != nil {
		return err
	}
	defer os.Remove(draftPath)
	draft, err := bolt.Open(draftPath)
	if err != nil {
		return err
	}
	_, err = read(r, func(c chunk) error { return draft.Commit(ctx, c.Channel, c.commit()) })
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	// The mark turns away a server that gets the old file's lock before the rename.
	if err := errors.Join(old.Mark(ctx), old.Close()); err != nil {
		return err
	}
	return Publish(draftPath, path)
}

// Publish renames a finished file into place, durably.
func Publish(draft, path string) error {
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	_ = dir.Sync() // Windows cannot, and need not
	return dir.Close()
}

// A refill is one restore into Redis. Its lease keeps a second one out.
type refill struct {
	store *storage.Store
	id    string
}

const refillLease = 15 * time.Second

func refillRedis(ctx context.Context, r io.Reader, store *storage.Store) error {
	f := refill{store, approvals.NewID()}
	if err := f.hold(ctx, refillLease); err != nil {
		return err
	}
	defer func() { _ = f.hold(context.WithoutCancel(ctx), 0) }() // it lapses anyway

	if err := store.Alone(ctx, func() error {
		if err := CheckUnused(ctx, store); err != nil { // again, now that nothing can change it
			return err
		}
		return store.Mark(ctx)
	}); err != nil {
		return err
	}
	if err := f.clear(ctx); err != nil {
		return err
	}
	if _, err := read(r, func(c chunk) error { return f.commit(ctx, c.Channel, c.commit()) }); err != nil {
		return err
	}
	return store.Unmark(ctx)
}

func (f refill) hold(ctx context.Context, ttl time.Duration) error {
	held, err := f.store.Lease(ctx, approvals.OwnChannel, "restore", f.id, ttl)
	if err == nil && !held {
		return errors.New("another restore is running, or was killed less than " + approvals.Brief(refillLease) + " ago")
	}
	return err
}

func (f refill) commit(ctx context.Context, channel string, c approvals.Commit) error {
	if err := f.hold(ctx, refillLease); err != nil {
		return err
	}
	return f.store.Commit(ctx, channel, c)
}

// clear removes all but the mark. Entries that wait in agents' queues stay.
func (f refill) clear(ctx context.Context) error {
	channels, err := f.store.Channels(ctx)
	if err != nil {
		return err
	}
	for _, channel := range channels {
		if err := f.store.Redis.DropLog(ctx, channel); err != nil {
			return err
		}
		if err := f.store.Dump(ctx, channel, func(found approvals.Commit) error {
			undo := approvals.Commit{ID: approvals.NewID(), Remove: found.Add}
			for _, put := range found.Puts {
				if channel != approvals.OwnChannel || put.Key != storage.MarkKey {
					undo.Deletes = append(undo.Deletes, put.Key)
				}
			}
			return f.commit(ctx, channel, undo)
		}); err != nil {
			return err
		}
	}
	return nil
}
