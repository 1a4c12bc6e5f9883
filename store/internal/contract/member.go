package contract

import (
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// MemberKey places a member in the one ordered set that holds all of a
// channel's indexes. Sharing a set makes changing six indexes one operation.
func MemberKey(m approvals.Member) string { return m.Index + "\x00" + m.Value }

// ParseMemberKey is the inverse of MemberKey. It reports false for an EndKey.
func ParseMemberKey(key string) (approvals.Member, bool) {
	index, value, ok := strings.Cut(key, "\x00")
	return approvals.Member{Index: index, Value: value}, ok
}

// EndKey sorts directly after the last member of an index.
func EndKey(index string) string { return index + "\x01" }

// Bounds returns the keys between which the members that r selects lie.
func Bounds(r approvals.Range) (after, before string) {
	after = MemberKey(approvals.Member{Index: r.Index, Value: r.After})
	if r.Before == "" {
		return after, EndKey(r.Index)
	}
	return after, MemberKey(approvals.Member{Index: r.Index, Value: r.Before})
}
