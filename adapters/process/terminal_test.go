//go:build linux

package process

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nod-approvals/nod/approvals"
)

// A console is a pseudo-terminal on which bash, with job control, runs a script.
type console struct {
	*rig
	master *os.File
	unread string
}

func (r *rig) console(agent, script string) *console {
	master := must(os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0))
	var number int
	r.check(must(master.SyscallConn()).Control(func(fd uintptr) {
		r.check(unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		number = must(unix.IoctlGetInt(int(fd), unix.TIOCGPTN))
	}))
	r.check(master.SetDeadline(time.Now().Add(time.Minute)))
	slave := must(os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0))
	defer slave.Close()
	r.check(os.WriteFile(filepath.Join(r.dir, "agent"), []byte(agent), 0o600))
	shell := r.command("bash", "--norc", "-i", "-c", script)
	shell.Stdin, shell.Stdout, shell.Stderr = slave, slave, slave
	shell.SysProcAttr.Setctty = true
	r.check(shell.Start())
	r.Cleanup(func() { _ = master.Close(); _ = shell.Wait() })
	return &console{rig: r, master: master}
}

// await reads up to a text, and returns what came before it.
func (c *console) await(text string) string {
	c.Helper()
	for buffer := make([]byte, 4096); ; {
		if before, after, found := strings.Cut(c.unread, text); found {
			c.unread = after
			return before
		}
		n, err := c.master.Read(buffer)
		if c.unread += string(buffer[:n]); err != nil {
			c.Fatalf("no %q in %q: %v", text, c.unread, err)
		}
	}
}

func (c *console) press(keys string) { must(c.master.WriteString(keys)) }

func TestCtrlCIsTheChildsToHandle(t *testing.T) {
	c := newRig(t, approvals.ModeAsk).console(`trap 'echo caught' INT; echo ready; until [ -e done ]; do sleep 0.02; done; exit 5`,
		`"$RUNNER" run sh agent; echo "code $?"`)
	c.await("ready")
	c.press("\x03")
	c.await("caught")
	c.check(os.WriteFile(filepath.Join(c.dir, "done"), nil, 0o600))
	if strings.Contains(c.await("code 5"), "caught") {
		t.Error("one Ctrl-C came twice")
	}
}

func TestSuspendAndResume(t *testing.T) {
	for name, agent := range map[string][2]string{"Ctrl-Z": {"", "\x1a"}, "by itself": {"kill -STOP $$;", ""}} {
		t.Run(name, func(t *testing.T) {
			c := newRig(t, approvals.ModeAsk).console(`echo ready; `+agent[0]+` read word; echo "got $word"; exit 5`,
				`"$RUNNER" run sh agent; echo prompt; fg; echo "code $?"`)
			c.await("ready")
			c.press(agent[1])
			c.await("prompt")
			c.press("more\n")
			c.await("got more")
			c.await("code 5")
		})
	}
}

func TestSuspendAChildWithAGroupOfItsOwn(t *testing.T) {
	c := newRig(t, approvals.ModeAsk).console(`suspend; read word; echo "got $word"; exit 5`,
		`"$RUNNER" run bash --norc -i agent; echo prompt; fg; echo "code $?"`)
	c.await("prompt")
	c.press("more\n")
	c.await("got more")
	c.await("code 5")
}

func TestStopLeavesTheTerminalUsable(t *testing.T) {
	c := newRig(t, approvals.ModeAsk).console(`stty raw -echo; echo ready; sleep 90`,
		`before=$(stty -g); "$RUNNER" run sh agent; echo "code $?"; [ "$before" = "$(stty -g)" ] && echo same`)
	c.await("ready")
	c.stop()
	c.await("code 12")
	c.await("same")
}
