//go:build unix

package main

import (
	"errors"
	"syscall"

	"golang.org/x/sys/unix"
)

// onAgentGone calls gone when nobody is left to read the hook's reply. Watching
// the parent would not do, since that is often a shell which outlives the agent.
func onAgentGone(gone func()) {
	stdout := []unix.PollFd{{Fd: 1, Events: unix.POLLHUP}}
	for {
		if _, err := unix.Poll(stdout, -1); !errors.Is(err, unix.EINTR) {
			break
		}
	}
	if stdout[0].Revents&(unix.POLLHUP|unix.POLLERR) != 0 {
		gone()
	}
}

// apart keeps a child out of a kill of this process's group.
func apart() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
