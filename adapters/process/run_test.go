//go:build linux

package process

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

// idle prints its number and waits. It ends by itself if a test fails to end it.
const idle = `sh -c 'echo $$; exec sleep 90'`

func TestRunKeepsStreamsAndExitCode(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	c := r.start("run", "sh", "-c", `read word; echo "$word $NOD_SESSION"; exit 7`)
	fmt.Fprintln(c.stdin, "hello")
	c.wantLine("hello " + session)
	c.wantCode(7)
	if s := r.session(); s.State != approvals.SessionEnded || s.CanUndo {
		t.Errorf("the session is left as %+v", s)
	}
}

func TestSignalsReachTheChild(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGALRM} {
		t.Run(s.String(), func(t *testing.T) {
			c := newRig(t, approvals.ModeAsk).start("run", "sh", "-c", "exec "+idle)
			c.pid()
			c.check(c.cmd.Process.Signal(s))
			c.wantCode(128 + int(s))
		})
	}
}

func TestIgnoredHangUpStaysIgnored(t *testing.T) {
	c := newRig(t, approvals.ModeAsk).launch("sh", "-c", `trap "" HUP; exec "$RUNNER" run sh -c 'kill -HUP $$; exit 3'`)
	c.wantCode(3)
}

func TestStopEndsTheWholeTree(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	c := r.start("run", "sh", "-c", `trap 'echo tidied > tidy; exit' TERM
		`+idle+` &
		setsid `+idle+` &
		(env -i setsid `+idle+` &)
		sh -c 'echo $$; kill -STOP $$' &
		wait`)
	pids := []int{c.pid(), c.pid(), c.pid(), c.pid()}
	r.stop()
	c.wantCode(codeStopped)
	if slices.ContainsFunc(pids, alive) || !r.exists("tidy") {
		t.Errorf("of %v some live on, or the agent was not asked politely", pids)
	}
	r.wantConfirmation(approvals.StopConfirmed)
}

func TestStopIsConfirmedOnlyWhenStubbornProcessesAreGone(t *testing.T) {
	for name, prefix := range map[string][]string{"alone": {"run"}, "nested": {"run", self(), "run"}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, approvals.ModeAsk)
			c := r.start(append(prefix, "sh", "-c", `(trap "" TERM; setsid `+idle+` &); sleep 90`)...)
			pid := c.pid()
			r.stop()
			cast.Eventually(t, "the stop is confirmed", func() bool { return r.session().Confirmation == approvals.StopConfirmed })
			if alive(pid) {
				t.Error("the stop was confirmed while a process ran")
			}
			c.wantCode(codeStopped)
		})
	}
}

func TestStopSparesOtherProcesses(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	c := r.launch("sh", "-c", `sleep 90 & echo $!; exec "$RUNNER" run `+idle)
	sibling, _ := c.pid(), c.pid()
	r.stop()
	c.wantCode(codeStopped)
	if err := syscall.Kill(sibling, syscall.SIGKILL); err != nil {
		t.Errorf("a process that the agent did not start has gone: %v", err)
	}
}

func TestStopIsHeardAfterAnOutageThoughResumed(t *testing.T) {
	for _, status := range []int{http.StatusBadGateway, http.StatusNotFound} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			r := newRig(t, approvals.ModeAsk)
			c := r.start("run", "sh", "-c", idle)
			pid := c.pid()
			r.outage.Store(int32(status))
			r.server.CloseClientConnections()
			r.stop()
			r.wantConfirmation(approvals.StopRequested)
			must(r.ops.ResumeSession(t.Context(), cast.Alice, r.id, 0))
			r.outage.Store(0)
			if c.wantCode(codeStopped); alive(pid) {
				t.Error("the agent lives on")
			}
		})
	}
}

func TestRevokedRunnerEndsItsTree(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	c := r.start("run", "sh", "-c", idle)
	pid := c.pid()
	r.outage.Store(http.StatusUnauthorized)
	r.server.CloseClientConnections()
	if c.wantCode(1); alive(pid) {
		t.Error("the agent lives on, and nobody can stop it")
	}
}

