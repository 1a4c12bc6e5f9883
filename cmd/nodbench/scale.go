package main

import (
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// scale repeats figures with a short and a long history, and with few and many requests pending.
func scale(b *bench) error {
	return b.running("Slack", func(l *lab) error {
		if err := l.fill(1000, 10); err != nil {
			return err
		}
		if err := l.atScale("small"); err != nil {
			return err
		}

		before, err := l.storedBytes()
		if err != nil {
			return err
		}
		if err := l.fill(l.events, 0); err != nil {
			return err
		}
		after, err := l.storedBytes()
		if err != nil {
			return err
		}
		figure("stored for each request, with its two events", "%d bytes", (after-before)/int64(l.events/2))
		if err := l.atScale(fmt.Sprint(l.events, " events")); err != nil {
			return err
		}
		if err := l.timeAudit(); err != nil {
			return err
		}

		if err := l.fill(0, l.pending); err != nil {
			return err
		}
		if err := l.atScale(fmt.Sprint("and ", l.pending, " pending")); err != nil {
			return err
		}
		return l.timeStarts()
	})
}

// fill adds events, by requests that the mode allows, and then requests that stay pending.
func (l *lab) fill(events, pending int) error {
	allowed := smallAsk("history")
	allowed.Action.Data = "git status --porcelain"
	body := encode(allowed)
	if err := repeat(events/2, func(int) error { return l.doors()[0].expect(body, approvals.Approved) }); err != nil {
		return err
	}
	if err := repeat(pending, func(i int) error {
		_, err := l.call(nodtest.Agent, http.MethodPost, requestsPath, encode(smallAsk(fmt.Sprint("pending-", i/500))))
		return err
	}); err != nil {
		return err
	}
	_, err := l.awaitCards(pending)
	time.Sleep(3 * time.Second) // for the audit chain and the digest to catch up
	return err
}

func (l *lab) atScale(size string) error {
	if err := l.approvals(size, l.doors()[0], smallAsk("measured"), l.rounds/2, l.byTap); err != nil {
		return err
	}
	for _, words := range []string{"history", "digest", "status"} {
		s, err := timeEach(50, func() error { return l.command(words) })
		if err != nil {
			return err
		}
		figure(size+": /nod "+words, "%9s", ms(s.median()))
	}
	console, err := l.signIn()
	if err != nil {
		return err
	}
	for _, page := range [][2]string{{"inbox", "/"}, {"history", "/c/" + nodtest.Channel + "/history"}} {
		s, err := timeEach(50, func() error { return console(http.MethodGet, page[1], nil) })
		if err != nil {
			return err
		}
		figure(size+": console "+page[0], "%9s", ms(s.median()))
	}
	return nil
}

// timeAudit measures the export and the verification of the whole log, and approvals during an export.
func (l *lab) timeAudit() error {
	run := func(args ...string) error {
		cmd := l.server.Command(nodtest.Alice, append([]string{"audit"}, args...)...)
		cmd.Stdout = io.Discard
		return cmd.Run()
	}
	for _, args := range [][]string{{"--format=jsonl"}, {"--format=csv"}, {"verify"}} {
		s, err := timeEach(1, func() error { return run(args...) })
		if err != nil {
			return fmt.Errorf("nod audit %s: %w", args[0], err)
		}
		figure("nod audit "+args[0], "%7.0f events a second", float64(l.events)/s[0].Seconds())
	}
	if l.redis != nil { // on the embedded store it would count the pages of the mapped file
		memory, err := l.memory()
		if err != nil {
			return err
		}
		figure("the server's memory after those", "%7.1f MiB", float64(memory)/(1<<20))
	}
	done := make(chan error, 1)
	go func() { done <- run("--format=csv") }()
	if err := l.approvals("during an export", l.doors()[0], smallAsk("measured"), 200, l.byTap); err != nil {
		return err
	}
	return <-done
}
