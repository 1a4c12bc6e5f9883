//go:build !linux

package redistest

import (
	"os"
	"os/exec"
)

// spawn starts cmd, and closes exited when it ends.
func spawn(cmd *exec.Cmd, exited chan<- struct{}) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() {
		defer close(exited)
		_ = cmd.Wait()
	}()
	return nil
}

func kill(p *os.Process) { _ = p.Kill() }
