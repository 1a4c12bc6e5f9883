//go:build unix

package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

func TestSlowClientsHoldNobodyUp(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.addReplicas(1)
	large := r.ask(command("large", "make "+strings.Repeat("x", approvals.MaxDataBytes/2)))
	send := func(text string) net.Conn {
		conn, err := net.Dial("tcp", strings.TrimPrefix(r.replicas[0].URL, "http://"))
		r.must(err)
		t.Cleanup(func() { conn.Close() })
		_, err = io.WriteString(conn, text)
		r.must(err)
		return conn
	}
	head := func(method, path, as string) string {
		return fmt.Sprintf("%s /v1/channels/%s%s HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer %s\r\n", method, nodtest.Channel, path, nodtest.Token(as))
	}

	var silent net.Conn
	for range 80 { // more than the calls that one agent may have at the store
		silent = send(head("GET", "", nodtest.Agent))
		send(head("POST", "/requests", nodtest.Agent) + "Content-Type: application/json\r\nContent-Length: 100\r\n\r\n{")
	}
	for range 4 { // these never read
		send(strings.Repeat(head("GET", requestPath(large.ID), nodtest.Agent)+"\r\n", 30))
		send(head("GET", "/events?follow=true", nodtest.Alice) + "\r\n")
	}
	r.approveInChat(command("s", "make"))

	r.must(silent.SetReadDeadline(time.Now().Add(time.Minute)))
	if _, err := io.ReadAll(silent); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("a client that never finished its header was not dropped")
	}
	r.must(r.replicas[0].stop())
}

// At Slack's real rate the flood's cards would take hours, so whoever waited behind them would fail this test.
func TestFloodStarvesNobody(t *testing.T) {
	t.Parallel()
	const flood = 2000
	r := newRig(t).onRedis()
	slack := r.rooms[0]
	r.site.Chats = r.site.Chats[:1]
	slack.LimitRates()
	r.addReplicas(1)

	_, err := r.redis.Pipelined(r.Context(), func(p redis.Pipeliner) error {
		for i := range flood {
			p.XAdd(r.Context(), &redis.XAddArgs{Stream: redisKey("queue:" + otherAgent), Values: []string{"json", encode(command(fmt.Sprint(i), "make"))}})
		}
		return nil
	})
	r.must(err)
	flooding, enough := context.WithCancel(r.patience())
	var wg sync.WaitGroup
	defer wg.Wait()
	defer enough()
	var sent atomic.Int64
	for range 100 {
		wg.Go(func() {
			for pause(flooding, time.Duration(sent.Load()/flood)*time.Second) { // it eases off, to spare the machine
				r.call(flooding, otherAgent, "/requests", command(fmt.Sprint("http ", sent.Add(1)), "make"))
			}
		})
	}
	r.eventually("the flood is under way", func() bool { return sent.Load() > flood/4 })

	r.wantReply(r.enqueue(command("s", "ls")), approvals.Approved)
	r.approveInChat(command("s", "make"))
	waiting := r.do(otherAgent, "/requests", command("last", "make"))
	r.eventually("the stop is acknowledged", func() bool {
		return slack.Command(flooding, slack.User(1), slack.Room(1), "", "stop all") == nil
	})
	r.want(waiting.ID, approvals.Stopped)
	r.part(slack, "s--1")
}

func TestFloodCannotFillAChannel(t *testing.T) {
	if !*full {
		t.Skip("makes 90,000 requests; run with -full")
	}
	t.Parallel()
	r := newRig(t).onRedis()
	r.site.Chats = nil
	r.addReplicas(1)
	var sent, taken atomic.Int64
	var wg sync.WaitGroup
	for range 128 {
		wg.Go(func() {
			for {
				n := sent.Add(1)
				ask := command(fmt.Sprint(n%500), "make")
				ask.Key = fmt.Sprint(n)
				a, _ := r.call(r.Context(), otherAgent, "/requests", ask)
				if a.Code != "" {
					if a.Code != approvals.TooMany || !strings.Contains(a.Detail, "keeps the rest") {
						t.Errorf("refused with %s: %s", a.Code, a.Detail)
					}
					return
				}
				taken.Add(1)
			}
		})
	}
	wg.Wait()
	if want := approvals.MaxChannelPending - approvals.ChannelReserve; taken.Load() != int64(want) {
		t.Errorf("the flood got %d places, want %d", taken.Load(), want)
	}
	r.want(r.ask(command("s", "make")).ID, approvals.Pending)
}

