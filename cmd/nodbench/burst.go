package main

import (
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot/chattest"
)

// burst measures delivery under the chats' rate limits, and Stop All behind a backlog.
func burst(b *bench) error {
	for _, chat := range []string{"Slack", "Discord"} {
		if err := b.running(chat, func(l *lab) error {
			l.chat.LimitRates()
			doors := l.doors()
			d := doors[len(doors)-1]
			var agents errgroup.Group
			ask := func(n int) {
				for range n {
					agents.Go(func() error { return d.expect(encode(smallAsk("burst")), approvals.Stopped) })
				}
			}

			start := time.Now()
			ask(50)
			card, err := l.awaitCards(50)
			if err != nil {
				return err
			}
			figure(chat+": 50 requests at once can all be tapped", "%.1f s", time.Since(start).Seconds())

			ask(200)
			if err := l.awaitPending(250); err != nil {
				return err
			}
			start = time.Now()
			if err := l.tap(card, buttons(card, "Stop All")[0]); err != nil {
				return err
			}
			err = agents.Wait()
			figure(chat+": Stop All to 250 agents, by "+d.name, "%s", ms(time.Since(start)))
			return err
		}); err != nil {
			return err
		}
	}
	return b.running("Slack", countCalls)
}

func (l *lab) awaitPending(n int) error {
	for {
		if overview, err := l.approver.Overview(l.ctx); err != nil || overview.Pending >= n {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// countCalls uses the standing session, which has no panel to leave aside.
func countCalls(l *lab) error {
	const approvalsMade = 20
	var before int
	for round := range approvalsMade + 1 {
		if round == 1 {
			before = l.chat.Calls(chattest.Any)
		}
		if _, err := l.agent.Submit(l.ctx, smallAsk("")); err != nil {
			return err
		}
		card, err := l.nextCard()
		if err != nil {
			return err
		}
		if err := l.byTap(card); err != nil {
			return err
		}
		time.Sleep(20 * time.Millisecond) // for the card's edit
	}
	figure("Slack calls for one approval, panel aside", "%.1f", float64(l.chat.Calls(chattest.Any)-before)/approvalsMade)
	return nil
}
