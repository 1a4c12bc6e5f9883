package main

import (
	"cmp"
	"net/http"
	"net/url"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// latency times single approvals in a running session, through each door and each place of deciding.
func latency(b *bench) error {
	for _, chat := range []string{"Slack", "Discord"} {
		if err := b.running(chat, func(l *lab) error {
			for _, d := range l.doors() {
				if err := l.approvals(d.name+", "+chat, d, smallAsk(d.name), l.rounds, l.byTap); err != nil {
					return err
				}
			}
			if chat != "Slack" {
				return nil
			}
			byAPI := func(m chattest.Message) error { return l.approve(m.Parts[0]) }
			if err := l.approvals("HTTP, decided by API", l.doors()[0], smallAsk("api"), l.rounds, byAPI); err != nil {
				return err
			}
			console, err := l.signIn()
			if err != nil {
				return err
			}
			inConsole := func(m chattest.Message) error {
				return console(http.MethodPost, "/c/"+nodtest.Channel+"/requests/"+m.Parts[0]+"/decision", url.Values{"verdict": {"approve"}, "revision": {"0"}})
			}
			if err := l.approvals("HTTP, decided in the console", l.doors()[0], smallAsk("console"), l.rounds, inConsole); err != nil {
				return err
			}
			for _, d := range l.doors() {
				if err := l.approvals(d.name+", 1 MiB diff", d, largeAsk("large"), 20, byAPI); err != nil {
					return err
				}
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return nil
}

func (l *lab) byTap(m chattest.Message) error { return l.tap(m, buttons(m, "Approve")[0]) }

// A timing is the two halves of an approval, and the floor between them.
type timing struct{ card, resume, floor samples }

// approvals times requests, one at a time, and prints the figures.
func (l *lab) approvals(name string, d door, ask approvals.Ask, rounds int, decide func(chattest.Message) error) error {
	const warmUp = 10
	var t timing
	body := encode(ask)
	for round := range warmUp + rounds {
		var resumed time.Time
		outcome := make(chan error, 1)
		asked := time.Now()
		go func() {
			err := d.expect(body, approvals.Approved)
			resumed = time.Now()
			outcome <- err
		}()
		card, err := l.nextCard()
		if err != nil {
			return err
		}
		shown := time.Since(asked)

		think(shown)
		tapped := time.Now()
		if err := decide(card); err != nil {
			return err
		}
		if err := <-outcome; err != nil {
			return err
		}

		// The floor is taken as the figures are: between them, on a machine that has just been idle.
		think(shown)
		floor, err := timeEach(1, func() error { return l.write(0) })
		if think(shown); err != nil {
			return err
		}
		if round >= warmUp {
			t = timing{append(t.card, shown), append(t.resume, resumed.Sub(tapped)), append(t.floor, floor...)}
		}
	}
	figure(name+": one durable write", "%9s; p99 %s", ms(t.floor.median()), ms(t.floor.quantile(0.99)))
	beside(name+": request to card", t.card, t.floor, "writes")
	beside(name+": tap to agent resumed", t.resume, t.floor, "writes")
	return nil
}

// think leaves time for what follows a step, as any person or agent would.
func think(step time.Duration) {
	time.Sleep(cmp.Or(step.Truncate(2*time.Millisecond), 2*time.Millisecond))
}
