// Package contract holds the parts of approvals.Store that must be the same in every store.
package contract

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

const (
	// RetryWindow is how long a commit's ID is remembered: the promised minute, and a margin.
	RetryWindow = 90 * time.Second

	// AwaitLimit is the most entries that one Await returns.
	AwaitLimit = 256

	// maxNameBytes keeps an index's name and a member together under bbolt's limit on keys.
	maxNameBytes = 16000
)

// ErrPosition refuses a commit that would write into the log's past.
var ErrPosition = errors.New("an entry's position must lie after the end of the log")

// CheckFormat refuses stored data that this version cannot read.
func CheckFormat(stored string) error {
	format, err := strconv.Atoi(stored)
	if err != nil {
		return fmt.Errorf("the data's format, %q, is not one of nod's", stored)
	}
	if format > approvals.Format {
		return fmt.Errorf("the data has format %d, but this nod reads only up to format %d: upgrade nod", format, approvals.Format)
	}
	return nil
}

// CheckLimit checks the limit of a range.
func CheckLimit(limit int) error {
	if limit <= 0 {
		return fmt.Errorf("a range's limit must be positive, not %d", limit)
	}
	return nil
}

// CheckCommit refuses a malformed commit, which could otherwise fail half-way.
func CheckCommit(channel string, c approvals.Commit) error {
	if !isName(channel) || strings.ContainsAny(channel, "{}") {
		return fmt.Errorf("%.80q cannot name a channel", channel)
	}
	if !isName(c.ID) {
		return errors.New("a commit needs an ID")
	}
	for _, put := range c.Puts {
		if put.Key == "" || len(put.Key) > maxNameBytes {
			return fmt.Errorf("a record's key must have 1 to %d bytes, not %d", maxNameBytes, len(put.Key))
		}
	}
	for _, members := range [][]approvals.Member{c.Remove, c.Add} {
		for _, m := range members {
			if !isName(m.Index) || !isName(m.Value) {
				return fmt.Errorf("index %.80q, member %.80q: each must be 1 to %d printable ASCII characters", m.Index, m.Value, maxNameBytes)
			}
		}
	}
	for i := 1; i < len(c.Append); i++ {
		previous, p := c.Append[i-1].Position, c.Append[i].Position
		if !p.IsZero() && (previous.IsZero() || p.Compare(previous) <= 0) {
			return ErrPosition
		}
	}
	return nil
}

func isName(s string) bool {
	return s != "" && len(s) <= maxNameBytes && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}

// Size returns about how many bytes a commit writes.
func Size(c approvals.Commit) int {
	const bytesPerKey = 64
	size := bytesPerKey * (len(c.Puts) + len(c.Deletes) + len(c.Remove) + len(c.Add) + len(c.Append))
	for _, put := range c.Puts {
		size += len(put.Value)
	}
	for _, entry := range c.Append {
		size += len(entry.Data)
	}
	return size
}
