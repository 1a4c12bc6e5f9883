package redis

import "github.com/nod-approvals/nod/approvals"

// A channel's keys share a hash tag, so that one script can reach them all on
// Cluster. The prefixes "queue:" and "reply:" belong to the agents' queue.
const (
	recordsKey = "records" // hash: versionField+key → commit ID, valueField+key → value
	indexesKey = "indexes" // sorted set of contract.MemberKey, all with score 0
	logKey     = "log"     // stream with the one field logField
	commitKey  = "commit:" // + ID: marks a commit as applied, for contract.RetryWindow
	leaseKey   = "lease:"  // + name: the holder
	dumpKey    = "dump"    // hash that exists during a dump: see dump.go
	fenceKey   = "fence"   // written and deleted at once: see lane.go

	formatKey = "nod:{" + approvals.OwnChannel + "}:format"
)

// The scripts spell these out too. A version has its own field so that
// checking it does not load the value.
const (
	versionField = "v"
	valueField   = "d"
	memberField  = "m"
	logField     = "json"
)

func key(channel, name string) string { return "nod:{" + channel + "}:" + name }
