package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// footprint measures start-up and memory.
func footprint(b *bench) error {
	if err := b.running("Slack", func(l *lab) error {
		if err := l.timeStarts(); err != nil {
			return err
		}
		time.Sleep(5 * time.Second)
		idle, err := l.memory()
		figure("idle memory", "%.1f MiB", float64(idle)/(1<<20))
		return err
	}); err != nil {
		return err
	}
	return b.running("", waiters)
}

// timeStarts measures from the start of the process to the answer to a chat command.
func (l *lab) timeStarts() error {
	var starts samples
	for range 9 {
		if err := l.server.Stop(); err != nil {
			return err
		}
		l.chat.Disconnect()
		start := time.Now()
		if err := l.server.Restart(); err != nil {
			return err
		}
		if _, err := l.call(nodtest.Alice, http.MethodGet, "/readyz", nil); err != nil {
			return err
		}
		if err := l.command("help"); err != nil {
			return err
		}
		starts = append(starts, time.Since(start))
	}
	figure("start to ready and connected to Slack", "%s", ms(starts.median()))
	return nil
}

func (l *lab) command(words string) error {
	return l.chat.Command(l.ctx, l.chat.User(1), l.chat.Room(1), "", words)
}

// memory returns the server's resident bytes.
func (l *lab) memory() (int, error) {
	out, err := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(l.server.Process().Pid)).Output()
	if err != nil {
		return 0, err
	}
	kib, err := strconv.Atoi(strings.TrimSpace(string(out)))
	return kib << 10, err
}

// waiters keeps 10,000 agents waiting over HTTP, each on its own connection.
func waiters(l *lab) error {
	const n = 10_000
	before, err := l.memory()
	if err != nil {
		return err
	}
	var agents errgroup.Group
	for i := range n {
		agents.Go(func() error { return l.doors()[0].expect(encode(smallAsk(fmt.Sprint(i/100))), approvals.Stopped) })
		if i%200 == 199 { // no faster than a listening socket takes them
			if err := l.awaitPending(i); err != nil {
				return err
			}
		}
	}
	if err := l.awaitPending(n); err != nil {
		return err
	}
	time.Sleep(time.Second)
	after, err := l.memory()
	if err != nil {
		return err
	}
	figure("10,000 waiting agents, memory for each", "%.1f KiB", float64(after-before)/n/1024)
	if l.redis != nil {
		figure("10,000 waiting agents, Redis connections", "%d", strings.Count(l.redis.ClientList(l.ctx).Val(), "\n")-1)
	}

	start := time.Now()
	if _, err := l.approver.Stop(l.ctx); err != nil {
		return err
	}
	err = agents.Wait()
	figure("10,000 waiting agents, all told of a stop", "%s", ms(time.Since(start)))
	return err
}

// storedBytes returns the size of the embedded store's file, or the memory that Redis uses.
func (l *lab) storedBytes() (int64, error) {
	if l.redis != nil {
		info, err := l.redis.InfoMap(l.ctx, "memory").Result()
		if err != nil {
			return 0, err
		}
		return strconv.ParseInt(info["Memory"]["used_memory"], 10, 64)
	}
	info, err := os.Stat(l.site.DataDir() + "/nod.db")
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}
