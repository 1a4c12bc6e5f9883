//go:build linux || darwin

package bolt

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// The limit on file size holds for the whole process, so this test runs alone.
func TestFullDiskLosesNothing(t *testing.T) {
	s := fresh(t)
	var limit syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &limit))
	lift := func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit)) }
	defer lift()
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: limit.Max}))

	acknowledged := 0
	err := appendEvents(t, s, 1, 100_000)
	for ; err == nil && acknowledged < 100; err = appendEvents(t, s, 1, 100_000) {
		acknowledged++
	}
	wantError(t, err, "disk full")
	if n := countEvents(t, s); n != acknowledged {
		t.Fatalf("%d events on a full disk, want %d", n, acknowledged)
	}

	lift()
	must(t, appendEvents(t, s, 1, 100_000))
	must(t, s.Close())
	if n := countEvents(t, openAt(t, s.path)); n != acknowledged+1 {
		t.Errorf("%d events once there was room, want %d", n, acknowledged+1)
	}
}

func TestKillLosesNothing(t *testing.T) {
	const variable, wanted = "NOD_TEST_BOLT_WRITER", 50
	if path := os.Getenv(variable); path != "" {
		for s := openAt(t, path); ; fmt.Println("acknowledged") {
			must(t, appendEvents(t, s, 3, 400))
		}
	}
	t.Parallel()
	path := filepath.Join(t.TempDir(), "nod.db")
	writer := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	writer.Env = append(os.Environ(), variable+"="+path)
	output, err := writer.StdoutPipe()
	must(t, err)
	must(t, writer.Start())
	acknowledged := 0
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if acknowledged++; acknowledged == wanted {
			must(t, writer.Process.Kill())
		}
	}
	wantError(t, writer.Wait(), "killed")
	if n := countEvents(t, openAt(t, path)); n < 3*acknowledged || n%3 != 0 {
		t.Errorf("%d events after %d commits of 3", n, acknowledged)
	}
}
