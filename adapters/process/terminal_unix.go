//go:build linux || darwin

package process

import (
	"errors"
	"os/signal"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A terminal is the one that controls nod. Without one, its calls fail and do no harm.
type terminal struct {
	fd    int
	modes *term.State // as they were before the child started, if nod was in the foreground
}

func openTerminal() terminal {
	fd, err := unix.Open("/dev/tty", unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return terminal{fd: -1}
	}
	t := terminal{fd: fd}
	if t.foreground() && slices.ContainsFunc([]int{0, 1}, term.IsTerminal) { // otherwise they are another program's
		t.modes, _ = term.GetState(fd)
	}
	return t
}

func (t terminal) close() { _ = unix.Close(t.fd) }

// owner returns the process group that has the keyboard, or zero.
func (t terminal) owner() int {
	group, _ := unix.IoctlGetInt(t.fd, unix.TIOCGPGRP)
	return group
}

func (t terminal) give(group int) { _ = unix.IoctlSetPointerInt(t.fd, unix.TIOCSPGRP, group) }

func (t terminal) foreground() bool {
	owner := t.owner()
	return owner > 0 && owner == syscall.Getpgrp()
}

// interactive reports whether a person runs nod, as against a program that only shares their terminal.
func (t terminal) interactive() bool {
	return t.foreground() && slices.ContainsFunc([]int{0, 1, 2}, term.IsTerminal)
}

// restore puts right what a killed program has left behind, unless another job has the terminal.
func (t terminal) restore() {
	if t.modes == nil {
		return
	}
	if owner := t.owner(); owner > 1 && errors.Is(syscall.Kill(-owner, 0), syscall.ESRCH) {
		signal.Ignore(syscall.SIGTTOU) // which would suspend nod for taking the terminal back
		t.give(syscall.Getpgrp())
	}
	if !t.foreground() {
		return
	}
	if now, err := term.GetState(t.fd); err == nil && *now != *t.modes {
		_ = term.Restore(t.fd, t.modes)
		const showCursorAndStopReportingMouse = "\x1b[0m\x1b[?25h\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l"
		_, _ = unix.Write(t.fd, []byte(showCursorAndStopReportingMouse))
	}
}
