// Package redistest runs real Redis servers on loopback, for tests and benchmarks.
package redistest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

// In an argument, these stand for the server's port and for another free one.
const (
	Port      = "{port}"
	SparePort = "{spare}"
)

const (
	startTimeout  = time.Minute
	startAttempts = 20
)

var errPortTaken = errors.New("the port is taken")

// A Server is a Redis process. Its methods are not safe for concurrent use.
type Server struct {
	URL  string // redis://127.0.0.1:PORT
	Addr string // 127.0.0.1:PORT
	Port string
	Dir  string // holds its data and its log

	t       testing.TB // nil after Launch
	program string
	args    []string
	process *os.Process
	exited  chan struct{}
}

// Options describe a server.
type Options struct {
	Program  string   // default: redis-server, from PATH
	Sentinel string   // if not empty, run a Sentinel with this configuration
	Args     []string // these override the defaults: appendfsync always, noeviction
}

// Start runs a durable server until the test ends.
func Start(t testing.TB, extraArgs ...string) *Server {
	t.Helper()
	return Options{Args: extraArgs}.Start(t)
}

// Launch runs a durable server with its data in dir. The caller must Kill it.
func Launch(dir string, args ...string) (*Server, error) { return Options{Args: args}.Launch(dir) }

// Start runs the server until the test ends.
func (o Options) Start(t testing.TB) *Server {
	t.Helper()
	s, err := o.Launch(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s.t = t
	t.Cleanup(s.Kill)
	return s
}

// Launch runs the server with its data in dir. The caller must Kill it.
func (o Options) Launch(dir string) (*Server, error) {
	program, err := exec.LookPath(cmp.Or(o.Program, "redis-server"))
	if err != nil {
		return nil, fmt.Errorf("install Redis (apt-get install redis-server, or brew install redis): %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	for range startAttempts { // another process may take the port before Redis does
		s := &Server{Dir: dir, program: program}
		if err = s.configure(o); err == nil {
			err = s.run()
		}
		if err == nil {
			return s, nil
		}
		if !errors.Is(err, errPortTaken) {
			return nil, err
		}
	}
	return nil, errPortTaken
}

func (s *Server) configure(o Options) error {
	port, errPort := freePort()
	spare, errSpare := freePort()
	s.Port, s.Addr, s.URL = port, "127.0.0.1:"+port, "redis://127.0.0.1:"+port

	var errConfig error
	if o.Sentinel != "" {
		config := filepath.Join(s.Dir, "sentinel.conf")
		errConfig = os.WriteFile(config, []byte(o.Sentinel), 0o600)
		s.args = []string{config, "--sentinel"}
	} else {
		s.args = []string{
			"--appendonly", "yes", "--appendfsync", "always", "--maxmemory-policy", "noeviction",
			"--save", "", "--repl-diskless-sync-delay", "0",
		}
	}
	s.args = append(s.args, "--bind", "127.0.0.1", "--port", port, "--dir", s.Dir)
	ports := strings.NewReplacer(Port, port, SparePort, spare)
	for _, arg := range o.Args {
		s.args = append(s.args, ports.Replace(arg))
	}
	return errors.Join(errPort, errSpare, errConfig)
}

// Kill ends the server as a crash would, and waits until it is gone. It may be called again.
func (s *Server) Kill() {
	kill(s.process)
	<-s.exited
}

// Pid returns the ID of the server's process.
func (s *Server) Pid() int { return s.process.Pid }

// Restart kills the server if it is running, and runs it again with the same
// port and data. A failure ends the test or, after Launch, panics.
func (s *Server) Restart() {
	if err := s.Relaunch(); err != nil {
		if s.t == nil {
			panic(err)
		}
		s.t.Helper()
		s.t.Fatal(err)
	}
}

// Relaunch is Restart for callers that want the error.
func (s *Server) Relaunch() error {
	s.Kill()
	deadline := time.Now().Add(startTimeout)
	for {
		if err := s.run(); !errors.Is(err, errPortTaken) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// run starts the process and waits until its own log says that it is ready.
// An answer on the port would not do: it might be another server's.
func (s *Server) run() error {
	log, err := os.Create(filepath.Join(s.Dir, "redis.log"))
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := exec.Command(s.program, s.args...)
	cmd.Stdout, cmd.Stderr = log, log
	exited := make(chan struct{})
	if err := spawn(cmd, exited); err != nil {
		return err
	}
	s.process, s.exited = cmd.Process, exited

	for deadline := time.Now().Add(startTimeout); ; {
		gone := false
		select {
		case <-exited:
			gone = true
		case <-time.After(2 * time.Millisecond):
		}
		output, _ := os.ReadFile(log.Name())
		switch {
		case bytes.Contains(output, []byte("Address already in use")):
			s.Kill()
			return errPortTaken
		case gone || time.Now().After(deadline):
			s.Kill()
			return fmt.Errorf("%s did not start:\n%s", s.program, output)
		case bytes.Contains(output, []byte("eady to accept connections")), bytes.Contains(output, []byte("+monitor")):
			return nil
		}
	}
}

// freePort avoids the range from which systems hand out ports, so that nobody
// is given a server's port between Kill and Restart.
func freePort() (port string, err error) {
	for range 100 {
		port = strconv.Itoa(10000 + rand.IntN(22000))
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
	}
	return "", err
}
