// Package approvals is nod's engine: what requests, sessions and rules are, and
// the only code that changes them.
//
// Every change takes the same three steps. [Channel] loads the few records that
// the change concerns; a pure function in one of the machine files turns them
// into new records and audit events; and one commit writes both, on condition
// that nothing it read has changed. If something has, the steps are repeated.
// That is all there is to "one outcome" and "stop wins", on any [Store] and
// with any number of replicas.
package approvals
