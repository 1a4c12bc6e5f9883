package storage

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
)

// A server takes one of the seats, which are leases, and then looks for the
// mark. A restore takes every seat and then sets the mark, which it removes when
// it is done. So no server runs on a store that is being restored, or half is.

// MarkKey is the record, in approvals.OwnChannel, of a restore that has not finished.
const MarkKey = "restoring"

const (
	seats     = 64
	seatLife  = 3 * time.Second
	seatRenew = time.Second
)

// ErrRestoring says that a store holds only part of a backup.
var ErrRestoring = errors.New("a restore into this store is running, or was interrupted: wait for it, or run nod restore again")

func (s *Store) lease(ctx context.Context, seat int, holder string, ttl time.Duration) (bool, error) {
	return s.Lease(ctx, approvals.OwnChannel, "seat "+strconv.Itoa(seat), holder, ttl)
}

// CheckWhole returns ErrRestoring if the store bears the mark.
func (s *Store) CheckWhole(ctx context.Context) error {
	snapshot, err := s.Get(ctx, approvals.OwnChannel, MarkKey)
	if err == nil && snapshot.Records[0].Version != "" {
		return ErrRestoring
	}
	return err
}

// A Seat is a running server's claim on a store.
type Seat struct {
	store  *Store
	holder string
	number int
}

// Sit takes a seat, which the caller must then Keep.
func (s *Store) Sit(ctx context.Context) (*Seat, error) {
	seat := &Seat{store: s, holder: approvals.NewID()}
	if err := seat.take(ctx); err != nil {
		seat.leave(ctx)
		return nil, err
	}
	return seat, nil
}

func (s *Seat) leave(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_, _ = s.store.lease(ctx, s.number, s.holder, 0) // it lapses anyway
}

func (s *Seat) take(ctx context.Context) error {
	for i := range seats {
		number := (s.number + i) % seats
		held, err := s.store.lease(ctx, number, s.holder, seatLife)
		if err != nil {
			return err
		}
		if held {
			s.number = number
			return s.store.CheckWhole(ctx)
		}
	}
	return fmt.Errorf("either this store has %d replicas already, which is the limit, or %w", seats, ErrRestoring)
}

// Keep renews the seat until ctx ends, and then gives it up. It rides out
// failures of the store, and returns an error only if a restore got in meanwhile.
func (s *Seat) Keep(ctx context.Context) error {
	defer s.leave(ctx)
	for {
		select {
		case <-time.After(seatRenew):
			if err := s.take(ctx); errors.Is(err, ErrRestoring) {
				return err
			}
		case <-ctx.Done():
			return nil
		}
	}
}

// Alone calls do while no server uses the store. It gives a crashed one's seat time to lapse.
func (s *Store) Alone(ctx context.Context, do func() error) error {
	holder := approvals.NewID()
	takeAll := func(ctx context.Context, ttl time.Duration) error {
		var group errgroup.Group
		for seat := range seats {
			group.Go(func() error {
				held, err := s.lease(ctx, seat, holder, ttl)
				if err == nil && !held {
					return errInUse
				}
				return err
			})
		}
		return group.Wait()
	}
	defer func() { _ = takeAll(context.WithoutCancel(ctx), 0) }() // they lapse anyway

	err := takeAll(ctx, 10*seatLife)
	if errors.Is(err, errInUse) {
		time.Sleep(seatLife)
		err = takeAll(ctx, 10*seatLife)
	}
	if err != nil {
		return err
	}
	return do()
}

var errInUse = errors.New("another nod is running on this store: stop every replica, or all but the one whose NOD_DATA_DIR this is, and restore again")

// Mark says that the store holds only part of a backup.
func (s *Store) Mark(ctx context.Context) error {
	return s.Commit(ctx, approvals.OwnChannel, approvals.Commit{ID: approvals.NewID(), Puts: []approvals.Put{{Key: MarkKey}}})
}

// Unmark lets servers use the store again.
func (s *Store) Unmark(ctx context.Context) error {
	return s.Commit(ctx, approvals.OwnChannel, approvals.Commit{ID: approvals.NewID(), Deletes: []string{MarkKey}})
}
