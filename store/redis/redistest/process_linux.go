package redistest

import (
	"os"
	"os/exec"
	"runtime"
	"syscall"
)

// spawn starts cmd so that it dies with this process, even after a panic or
// kill -9, and closes exited when it ends.
func spawn(cmd *exec.Cmd, exited chan<- struct{}) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	started := make(chan error)
	go func() {
		defer close(exited)
		runtime.LockOSThread() // the signal comes when the starting thread ends
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		if started <- err; err == nil {
			_ = cmd.Wait()
		}
	}()
	return <-started
}

// kill also ends the children that Redis forks to save its data.
func kill(p *os.Process) {
	if p.Signal(syscall.Signal(0)) == nil {
		_ = syscall.Kill(-p.Pid, syscall.SIGKILL)
	}
}
