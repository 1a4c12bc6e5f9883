package server

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

const agentToken, aliceToken = "token-of-the-agent", "token-of-alice"

// team returns a configuration in which alice approves ops, in the console and in any chats.
func team(chats ...chattest.StandIn) string {
	var accounts, rooms string
	for _, chat := range chats {
		accounts += fmt.Sprintf(", %s: %s", chat.Name(), chat.User(1))
		rooms += fmt.Sprintf(", %s: %s", chat.Name(), chat.Room(1))
	}
	return fmt.Sprintf("people: {alice: {token_sha256: %s%s}}\nagents: {bot: {token_sha256: %s}}\nchannels: {ops: {approvers: alice%s}}\n",
		approvals.HashToken(aliceToken), accounts, approvals.HashToken(agentToken), rooms)
}

func embedded(t *testing.T) storage.Place { return storage.Place{DataDir: t.TempDir()} }

func onRedis(t *testing.T) storage.Place {
	return storage.Place{DataDir: t.TempDir(), RedisURL: redistest.Start(t).URL}
}

type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (o *transcript) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *transcript) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// A rig is a server, seen from outside.
type rig struct {
	*testing.T
	url      string
	out, log transcript
	file     atomic.Value
	signals  chan os.Signal
	ended    chan struct{}
	stop     func() error
}

func launch(t *testing.T, file string, place storage.Place, chats ...chattest.StandIn) *rig {
	env := config.Env{RedisURL: place.RedisURL}
	for _, chat := range chats {
		for _, pair := range chat.Env() {
			name, value, _ := strings.Cut(pair, "=")
			*env.Variables()[name] = value
		}
	}
	r := &rig{T: t, signals: make(chan os.Signal), ended: make(chan struct{})}
	r.file.Store(file)
	ctx, cancel := context.WithCancel(context.Background())
	var err error
	go func() {
		defer close(r.ended)
		err = Run(ctx, Options{
			Load: func() (*config.Config, error) {
				cfg, err := config.Parse("nod.yaml", []byte(r.file.Load().(string)), env)
				if err == nil {
					cfg.Listen = "127.0.0.1:0"
				}
				return cfg, err
			},
			Reload: r.signals, DataDir: place.DataDir, Version: "test", Program: "/opt/my tools/nod", Out: &r.out,
			Log: slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		})
	}()
	r.stop = func() error {
		cancel()
		<-r.ended
		return err
	}
	t.Cleanup(func() { _ = r.stop() })
	return r
}

func start(t *testing.T, file string, place storage.Place, chats ...chattest.StandIn) *rig {
	t.Helper()
	r := launch(t, file, place, chats...)
	r.url = r.awaitText(&r.out, `listening on (\S+)`)
	return r
}

// refusal returns why a server did not start.
func (r *rig) refusal() string {
	r.Helper()
	select {
	case <-r.ended:
	case <-time.After(time.Minute):
		r.Fatal("the server started")
	}
	return fmt.Sprint(r.stop())
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); {
		select {
		case <-r.ended:
			r.Fatalf("the server ended before %s: %v\n%s", what, r.stop(), &r.log)
		case <-time.After(10 * time.Millisecond):
		}
		if time.Now().After(deadline) {
			r.Fatalf("gave up waiting for %s\n%s", what, &r.log)
		}
	}
}

// awaitText returns the last group of a pattern, once that has been written.
func (r *rig) awaitText(in *transcript, pattern string) string {
	r.Helper()
	var match []string
	r.eventually(pattern, func() bool {
		match = regexp.MustCompile(pattern).FindStringSubmatch(in.String())
		return match != nil
	})
	return match[len(match)-1]
}

func (r *rig) reload(file string) {
	r.file.Store(file)
	r.signals <- syscall.SIGHUP
}

func (r *rig) send(method, path, token, body string) *http.Response {
	r.Helper()
	request, err := http.NewRequestWithContext(r.Context(), method, r.url+path, strings.NewReader(body))
	if err != nil {
		r.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true // the server may pause between two calls
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	return response
}

func (r *rig) call(method, path, token, body string) (status int, answer string) {
	r.Helper()
	response := r.send(method, path, token, body)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		r.Fatal(err)
	}
	return response.StatusCode, string(data)
}

func (r *rig) request(method, path, token, body string) (request approvals.Request) {
	r.Helper()
	status, answer := r.call(method, "/v1/channels/"+path, token, body)
	if err := json.Unmarshal([]byte(answer), &request); err != nil || status >= 300 {
		r.Fatalf("%s %s: %d %s", method, path, status, answer)
	}
	return request
}

func (r *rig) ask(summary string) string {
	r.Helper()
	return r.request("POST", "ops/requests", agentToken, `{"action":{"summary":"`+summary+`"}}`).ID
}

func (r *rig) approve(id string) {
	r.Helper()
	r.request("POST", "ops/requests/"+id+"/decision", aliceToken, `{"verdict":"approve"}`)
}

func (r *rig) expect(id, wait string, want approvals.Status) {
	r.Helper()
	if got := r.request("GET", "ops/requests/"+id+"?wait="+wait, agentToken, "").Status; got != want {
		r.Errorf("the request is %s, want %s", got, want)
	}
}

func (r *rig) awaitMetrics(lines ...string) (page string) {
	r.Helper()
	for _, line := range lines {
		r.eventually(line, func() bool {
			_, page = r.call("GET", "/metrics", "", "")
			return strings.Contains(page, "\n"+line+"\n")
		})
	}
	return page
}

// awaitCard returns the first message in the chat's room, and its Approve.
func (r *rig) awaitCard(chat chattest.StandIn) (chattest.Message, chattest.Button) {
	r.Helper()
	r.eventually("a card", func() bool { return len(chat.Messages(chat.Room(1))) > 0 })
	card := chat.Messages(chat.Room(1))[0]
	return card, card.Buttons[0]
}
