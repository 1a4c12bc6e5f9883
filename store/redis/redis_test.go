package redis_test

import (
	"context"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/redis"
	"github.com/nod-approvals/nod/store/redis/redistest"
	"github.com/nod-approvals/nod/store/storetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Fatalf("got %v, want an error with %q", err, text)
	}
}

func wantRefusal(t *testing.T, url, text string) {
	t.Helper()
	_, err := redis.Open(t.Context(), url)
	wantError(t, err, text)
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("the error quotes the password: %v", err)
	}
}

func admin(t *testing.T, server *redistest.Server) *goredis.Client {
	client := goredis.NewClient(&goredis.Options{Addr: server.Addr})
	t.Cleanup(func() { _ = client.Close() })
	return client
}

// create returns a commit that can apply only once.
func create(key string) approvals.Commit {
	return approvals.Commit{
		ID:     approvals.NewID(),
		Checks: []approvals.Check{{Key: key}},
		Puts:   []approvals.Put{{Key: key}},
		Append: []approvals.Entry{{Data: []byte(key)}},
	}
}

// insist repeats a commit until it is acknowledged.
func insist(t *testing.T, s *redis.Store, channel string, c approvals.Commit) {
	t.Helper()
	storetest.Eventually(t, "a commit succeeds", func() bool { return s.Commit(t.Context(), channel, c) == nil })
}

func wantLog(t *testing.T, s *redis.Store, channel, want string) {
	t.Helper()
	entries, err := s.Read(t.Context(), channel, approvals.LogRange{Limit: 100})
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, string(entry.Data))
	}
	if strings.Join(got, " ") != want {
		t.Fatalf("the log holds %q, want %q", got, want)
	}
}

func TestLogIsAPlainStream(t *testing.T) {
	t.Parallel()
	s := storetest.Redis(t)
	must(t, s.Commit(t.Context(), "ops", create("a")))
	messages, err := s.Client().XRange(t.Context(), "nod:{ops}:log", "-", "+").Result()
	if err != nil || len(messages) != 1 || len(messages[0].Values) != 1 || messages[0].Values["json"] != "a" {
		t.Errorf("got %v and %v", messages, err)
	}
}

func TestRefusesANewerFormat(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	must(t, storetest.OpenRedis(t, server.URL).Client().Incr(t.Context(), "nod:{_nod}:format").Err())
	wantRefusal(t, server.URL, "has format "+strconv.Itoa(approvals.Format+1))
}

func TestSettings(t *testing.T) {
	t.Parallel()
	const noConfig = "--user default on nopass ~* &* +@all -config "
	for args, want := range map[string]string{
		"":                                "",
		"--appendonly no":                 "set appendonly yes",
		"--appendfsync everysec":          "set appendfsync always",
		"--no-appendfsync-on-rewrite yes": "set no-appendfsync-on-rewrite no",
		noConfig:                          "make sure that it has appendfsync always",
	} {
		warnings := storetest.OpenRedis(t, redistest.Start(t, strings.Fields(args)...).URL).Warnings()
		if len(warnings) != min(len(want), 1) || !strings.Contains(strings.Join(warnings, ""), want) {
			t.Errorf("%q: got %q, want %q", args, warnings, want)
		}
	}
	for args, want := range map[string]string{
		"--maxmemory-policy allkeys-lru":                   "set maxmemory-policy noeviction",
		noConfig + "--maxmemory-policy volatile-ttl":       "set maxmemory-policy noeviction",
		"--cluster-enabled yes --cluster-port " + spare:    "redis+cluster://",
		"--user default on nopass ~* &* +@all -multi":      "ACL line",
		"--requirepass other":                              "check the user and password",
		"--user default on nopass ~* &* +@all -@scripting": "ACL line",
	} {
		wantRefusal(t, redistest.Start(t, strings.Fields(args)...).URL, want)
	}
}

func TestRefusedWritesLoseNothing(t *testing.T) {
	t.Parallel()
	for want, commands := range map[string][2][]any{
		"raise maxmemory":       {{"CONFIG", "SET", "maxmemory", 1}, {"CONFIG", "SET", "maxmemory", 0}},
		"min-replicas-to-write": {{"CONFIG", "SET", "min-replicas-to-write", 1}, {"CONFIG", "SET", "min-replicas-to-write", 0}},
		"is read-only":          {{"REPLICAOF", "127.0.0.1", redistest.Start(t, "--requirepass", "other").Port}, {"REPLICAOF", "NO", "ONE"}},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			s, c := storetest.Redis(t), create("b")
			must(t, s.Commit(t.Context(), "ops", create("a")))
			must(t, s.Client().Do(t.Context(), commands[0]...).Err())
			failures := make(chan error, 8) // several at once share a transaction
			for range cap(failures) {
				go func() { failures <- s.Commit(t.Context(), "ops", c) }()
			}
			for range cap(failures) {
				wantError(t, <-failures, want)
			}
			must(t, s.Client().Do(t.Context(), commands[1]...).Err())
			wantLog(t, s, "ops", "a")
			must(t, s.Commit(t.Context(), "ops", c))
			wantLog(t, s, "ops", "a b")
		})
	}
}

