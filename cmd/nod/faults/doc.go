// Package faults tests that the built binary keeps its promises while replicas,
// stores, networks and chats fail. See docs/reliability.md.
package faults
