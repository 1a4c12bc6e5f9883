//go:build linux || darwin

package process

import (
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// Interrupt makes this program die of Ctrl-C, as its child did. A shell leaves
// a script or loop only then, and not for an exit code.
func Interrupt() {
	signal.Reset(syscall.SIGINT)
	if syscall.Kill(os.Getpid(), syscall.SIGINT) == nil {
		time.Sleep(time.Second) // another thread may be the one to take it
	}
}

// editShell finds bash, in whose syntax commands are shown and judged. Another
// shell could read an approver's version differently.
func editShell() (path string, ok bool) {
	path, err := exec.LookPath("bash")
	return path, err == nil
}
