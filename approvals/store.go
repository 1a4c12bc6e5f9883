package approvals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Format is the version of everything that nod stores. A store writes it on
// first use and refuses to open a newer one.
const Format = 1

// OwnChannel holds what belongs to no channel. No channel can have this name.
const OwnChannel = "_nod"

// A Store keeps records, ordered indexes and a log for each channel, and knows
// nothing of what they mean. All methods are safe for concurrent use. A channel
// that was never written to is empty. Nothing is visible before it is durable.
type Store interface {
	// Get reads records as of one instant, in the order of keys.
	// With no keys it only reads the clock.
	Get(ctx context.Context, channel string, keys ...string) (Snapshot, error)

	// Commit applies all of c durably, or none of it. It fails with ErrConflict
	// or a *FullError when a condition does not hold. After any other error the
	// outcome is unknown; repeating the same commit within a minute is harmless,
	// and succeeds if the first attempt did.
	Commit(ctx context.Context, channel string, c Commit) error

	// Range lists the members of an index in byte order.
	Range(ctx context.Context, channel string, r Range) ([]string, error)

	// Count returns the size of an index without walking it.
	Count(ctx context.Context, channel, index string) (int, error)

	// Read returns part of the log.
	Read(ctx context.Context, channel string, r LogRange) ([]Entry, error)

	// Await returns some of the entries that directly follow a position,
	// waiting until there is one or ctx ends.
	Await(ctx context.Context, channel string, after Position) ([]Entry, error)

	// Lease takes or renews a named lease for ttl, and reports whether holder
	// has it. A ttl of zero gives it up. A lapsed lease leaves nothing behind.
	Lease(ctx context.Context, channel, name, holder string, ttl time.Duration) (bool, error)
}

// A Snapshot is the answer to Store.Get.
type Snapshot struct {
	Now     time.Time // by the store's clock
	Records []Record
}

// A Record is a stored value. A missing one has an empty Version.
type Record struct {
	Version string // the ID of the commit that wrote it
	Value   []byte
}

// A Commit is one atomic write, with the conditions under which it applies.
type Commit struct {
	ID string // unique, from NewID

	Checks []Check
	Before time.Time // unless zero, the store's clock must not have reached it
	Caps   []Cap

	Puts    []Put
	Deletes []string
	Remove  []Member // applied before Add; a missing member is ignored
	Add     []Member // a member that is already there is ignored
	Append  []Entry
	Trim    Position // unless zero, log entries before it are dropped
}

// A Check requires a record to have a version; an empty one, to be missing.
type Check struct{ Key, Version string }

// A Cap requires an index to have fewer than Max members before the commit.
type Cap struct {
	Index string
	Max   int
}

// A Put writes a record. Value may be any bytes, or none.
type Put struct {
	Key   string
	Value []byte
}

// A Member is one entry of an index. Both parts are printable ASCII and not empty.
type Member struct{ Index, Value string }

// A Range selects members of an index. Bounds are exclusive; empty ones are open.
type Range struct {
	Index         string
	After, Before string
	Reverse       bool // last first
	Limit         int  // must be positive
}

// A LogRange selects entries of the log. Bounds are exclusive; zero ones are open.
type LogRange struct {
	After, Before Position
	Reverse       bool // newest first
	Limit         int  // must be positive
}

// An Entry is one event in a channel's log.
type Entry struct {
	// Position is left zero in a commit, for the store to assign. Only a restore
	// sets it, and then it must lie after the end of the log.
	Position Position
	Data     []byte
}

// ErrConflict says that a commit's Checks or Before did not hold.
var ErrConflict = errors.New("changed in the meantime")

// A FullError says that one of a commit's Caps did not hold.
type FullError struct{ Cap Cap }

func (e *FullError) Error() string {
	return fmt.Sprintf("index %s already has %d members", e.Cap.Index, e.Cap.Max)
}

// A Position is a place in the log: the store's time in Unix milliseconds and a
// counter, as in a Redis stream ID. Positions only rise, even if the clock falls.
type Position struct{ Millis, Seq uint64 }

// PositionAt returns the first position that an entry written at t can have.
func PositionAt(t time.Time) Position { return Position{Millis: uint64(max(t.UnixMilli(), 0))} }

// IsZero reports whether p is the place before the first entry.
func (p Position) IsZero() bool { return p == Position{} }

// Compare orders positions as cmp.Compare orders numbers.
func (p Position) Compare(q Position) int {
	return cmp.Or(cmp.Compare(p.Millis, q.Millis), cmp.Compare(p.Seq, q.Seq))
}

// Prev returns the position just before p, which makes an exclusive bound inclusive.
func (p Position) Prev() Position {
	switch {
	case p.IsZero():
		return p
	case p.Seq == 0:
		return Position{p.Millis - 1, 1<<64 - 1}
	}
	return Position{p.Millis, p.Seq - 1}
}

// Time returns when the entry at p was written.
func (p Position) Time() time.Time { return time.UnixMilli(int64(p.Millis)).UTC() }

func (p Position) String() string {
	return strconv.FormatUint(p.Millis, 10) + "-" + strconv.FormatUint(p.Seq, 10)
}

// ParsePosition is the inverse of Position.String.
func ParsePosition(s string) (Position, error) {
	first, second, _ := strings.Cut(s, "-")
	millis, errMillis := strconv.ParseUint(first, 10, 64)
	seq, errSeq := strconv.ParseUint(second, 10, 64)
	if errMillis != nil || errSeq != nil {
		return Position{}, fmt.Errorf("%q is not a log position such as 1798761600000-0", s)
	}
	return Position{millis, seq}, nil
}

// MarshalText implements encoding.TextMarshaler.
func (p Position) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (p *Position) UnmarshalText(text []byte) (err error) {
	*p, err = ParsePosition(string(text))
	return err
}
