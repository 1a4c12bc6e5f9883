// Package client calls a nod server over HTTP, for agents and for approvers.
//
// An agent calls [Client.Ask], runs the action only if the answer's
// [approvals.Request.Outcome] is approved, and then calls [Client.Report]. An
// error always means that the action must not run.
//
// A refusal by the server is an [*approvals.Error], and [approvals.CodeOf] sorts
// every error: a server that cannot be reached is [approvals.Unavailable].
//
// Calls that take a request accept its ID or [Keyed]. Calls that take a session
// accept its ID, [Named], or a name that no other session has.
package client
