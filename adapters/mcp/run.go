package mcp

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/process"
)

// Run starts a server and serves it on this program's standard streams. Afterwards it
// ends the server with all its processes, and the session too unless that was given.
// The exit is the server's own, if it left by itself.
func Run(ctx context.Context, opts Options, command []string) (process.Exit, error) {
	ctx, release := process.UntilSignal(ctx)
	defer release()
	tree, server, err := start(command)
	if err != nil {
		return process.Exit{}, err
	}
	defer tree.Close()
	if opts.Ask.Session == "" {
		opts.Ask.Session = process.NewSessionName(opts.Server)
		defer endSession(ctx, opts)
	}
	go func() {
		tree.Wait()
		_ = tree.End(process.Grace) // a helper may hold the pipe open; the End below reports
	}()
	err = Serve(ctx, opts, Peer{os.Stdin, os.Stdout}, server)

	var exit process.Exit
	select {
	case <-tree.Exited():
		exit = tree.Wait()
	case <-time.After(exitTime):
	}
	return exit, errors.Join(err, tree.End(process.Grace))
}

// exitTime is how long a server that has closed its output may take to exit by itself.
const exitTime = 250 * time.Millisecond

func start(command []string) (*process.Tree, Peer, error) {
	stdin, to, inErr := os.Pipe()
	from, stdout, outErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	if err := errors.Join(inErr, outErr); err != nil {
		return nil, Peer{}, err
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, os.Stderr
	// The server has no need of nod's credential, and some have a tool that prints their environment.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "NOD_TOKEN=") })
	tree, err := process.Start(cmd)
	return tree, Peer{from, to}, err
}

func endSession(ctx context.Context, opts Options) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTimeout)
	defer cancel()
	// There is none if no tool was called, and one that is left open ends after a quiet day.
	_, _ = opts.Client.EndSession(ctx, client.Named(opts.Ask.Session))
}
