package main

import (
	"os"
	"syscall"
)

// onAgentGone calls gone when the hook's parent has ended.
func onAgentGone(gone func()) {
	parent, err := os.FindProcess(os.Getppid())
	if err != nil {
		return
	}
	if _, err := parent.Wait(); err == nil {
		gone()
	}
}

// apart keeps a child out of a Ctrl-C to this process's group.
func apart() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}
