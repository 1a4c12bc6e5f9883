// Package audit searches, exports, seals, verifies and prunes a channel's log.
//
// Nothing here checks who is asking. Before it shows anything, a caller must
// pass Channel.Authorize with approvals.RoleViewer.
//
// To read the log, turn what a person typed into a [Filter] with [Query.Filter].
// [Events] and [Page] return the events that it selects, and [Export] and
// [Stream] write them as a table, JSON Lines or CSV.
//
// [Run] seals the log: it chains each entry's position and exact bytes by
// SHA-256. [Verify] and [VerifyExport] name the first event that no longer fits
// the chain. Whoever controls the store can forge a whole new chain, so digests
// publish its [Head], and verification can check against that copy.
package audit
