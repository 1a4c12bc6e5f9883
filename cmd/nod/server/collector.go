package server

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneCollector suits the garbage collector to a server whose heap is either
// tiny or full of waiting agents, until restore is called. GOGC overrides it.
//
// The default collects a tiny heap every few requests, and lets a large one
// double. Half the growth, on top of a ballast that is never touched and so
// takes no memory, collects the first less often and keeps the second smaller.
func tuneCollector() (restore func()) {
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	ballast := make([]byte, 24<<20)
	previous := debug.SetGCPercent(50)
	return func() {
		debug.SetGCPercent(previous)
		runtime.KeepAlive(ballast)
	}
}
