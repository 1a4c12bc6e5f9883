package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"
	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

// A lab is a fresh installation of nod, with at most one chat.
type lab struct {
	*bench
	site   *nodtest.Site
	server *nodtest.Server
	chat   chattest.StandIn
	cards  chan chattest.Message // each message with cards, as it is posted
	redis  *redis.Client         // nil on the embedded store
	bare   *bbolt.DB             // nil on Redis

	agent, approver *client.Client
}

// inLab runs work in a lab whose server has yet to be started.
func (b *bench) inLab(chat string, work func(*lab) error) error {
	dir, err := os.MkdirTemp(b.dir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	own := *b
	var cancel func()
	own.ctx, cancel = context.WithTimeout(b.ctx, 20*time.Minute)
	defer cancel()
	l := &lab{bench: &own, site: &nodtest.Site{Program: b.program, Dir: dir}, cards: make(chan chattest.Message, 1<<16)}

	if b.store == "redis" {
		server, err := redistest.Launch(dir)
		if err != nil {
			return err
		}
		defer server.Kill()
		l.site.RedisURL, l.redis = server.URL, redis.NewClient(&redis.Options{Addr: server.Addr, PoolSize: 256})
		defer l.redis.Close()
	} else {
		if l.bare, err = bbolt.Open(filepath.Join(dir, "bare.db"), 0o600, nil); err != nil {
			return err
		}
		defer l.bare.Close()
	}

	switch chat {
	case "Slack":
		l.chat = slacktest.New()
	case "Discord":
		l.chat = discordtest.New(discordtest.Options{SkipSpec: true})
	}
	if l.chat != nil {
		defer l.chat.Close()
		l.site.Chats = []chattest.StandIn{l.chat}
		l.chat.Watch(func(m chattest.Message) {
			if m.Edits == 0 && m.Private == "" && len(buttons(m, "Approve")) > 0 {
				l.cards <- m
			}
		})
	}
	defer func() {
		if l.server != nil {
			l.server.Kill()
		}
	}()
	return work(l)
}

// running is inLab with the server started.
func (b *bench) running(chat string, work func(*lab) error) error {
	return b.inLab(chat, func(l *lab) error {
		if err := l.start(); err != nil {
			return err
		}
		return work(l)
	})
}

func (l *lab) start() (err error) {
	if l.server, err = l.site.Start(); err != nil {
		return err
	}
	if l.agent, err = client.New(client.Options{URL: l.server.URL, Token: nodtest.Token(nodtest.Agent)}); err != nil {
		return err
	}
	l.approver, err = client.New(client.Options{URL: l.server.URL, Token: nodtest.Token(nodtest.Alice)})
	return err
}

// write is the floor: one small durable write to this kind of store, with nothing of nod's around it.
func (l *lab) write(key int) error {
	value := make([]byte, 200)
	if l.redis != nil {
		return l.redis.Set(l.ctx, "floor:"+strconv.Itoa(key), value, 0).Err()
	}
	return l.bare.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists([]byte("floor"))
		if err != nil {
			return err
		}
		return bucket.Put([]byte(strconv.Itoa(key)), value)
	})
}

func (l *lab) floor() (samples, error) { return timeEach(500, func() error { return l.write(0) }) }

func buttons(m chattest.Message, label string) (found []chattest.Button) {
	for _, b := range m.Buttons {
		if b.Label == label {
			found = append(found, b)
		}
	}
	return found
}

func (l *lab) nextCard() (chattest.Message, error) {
	select {
	case m := <-l.cards:
		return m, nil
	case <-time.After(time.Minute):
		return chattest.Message{}, fmt.Errorf("no card came; nod logged:\n%s", l.site.Log())
	}
}

// awaitCards waits until n more cards have been posted, and returns the last message.
func (l *lab) awaitCards(n int) (m chattest.Message, err error) {
	for ; n > 0 && err == nil; n -= len(m.Parts) {
		m, err = l.nextCard()
	}
	return m, err
}

func (l *lab) tap(m chattest.Message, b chattest.Button) error {
	return l.chat.Tap(l.ctx, l.chat.User(1), m, b)
}

func (l *lab) approve(id string) error {
	_, err := l.approver.Decide(l.ctx, id, approvals.Decision{Verdict: approvals.Approve})
	return err
}
