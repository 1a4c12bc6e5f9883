package nodtest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// A Server is a running nod serve. Its methods are not safe for concurrent use.
type Server struct {
	URL string

	site *Site
	cmd  *exec.Cmd
}

// Start configures the site and starts a server on a free port. It returns when that listens.
func (s *Site) Start() (*Server, error) {
	if err := s.Configure(); err != nil {
		return nil, err
	}
	server := &Server{URL: "http://127.0.0.1:0", site: s}
	return server, server.Restart()
}

// Restart starts a server that has ended, on the same port.
func (s *Server) Restart() error {
	log, err := os.OpenFile(s.site.logPath(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd := s.site.Command(s.site.ServerEnv(), "serve", "--listen", strings.TrimPrefix(s.URL, "http://"))
	cmd.Stderr = log
	out, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	greeting, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		logged := s.site.Log()
		return fmt.Errorf("nod serve ended with %w:\n%s", cmd.Wait(), logged[max(len(logged)-2000, 0):])
	}
	go func() { _, _ = io.Copy(io.Discard, out) }() // until the server ends
	s.cmd, s.URL = cmd, strings.TrimSpace(greeting[strings.LastIndexByte(greeting, ' '):])
	return nil
}

// Process returns the server's process.
func (s *Server) Process() *os.Process { return s.cmd.Process }

// Kill ends the server as a crash would. It may have ended already.
func (s *Server) Kill() { _ = s.end(os.Kill) }

// Stop asks the server to shut down, and returns nil if it did so cleanly.
func (s *Server) Stop() error { return s.end(syscall.SIGTERM) }

func (s *Server) end(signal os.Signal) error {
	if s.cmd == nil {
		return nil
	}
	cmd := s.cmd
	s.cmd = nil
	if err := cmd.Process.Signal(signal); err != nil {
		return err
	}
	return cmd.Wait()
}

// Command returns a client command of this server, run by the agent or person with a name.
func (s *Server) Command(name string, args ...string) *exec.Cmd {
	return s.site.Command([]string{"NOD_URL=" + s.URL, "NOD_TOKEN=" + Token(name)}, args...)
}