// wantRefusal makes one attempt, which must fail with an error that names its cause.
func (r *rig) wantRefusal(as, path string, body any, cause string) {
	r.Helper()
	a, err := r.attempt(r.patience(), r.replicas[0], as, path, body)
	if r.must(err); a.Code != approvals.Unavailable || !strings.Contains(a.Detail, cause) {
		r.Fatalf("%s was answered with %s%s: %s", path, a.Status, a.Code, a.Detail)
	}
}

func TestFullDisk(t *testing.T) {
	t.Parallel()
	r := newRig(t)
	r.site.Wrapper = []string{"sh", "-c", `ulimit -f 8192 && exec "$@"`, "sh"} // in blocks, so 4 or 8 MiB
	r.addReplicas(1)

	var taken []approvals.Request
	large := approvals.Ask{Action: approvals.Action{Data: strings.Repeat("word ", 50_000)}}
	for {
		a, err := r.attempt(r.patience(), r.replicas[0], nodtest.Agent, "/requests", large)
		if r.must(err); a.Code != "" {
			if a.Code != approvals.Unavailable || !strings.Contains(a.Detail, "disk full") {
				t.Fatalf("refused with %s: %s", a.Code, a.Detail)
			}
			break
		}
		if taken = append(taken, a.Request); len(taken) > 100 {
			t.Fatal("the disk never filled")
		}
	}
	r.want(taken[0].ID, approvals.Pending)

	r.replicas[0].kill()
	r.site.Wrapper = nil
	r.start(r.replicas[0])
	for _, request := range taken {
		if r.want(request.ID, approvals.Pending).Action.Data != large.Action.Data {
			t.Errorf("%s has lost its data", request.ID)
		}
	}
	if report, err := r.replicas[0].Command(nodtest.Alice, "audit", "verify").CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, report)
	}
	r.approveInChat(command("s", "make"))
}

func TestRedisRefusesWrites(t *testing.T) {
	t.Parallel()
	mute, err := net.Listen("tcp", "127.0.0.1:0") // a primary that never answers
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { mute.Close() })
	for cause, c := range map[string]struct{ spoil, repair []any }{
		"out of memory": {[]any{"CONFIG", "SET", "maxmemory", 1}, []any{"CONFIG", "SET", "maxmemory", 0}},
		"read-only":     {[]any{"REPLICAOF", "127.0.0.1", mute.Addr().(*net.TCPAddr).Port}, []any{"REPLICAOF", "NO", "ONE"}},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			r := newRig(t).onRedis()
			r.addReplicas(1)
			ask := command("s", "make")
			ask.Key = "before"
			reply, before := r.enqueue(ask), r.takenUp(ask.Key)
			r.wantCards(before, approvals.Pending)

			// The entry is the last write that Redis takes.
			var last *redis.StringCmd
			_, err := r.redis.TxPipelined(r.Context(), func(p redis.Pipeliner) error {
				last = p.XAdd(r.Context(), &redis.XAddArgs{Stream: redisKey("queue:" + nodtest.Agent), Values: []string{"json", encode(command("s", "ls"))}})
				return p.Do(r.Context(), c.spoil...).Err()
			})
			r.must(err)
			r.wantRefusal(nodtest.Agent, "/requests", command("s", "ls"), cause)
			r.wantRefusal(nodtest.Alice, requestPath(before.ID)+"/decision", approvals.Decision{Verdict: approvals.Cancel}, cause)
			r.eventually("the log names the cause", func() bool { return strings.Contains(r.site.Log(), cause) })

			r.must(r.redis.Do(r.Context(), c.repair...).Err())
			r.wantReply(redisKey("reply:"+nodtest.Agent+":"+last.Val()), approvals.Approved)
			r.want(before.ID, approvals.Pending)
			r.tapCard(r.rooms[0], before, "Approve")
			r.wantReply(reply, approvals.Approved)
			r.wantCards(before, approvals.Approved)
		})
	}
}