func TestNothingStartsUnwatched(t *testing.T) {
	for _, verb := range []string{"run", "exec"} {
		t.Run(verb, func(t *testing.T) {
			r := newRig(t, approvals.ModeFull)
			r.check(r.ops.Stop(t.Context(), cast.Alice))
			r.start(verb, "touch", "ran").wantCode(codeStopped)
			r.server.Close()
			r.start(verb, "touch", "ran").wantCode(1)
			if r.exists("ran") {
				t.Error("the command ran")
			}
		})
	}
}

func TestKilledRunnerTakesItsChildAndConfirmsNothing(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	c := r.start("run", "sh", "-c", "exec "+idle)
	c.pid()
	r.check(c.cmd.Process.Kill())
	c.wantCode(-1)
	if rest := c.rest(); rest != "" { // the pipe closes when the child has gone
		t.Errorf("output: %q", rest)
	}
	r.stop()
	r.wantConfirmation(approvals.StopRequested)
}

func TestUndoFromTheChat(t *testing.T) {
	r := newRig(t, approvals.ModeAsk)
	copies := undo.Open(filepath.Join(r.dir, "copies"))
	for name, by := range map[string]string{"a": session, "b": session, "other": "another"} {
		path := filepath.Join(r.dir, name)
		r.check(errors.Join(copies.Before(by, path), os.WriteFile(path, nil, 0o600), copies.After(by, path)))
	}
	c := r.start("run", "sh", "-c", "echo ready; read end")
	c.wantLine("ready")
	for _, step := range [][2]string{{"other", "no edit of it"}, {filepath.Join(r.dir, "a"), "removed"}, {"", "1 of 1"}, {"", "no edits"}} {
		s := must(r.alice.RequestUndo(t.Context(), r.id, step[0]))
		for !s.Undo.Done {
			s = must(r.alice.Watch(t.Context(), s))
		}
		if !strings.Contains(s.Undo.Report, step[1]) {
			t.Errorf("undoing %q: %s", step[0], s.Undo.Report)
		}
	}
	if r.exists("a") || r.exists("b") || !r.exists("other") {
		t.Error("the wrong files are left")
	}
	fmt.Fprintln(c.stdin)
	c.wantCode(0)
}

func TestUndoReportFitsAndLeadsWithRefusals(t *testing.T) {
	results := slices.Repeat([]undo.Result{{File: undo.File{Path: strings.Repeat("é", 300)}}}, 100)
	report := undoReport(append(results, undo.Result{File: undo.File{Path: "z"}, Err: undo.ErrChanged}))
	if len(report) > approvals.MaxTextBytes || !strings.HasPrefix(report, "Undone: 100 of 101.\nleft z") || !strings.HasSuffix(report, "more") {
		t.Errorf("%d bytes: %s", len(report), report)
	}
}

func TestFamilyRemembersOrphansButNotTheirNumbers(t *testing.T) {
	var f family
	f.among([]entry{{identity{11, 1}, 10}, {identity{12, 1}, 11}, {identity{13, 1}, 11}}, 10)
	got := f.among([]entry{{identity{12, 1}, 1}, {identity{13, 2}, 1}, {identity{14, 2}, 12}}, 10)
	if want := []member{{12, true}, {14, false}}; !slices.Equal(got, want) {
		t.Errorf("members = %v, want %v", got, want)
	}
}

func TestParseStatWithAnAwkwardName(t *testing.T) {
	got := must(parseStat(7, []byte("7 (a) S 1 (b) S 42"+strings.Repeat(" 0", 17)+" 99 0\n")))
	if want := (entry{identity{7, 99}, 42}); got != want {
		t.Errorf("entry = %v, want %v", got, want)
	}
}

// BenchmarkStop measures from the call that Stop All makes until a tree of five
// is gone, the stop is confirmed and the runner has exited.
func BenchmarkStop(b *testing.B) {
	r := newRig(b, approvals.ModeAsk)
	for b.Loop() {
		b.StopTimer()
		c := r.start("run", "sh", "-c", idle+" & "+idle+" & setsid "+idle+" & (setsid "+idle+" &); wait")
		pids := []int{c.pid(), c.pid(), c.pid(), c.pid()}
		b.StartTimer()
		must(r.alice.StopSession(b.Context(), r.id))
		c.wantCode(codeStopped)
		b.StopTimer()
		if slices.ContainsFunc(pids, alive) {
			b.Fatal("a process lives on")
		}
		must(r.alice.ResumeSession(b.Context(), r.id, 0))
		b.StartTimer()
	}
}
