// Package e2e tests the built binary as its users run it: with a real Redis,
// redis-cli, and the chats' stand-ins.
package e2e
