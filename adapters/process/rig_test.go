//go:build linux

package process

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/httpapi"
	"github.com/nod-approvals/nod/adapters/process/undo"
	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/store/storetest"
)

const (
	session     = "release"
	codeStopped = 12
	codeRefused = 10
)

// A program can have only one tree, so each runner is this binary, started again.
func TestMain(m *testing.M) {
	if url := os.Getenv("TEST_RUNNER_URL"); url != "" {
		os.Exit(runnerMain(url, os.Args[1], os.Args[2:]))
	}
	m.Run()
}

func runnerMain(url, verb string, command []string) int {
	dir := must(os.Getwd())
	job := Job{Client: must(client.New(client.Options{URL: url, Token: cast.Token(cast.Agent)})),
		Command: command, Session: session, Workspace: dir, Progress: os.Stderr}
	var exit Exit
	var err error
	if verb == "run" {
		exit, err = Run(context.Background(), job, undo.Open(filepath.Join(dir, "copies")))
	} else {
		exit, err = Exec(context.Background(), job, Question{})
	}
	if err == nil {
		return exit.Code
	}
	fmt.Fprintln(os.Stderr, err)
	if start, ok := errors.AsType[*StartError](err); ok {
		return start.Code()
	}
	if _, ok := errors.AsType[*Refusal](err); ok {
		return codeRefused
	}
	if errors.Is(err, ErrStopped) {
		return codeStopped
	}
	return 1
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type rig struct {
	testing.TB
	dir    string
	ops    *approvals.Channel
	alice  *client.Client
	server *httptest.Server
	outage atomic.Int32 // the status that answers in the server's place, if any
	id     string       // of the session
}

func newRig(t testing.TB, mode approvals.Mode) *rig {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	settings := cast.Settings()
	settings.Channels["ops"].Mode = mode
	service, ops := cast.Start(t, storetest.Bolt(t), settings)
	r := &rig{TB: t, dir: t.TempDir(), ops: ops, id: approvals.SessionID(cast.Agent.Name, session)}
	api := httpapi.New(service, httpapi.Options{Log: cast.Log(t)})
	r.server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		switch status := int(r.outage.Load()); status {
		case 0:
			api.ServeHTTP(w, req)
		case http.StatusUnauthorized:
			req.Header.Set("Authorization", "Bearer revoked")
			api.ServeHTTP(w, req)
		default:
			w.WriteHeader(status)
		}
	}))
	t.Cleanup(func() { r.server.CloseClientConnections(); r.server.Close() })
	r.alice = must(client.New(client.Options{URL: r.server.URL, Token: cast.Token(cast.Alice)}))
	return r
}

func (r *rig) command(args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = r.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "TEST_RUNNER_URL=" + r.server.URL, "RUNNER=" + self(), "GORACE=atexit_sleep_ms=0"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}

func self() string { return must(os.Executable()) }

// A child is a runner under test.
type child struct {
	*rig
	cmd   *exec.Cmd
	stdin io.WriteCloser
	pipe  *os.File
	out   *bufio.Reader // both of its streams
}

func (r *rig) start(args ...string) *child { return r.launch(append([]string{self()}, args...)...) }

func (r *rig) launch(args ...string) *child {
	c := &child{rig: r, cmd: r.command(args...)}
	read, write, err := os.Pipe()
	r.check(err)
	r.check(read.SetDeadline(time.Now().Add(time.Minute)))
	c.stdin, c.pipe, c.out = must(c.cmd.StdinPipe()), read, bufio.NewReader(read)
	c.cmd.Stdout, c.cmd.Stderr = write, write
	r.check(c.cmd.Start())
	r.check(write.Close())
	r.Cleanup(func() { _ = c.stdin.Close(); _ = read.Close() })
	return c
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (c *child) line() string {
	c.Helper()
	line, err := c.out.ReadString('\n')
	c.check(err)
	return strings.TrimSpace(line)
}

func (c *child) wantLine(want string) {
	c.Helper()
	if got := c.line(); !strings.Contains(got, want) {
		c.Fatalf("got the line %q, want %q", got, want)
	}
}

func (c *child) pid() int { return must(strconv.Atoi(c.line())) }

func (c *child) wantCode(want int) {
	c.Helper()
	_ = c.cmd.Wait()
	if got := c.cmd.ProcessState.ExitCode(); got != want {
		rest, _ := io.ReadAll(c.out)
		c.Fatalf("exit code %d, want %d; output: %s", got, want, rest)
	}
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func (r *rig) stop() { must(r.ops.StopSession(r.Context(), cast.Alice, r.id)) }

func (r *rig) session() approvals.Session { return must(r.ops.Session(r.Context(), r.id)) }

func (r *rig) wantConfirmation(want approvals.Confirmation) {
	r.Helper()
	if got := r.session().Confirmation; got != want {
		r.Errorf("the stop is %q, want %q", got, want)
	}
}

func (r *rig) pending() (request approvals.Request) {
	cast.Eventually(r, "a request is pending", func() bool {
		for found, err := range r.alice.Pending(r.Context()) {
			request = must(r.alice.Get(r.Context(), must(found, err).ID))
			return true
		}
		return false
	})
	return request
}

func (r *rig) decide(request approvals.Request, d approvals.Decision) {
	must(r.alice.Decide(r.Context(), request.ID, d))
}

func (r *rig) wantLatest(status approvals.Status, result approvals.Result) {
	r.Helper()
	for got, err := range r.alice.Timeline(r.Context(), r.id) {
		if r.check(err); got.Status != status || got.Result != result {
			r.Errorf("want %s %s, got %s", status, result, must(json.Marshal(got)))
		}
		return
	}
	r.Error("there is no request")
}

func (r *rig) exists(name string) bool {
	_, err := os.Stat(filepath.Join(r.dir, name))
	return err == nil
}

// rest reads the output until nobody can write any more.
func (c *child) rest() string {
	c.Helper()
	rest, err := io.ReadAll(c.out)
	c.check(err)
	return string(rest)
}
