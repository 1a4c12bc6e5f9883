//go:build linux || darwin

package process

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

// system is the Unix side of a Tree. The child stays in nod's process group, so
// that to the terminal and the shell the two are one job.
type system struct {
	terminal  terminal
	closing   chan struct{}
	closed    chan struct{}
	suspended int // the child's process group, while nod is suspended with it

	// mu keeps dead children from being collected during a look at the tree. A process that
	// forks and exits meanwhile is then still seen, so an empty tree really is empty.
	mu     sync.Mutex
	family family
	child  int // zero once it has been collected, since the number may be used again
	ending bool
}

func (t *Tree) start(cmd *exec.Cmd) error {
	if err := t.family.found(cmd); err != nil {
		return err
	}
	t.terminal = openTerminal()
	t.closing, t.closed = make(chan struct{}), make(chan struct{})
	started := make(chan error)
	go func() {
		defer close(t.closed)
		defer t.terminal.close()
		// On Linux the child dies with the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()

		signals, children := catchSignals(), make(chan os.Signal, 1)
		signal.Notify(children, syscall.SIGCHLD)
		defer signal.Stop(signals)
		defer signal.Stop(children)
		if err := cmd.Start(); err != nil {
			started <- err
			return
		}
		defer func() { _ = cmd.Process.Release() }()
		t.child = cmd.Process.Pid
		started <- nil
		t.tend(signals, children)
	}()
	return <-started
}

func catchSignals() chan os.Signal {
	// A reader that goes away must not kill nod before it has reported.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 16)
	for _, s := range []os.Signal{
		syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGALRM,
		syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGTSTP, syscall.SIGCONT,
	} {
		if !signal.Ignored(s) { // as under nohup, which the child is to inherit
			signal.Notify(signals, s)
		}
	}
	return signals
}

func (t *Tree) tend(signals, children <-chan os.Signal) {
	census := censusTicks()
	for {
		select {
		case s := <-signals:
			t.forward(s.(syscall.Signal))
		case <-children:
			if suspended := t.collect(); suspended {
				t.suspend()
			}
		case <-census:
			_, _ = t.members()
		case <-t.closing:
			return
		}
	}
}

// suspend follows a child that stopped while it had the terminal, because the
// shell takes that back only when its own child stops.
func (t *Tree) suspend() {
	if group, err := syscall.Getpgid(t.child); err == nil && group == t.terminal.owner() {
		t.suspended = group
		_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
	}
}

func (t *Tree) forward(s syscall.Signal) {
	if s == syscall.SIGCONT && t.suspended != 0 && t.terminal.foreground() {
		t.terminal.give(t.suspended) // a child such as a shell has a group of its own
		t.suspended = 0
	}
	if (s == syscall.SIGINT || s == syscall.SIGQUIT || s == syscall.SIGTSTP) && t.terminal.interactive() {
		return // the child has it from the keyboard, and a second Ctrl-C means more than one
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.child != 0 {
		_ = syscall.Kill(t.child, s)
	}
}

// collect clears away dead children, adopted ones too, and reports whether the child has been suspended.
func (t *Tree) collect() (suspended bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for {
		var status syscall.WaitStatus
		pid, _ := syscall.Wait4(-1, &status, syscall.WNOHANG|syscall.WUNTRACED, nil)
		switch {
		case pid <= 0:
			return suspended && t.child != 0 && !t.ending
		case pid != t.child:
		case status.Exited():
			t.childEnded(Exit{Code: status.ExitStatus()})
		case status.Signaled():
			t.childEnded(Exit{Code: 128 + int(status.Signal()), Interrupted: status.Signal() == syscall.SIGINT})
		default:
			suspended = true
		}
	}
}

func (t *Tree) childEnded(exit Exit) {
	t.child, t.exit = 0, exit
	close(t.exited)
}

func (t *Tree) members() ([]member, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.family.members()
}

// beginEnding returns what is to be done afterwards.
func (t *Tree) beginEnding() (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ending = true
	return t.terminal.restore
}

// Close stops passing on signals. It ends nothing.
func (t *Tree) Close() {
	close(t.closing)
	<-t.closed
}

func askToEnd(p *os.Process) error {
	if err := p.Signal(syscall.SIGTERM); err != nil {
		return err
	}
	return p.Signal(syscall.SIGCONT) // a suspended process would not hear it
}
