package server

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

func newSlack(t *testing.T) *slacktest.Server {
	slack := slacktest.New()
	t.Cleanup(slack.Close)
	return slack
}

func TestWithNoConfiguration(t *testing.T) {
	t.Parallel()
	place := embedded(t)
	r := start(t, "", place)
	code := r.awaitText(&r.out, regexp.QuoteMeta(r.url)+`/signin\?code=(\S+)`)
	r.awaitText(&r.out, `NOD_URL=`+regexp.QuoteMeta(r.url)+` .*'/opt/my tools/nod' ask "`)

	data, err := os.ReadFile(filepath.Join(place.DataDir, config.AgentTokenFile))
	if err != nil {
		t.Fatal(err)
	}
	token := strings.TrimSpace(string(data))
	id := r.request("POST", "default/requests", token, `{"action":{"summary":"Deploy"}}`).ID
	if status, _ := r.call("POST", "/v1/channels/default/requests/"+id+"/decision", token, `{"verdict":"approve"}`); status != http.StatusForbidden {
		t.Errorf("the agent's own approval got %d", status)
	}
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	stored, _ := os.ReadFile(place.File())
	if text := r.log.String() + string(stored); strings.Contains(text, code) || strings.Contains(text+r.out.String(), token) {
		t.Error("a secret is in the log, the output or the store")
	}
}

func TestADeadChatDelaysNothingAndShowsInTheMetrics(t *testing.T) {
	t.Parallel()
	slack, discord := newSlack(t), discordtest.New(discordtest.Options{SkipSpec: true})
	t.Cleanup(discord.Close)
	slack.Down()
	r := start(t, team(slack, discord), embedded(t), slack, discord)
	id := r.ask("agent-words")
	page := r.awaitMetrics(`nod_store_up 1`, `nod_pending_requests{channel="ops"} 1`, `nod_chat_connected{chat="slack"} 0`,
		`nod_chat_connected{chat="discord"} 1`, `nod_undelivered_cards{channel="ops",chat="slack"} 1`)
	if strings.Contains(page, "agent-words") || strings.Contains(page, `nod_oldest_pending_seconds{channel="ops"} 0`+"\n") {
		t.Errorf("the metrics are:\n%s", page)
	}

	card, approve := r.awaitCard(discord)
	if err := discord.Tap(t.Context(), discord.User(1), card, approve); err != nil {
		t.Fatal(err)
	}
	r.expect(id, "30s", approvals.Approved)
	r.awaitMetrics(`nod_outcomes_total{channel="ops",outcome="approved"} 1`, `nod_outcomes_total{channel="ops",outcome="expired"} 0`, `nod_pending_requests{channel="ops"} 0`)
	for _, secret := range []string{slacktest.BotToken, slacktest.AppToken, discordtest.Token, agentToken} {
		if strings.Contains(r.log.String(), secret) {
			t.Errorf("the log holds %s", secret)
		}
	}
}

func TestRedisGoesDown(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t, "--appendfsync", "everysec")
	place := storage.Place{DataDir: t.TempDir(), RedisURL: redis.URL}
	r := start(t, team(), place)
	r.awaitText(&r.log, "WARN.*appendfsync")

	redis.Kill()
	if page := r.awaitMetrics("nod_store_up 0"); strings.Contains(page, "nod_pending_requests{") {
		t.Errorf("the metrics claim to know what is pending:\n%s", page)
	}
	if why := launch(t, team(), place).refusal(); !strings.Contains(why, "NOD_REDIS_URL is down") || !strings.Contains(why, redis.Addr) {
		t.Errorf("a second server said: %s", why)
	}
	redis.Restart()
	r.awaitMetrics("nod_store_up 1")
	r.approve(r.ask("Deploy"))
}

func TestSlackConnectionsAreReportedOnlyWhenTooMany(t *testing.T) {
	t.Parallel()
	for others, want := range map[int]bool{6: false, 9: true} {
		slack := newSlack(t)
		slack.SetGhosts(others)
		r := start(t, team(slack), onRedis(t), slack)
		r.awaitText(&r.log, "connected to Slack")
		if got := strings.Contains(r.log.String(), "more connections than expected"); got != want {
			t.Errorf("with %d other sockets, warned: %v", others, got)
		}
	}
}

func TestReload(t *testing.T) {
	t.Parallel()
	r := start(t, team(), embedded(t))
	first, second := r.ask("One"), r.ask("Two")

	r.reload(strings.Replace(team(), "approvers: alice", "approvers: bob", 1))
	r.awaitText(&r.log, `old one still holds.*nod.yaml:3: channels.ops.approvers`)
	r.reload("")
	r.awaitText(&r.log, `old one still holds.*nod.yaml is empty`)
	r.approve(first)

	r.reload(strings.Replace(team(), approvals.HashToken(aliceToken), approvals.HashToken("new"), 1) + "url: https://nod.example\n")
	r.awaitText(&r.log, `(?s)need a restart" changes=\[url\].*reloaded the configuration`)
	if status, _ := r.call("GET", "/v1/me", aliceToken, ""); status != http.StatusUnauthorized {
		t.Errorf("the replaced token got %d", status)
	}
	r.request("POST", "ops/requests/"+second+"/decision", "new", `{"verdict":"cancel"}`)
	r.awaitMetrics(`nod_outcomes_total{channel="ops",outcome="approved"} 1`, `nod_outcomes_total{channel="ops",outcome="cancelled"} 1`)
}

func TestShutdownAnswersWaitsAndGivesUpLeases(t *testing.T) {
	t.Parallel()
	place, slack := onRedis(t), newSlack(t)
	r := start(t, team(slack), place, slack)
	answered := make(chan approvals.Status, 1)
	go func() {
		defer close(answered)
		answered <- r.request("POST", "ops/requests?wait=60s", agentToken, `{"action":{"summary":"Deploy"}}`).Status
	}()
	r.awaitCard(slack)
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	if status := <-answered; status != approvals.Pending {
		t.Errorf("the wait ended as %q", status)
	}
	store := open(t, place)
	if leases, err := store.Redis.Client().Keys(t.Context(), "nod:*:lease:*").Result(); len(leases) > 0 || err != nil {
		t.Errorf("leases are left: %v, %v", leases, err)
	}
}

func TestSlowClientsAreDroppedAndSlowAnswersAreNot(t *testing.T) {
	t.Parallel()
	const patience = 200 * time.Millisecond
	dropped := make(chan string, 1)
	server := httptest.NewServer(bounded(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.Copy(io.Discard, r.Body)
		for err == nil && r.URL.Path == "/endless" {
			_, err = w.Write(make([]byte, 1<<20))
		}
		if err != nil {
			dropped <- r.URL.Path
			return
		}
		select {
		case <-r.Context().Done():
		case <-time.After(2 * patience):
			fmt.Fprint(w, "late")
		}
	}), patience))
	defer server.Close()
	send := func(head string) net.Conn {
		conn, err := net.Dial("tcp", server.Listener.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
		fmt.Fprint(conn, head+"\r\nHost: nod\r\n\r\n")
		return conn
	}

	for path, head := range map[string]string{"/body": "POST /body HTTP/1.1\r\nContent-Length: 9", "/endless": "GET /endless HTTP/1.1"} {
		send(head)
		if got := <-dropped; got != path {
			t.Errorf("dropped %s, want %s", got, path)
		}
	}
	response, err := http.ReadResponse(bufio.NewReader(send("GET /wait HTTP/1.1")), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); string(body) != "late" {
		t.Errorf("the long wait gave %q", body)
	}
}
