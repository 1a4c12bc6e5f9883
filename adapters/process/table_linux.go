package process

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// keepOrphans makes nod the parent of every descendant that loses its own, so none needs a marker.
func keepOrphans(cmd *exec.Cmd) (marker string, err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return "", os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
}

func carries(int, string) bool { return false }

func censusTicks() <-chan time.Time { return nil }

func processTable() ([]entry, error) {
	// In another namespace's /proc the numbers would name the wrong processes.
	if self, err := os.Readlink("/proc/self"); err != nil || self != strconv.Itoa(os.Getpid()) {
		return nil, errors.New("nod needs /proc to find a command's processes, and it is not mounted for this process")
	}
	files, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var table []entry
	for _, file := range files {
		pid, err := strconv.Atoi(file.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + file.Name() + "/stat")
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH) || errors.Is(err, fs.ErrPermission) {
			continue
		}
		if err != nil {
			return nil, err
		}
		e, err := parseStat(pid, stat)
		if err != nil {
			return nil, err
		}
		table = append(table, e)
	}
	return table, nil
}

// parseStat reads a line as in proc_pid_stat(5). The program's name may hold spaces and brackets.
func parseStat(pid int, stat []byte) (entry, error) {
	const parentField, bornField = 1, 19 // counted from after the name
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) <= bornField {
		return entry{}, fmt.Errorf("/proc/%d/stat is cut short", pid)
	}
	parent, parentErr := strconv.Atoi(string(fields[parentField]))
	born, bornErr := strconv.ParseInt(string(fields[bornField]), 10, 64)
	return entry{identity{pid, born}, parent}, errors.Join(parentErr, bornErr)
}