func TestRecoversFromACrash(t *testing.T) {
	t.Parallel()
	server := redistest.Start(t)
	s, first := storetest.OpenRedis(t, server.URL), create("a")
	must(t, s.Commit(t.Context(), "ops", first))

	server.Kill()
	wantError(t, s.Commit(t.Context(), "ops", create("lost")), server.Addr)
	_, err := s.Await(t.Context(), "ops", approvals.Position{})
	wantError(t, err, server.Addr)

	server.Restart()
	insist(t, s, "ops", first)
	must(t, s.Client().ScriptFlush(t.Context()).Err())
	var callers errgroup.Group
	second := create("b")
	for range 8 {
		callers.Go(func() error { return s.Commit(t.Context(), "ops", second) })
	}
	must(t, callers.Wait())
	wantLog(t, s, "ops", "a b")
}

// A relay passes connections on to a server, and can lose what the server says.
type relay struct {
	url     string
	cutNext atomic.Bool // the next number that the server sends ends its connection instead
	silent  atomic.Bool
}

func startRelay(t *testing.T, server *redistest.Server) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{url: "redis://" + listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.pass(client, server.Addr)
		}
	}()
	return r
}

func (r *relay) pass(client net.Conn, addr string) {
	defer client.Close()
	server, err := net.Dial("tcp", addr)
	if err != nil {
		return
	}
	defer server.Close()
	go func() { _, _ = io.Copy(server, client) }()
	for reply := make([]byte, 4096); ; {
		n, err := server.Read(reply)
		if err != nil || reply[0] == ':' && r.cutNext.Swap(false) {
			return
		}
		if !r.silent.Load() {
			_, _ = client.Write(reply[:n])
		}
	}
}

func TestLostReplyAppliesOnce(t *testing.T) {
	t.Parallel()
	r := startRelay(t, redistest.Start(t))
	s := storetest.OpenRedis(t, r.url)
	r.cutNext.Store(true)
	must(t, s.Commit(t.Context(), "ops", create("a")))
	if r.cutNext.Load() {
		t.Fatal("no reply was lost")
	}
	wantLog(t, s, "ops", "a")
}

func TestSilentServerFailsEveryCaller(t *testing.T) {
	t.Parallel()
	r := startRelay(t, redistest.Start(t))
	s := storetest.OpenRedis(t, r.url)
	r.silent.Store(true)

	// One timeout after another would take these callers past the deadline.
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	failures := make(chan error, 100)
	for range cap(failures) {
		go func() {
			_, err := s.Read(ctx, "ops", approvals.LogRange{Limit: 1 << 20})
			failures <- err
		}()
	}
	for range cap(failures) {
		wantError(t, <-failures, "Redis at")
	}
	r.silent.Store(false)
	insist(t, s, "ops", create("a"))
}

func TestCallersShareConnections(t *testing.T) {
	t.Parallel()
	s := storetest.Redis(t)
	var callers errgroup.Group
	for range 2000 {
		callers.Go(func() error {
			if _, err := s.Get(t.Context(), "ops", "a"); err != nil {
				return err
			}
			_, err := s.Await(t.Context(), "ops", approvals.Position{})
			return err
		})
	}
	storetest.Eventually(t, "they wait", func() bool {
		return s.Client().InfoMap(t.Context(), "clients").Item("Clients", "blocked_clients") == "1"
	})
	must(t, s.Commit(t.Context(), "ops", create("a")))
	must(t, callers.Wait())
	made := s.Client().InfoMap(t.Context(), "stats").Item("Stats", "total_connections_received")
	if n, err := strconv.Atoi(made); err != nil || n > 5 {
		t.Errorf("%s connections were made", made)
	}
}

func TestDumpFailsRatherThanLie(t *testing.T) {
	t.Parallel()
	s := storetest.Redis(t)
	for want, meanwhile := range map[string]func(channel string) error{
		"pruned": func(channel string) error {
			return s.Commit(t.Context(), channel, approvals.Commit{ID: "trim", Trim: approvals.Position{Millis: 1 << 62}})
		},
		"another": func(channel string) error {
			return s.Dump(t.Context(), channel, func(approvals.Commit) error { return nil })
		},
	} {
		must(t, s.Commit(t.Context(), want, approvals.Commit{ID: "fill", Append: make([]approvals.Entry, 1500)}))
		wantError(t, s.Dump(t.Context(), want, func(approvals.Commit) error { return meanwhile(want) }), want)
	}
	if left := s.Client().Keys(t.Context(), "nod:*:dump").Val(); len(left) > 0 {
		t.Errorf("the dumps left %q", left)
	}
}
