package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// This file is the stored format. Events are numbered from zero as they are
// sealed, and their marks fill numbered pages in that order.

const (
	chainKey   = "audit/chain"  // a chain, as JSON
	pagePrefix = "audit/marks/" // + a page's number
	pageMarks  = 256            // few, because the last page is rewritten until it is full
)

// pageKey names the page that holds the mark of the event with a number.
func pageKey(event int) string { return pagePrefix + strconv.Itoa(event/pageMarks) }

// A chain is the part of the log that is sealed and not yet pruned.
type chain struct {
	Start  Link `json:"start"` // the checkpoint: the last event pruned
	Pruned int  `json:"pruned"`
	Head   Link `json:"head"`
	Sealed int  `json:"sealed"` // including the pruned

	version string
	last    []byte // the page that the next mark goes to
}

// loadChain reads the chain and its last page as of one instant.
func loadChain(ctx context.Context, c *approvals.Channel) (chain, error) {
	for page := pageKey(0); ; {
		records, err := c.Records().Get(ctx, chainKey, page)
		if err != nil {
			return chain{}, fmt.Errorf("read the audit chain: %w", err)
		}
		record := records[0]
		ch := chain{version: record.Version, last: records[1].Value}
		if record.Version != "" && (json.Unmarshal(record.Value, &ch) != nil || ch.Pruned < 0 || ch.Pruned > ch.Sealed) {
			return chain{}, faultAt(SealsDamaged, approvals.Position{}, "the record of the chain cannot be read")
		}
		if page == pageKey(ch.Sealed) {
			return ch, nil
		}
		page = pageKey(ch.Sealed)
	}
}

// checkEnd notices a head that was removed or set back.
func (ch chain) checkEnd() error {
	if used := ch.Sealed % pageMarks * markSize; len(ch.last) >= used+markSize {
		at := decodeMark(ch.last[used:]).position
		return faultAt(SealsDamaged, at, "event %s was sealed, but the chain's head was removed or set back", at)
	}
	return nil
}

// commit returns a commit that stores the chain, unless somebody has changed it since it was read.
func (ch chain) commit() approvals.Commit {
	return approvals.Commit{
		ID:     approvals.NewID(),
		Checks: []approvals.Check{{Key: chainKey, Version: ch.version}},
		Puts:   []approvals.Put{approvals.PutJSON(chainKey, ch)},
	}
}

// WrittenAtStart reports whether [Run] may write a record although nothing has
// happened in the channel. A pruned chain is not such a record: a stop or mode
// outlives the events that told of it.
func WrittenAtStart(put approvals.Put) bool {
	if put.Key != chainKey {
		return strings.HasPrefix(put.Key, pagePrefix)
	}
	var ch chain
	return json.Unmarshal(put.Value, &ch) == nil && ch.Pruned == 0
}
