// Package admin backs up and restores a store, whether or not a server is running on it.
//
// A server locks the embedded store, so it does its part through a Unix socket.
// A backup holds every channel, so that socket is in a directory which only the
// server's own account can enter, and no token opens a way to it.
package admin

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

func socketDir(place storage.Place) string { return filepath.Join(place.DataDir, "admin") }

// socketPath differs for each store, since servers on several may share a data directory.
func socketPath(place storage.Place) string {
	if place.Embedded() {
		return filepath.Join(socketDir(place), "embedded.sock")
	}
	return filepath.Join(socketDir(place), "redis-"+approvals.HashToken(place.RedisURL)[:8]+".sock")
}

// withAddress calls use with a name for a socket. Such a name has at most 104
// bytes, so on Linux a longer path goes by way of its open directory.
func withAddress(path string, use func(address string) error) error {
	if len(path) < 104 || runtime.GOOS != "linux" {
		return use(path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), filepath.Base(path)))
}

func dial(ctx context.Context, path string) (conn net.Conn, err error) {
	err = withAddress(path, func(address string) error {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	return conn, err
}

func answers(ctx context.Context, path string) bool {
	conn, err := dial(ctx, path)
	return err == nil && conn.Close() == nil
}

// Running reports whether a server with this data directory is running on the store.
func Running(ctx context.Context, place storage.Place) bool { return answers(ctx, socketPath(place)) }

// errTaken says that another replica with the same data directory has the socket.
var errTaken = errors.New("the socket is taken")

func listen(ctx context.Context, place storage.Place) (listener *net.UnixListener, err error) {
	if Running(ctx, place) {
		return nil, errTaken
	}
	dir, path := socketDir(place), socketPath(place)
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700), os.RemoveAll(path)); err != nil {
		return nil, err
	}
	err = withAddress(path, func(address string) error {
		listener, err = net.ListenUnix("unix", &net.UnixAddr{Name: address})
		return err
	})
	if err == nil {
		listener.SetUnlinkOnClose(false) // its address may no longer name it
	}
	return listener, err
}

// checkMeant refuses to use the embedded store when the server here is on Redis.
func checkMeant(ctx context.Context, place storage.Place) error {
	entries, _ := os.ReadDir(socketDir(place)) // no directory, no server
	for _, entry := range entries {
		if place.Embedded() && !Running(ctx, place) && answers(ctx, filepath.Join(socketDir(place), entry.Name())) {
			return errors.New("the server that is running here uses Redis: set NOD_REDIS_URL as it has it")
		}
	}
	return nil
}
