package process

import (
	"bytes"
	"crypto/rand"
	"os/exec"
	"time"

	"golang.org/x/sys/unix"
)

// keepOrphans marks the child's environment. macOS cannot hand orphans to nod,
// so they are known by that marker, or from an earlier census.
func keepOrphans(cmd *exec.Cmd) (marker string, err error) {
	marker = "NOD_TREE_" + rand.Text() + "=1"
	cmd.Env = append(cmd.Environ(), marker)
	return marker, nil
}

func carries(pid int, marker string) bool {
	start, err := unix.SysctlRaw("kern.procargs2", pid)
	return err == nil && bytes.Contains(start, []byte("\x00"+marker+"\x00"))
}

func censusTicks() <-chan time.Time { return time.Tick(time.Second) }

func processTable() ([]entry, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	if err != nil {
		return nil, err
	}
	table := make([]entry, len(processes))
	for i := range processes {
		p := &processes[i]
		table[i] = entry{identity{int(p.Proc.P_pid), p.Proc.P_starttime.Nano()}, int(p.Eproc.Ppid)}
	}
	return table, nil
}
