package bot

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"github.com/nod-approvals/nod/approvals"
)

// A courier makes one chat show what one channel's log calls for. It reads the
// log into tasks, and works them off in two lanes, posts and edits, which the
// chats limit separately. One replica at a time has a courier for a route.
type courier struct {
	voice
	term   *approvals.Term
	since  time.Time // of the end of the log when it took over
	ledger *ledger
	panels map[chore]*rate.Limiter // their share of each lane
	doubts doubts
}

const (
	// saveEvery is how long changes to the ledger are gathered for one write.
	saveEvery = 50 * time.Millisecond
	// notedWithin is ample time for a post to reach the stored ledger.
	notedWithin = 10 * saveEvery
)

// deliver is a courier's life.
func (b *Bot) deliver(ctx context.Context, v voice, term *approvals.Term) error {
	v.chat = fenced{v.chat, v, term}
	share := rate.Every(v.chat.Traits().PanelEvery)
	c := &courier{
		voice: v, term: term, ledger: newLedger(),
		panels: map[chore]*rate.Limiter{postPanel: rate.NewLimiter(share, 3), editActivity: rate.NewLimiter(share, 3)},
		doubts: doubts{since: map[string]time.Time{}},
	}
	if err := c.takeOver(ctx); err != nil {
		return err
	}
	key := route{v.channel.Name(), v.name()}
	b.couriers.Store(key, c)
	defer b.couriers.Delete(key)

	group, ctx := errgroup.WithContext(ctx)
	stopped := make(chan struct{})
	group.Go(func() error {
		for {
			if _, err := c.read(ctx); err != nil {
				return err
			}
		}
	})
	group.Go(func() error { return c.watchQuiet(ctx) })
	group.Go(func() error {
		defer close(stopped)
		lanes, ctx := errgroup.WithContext(ctx)
		lanes.Go(func() error { return c.work(ctx, postChores(), c.ledger.toPost, c.postTasks) })
		lanes.Go(func() error { return c.work(ctx, editChores(), c.ledger.toEdit, c.editTasks) })
		return lanes.Wait()
	})
	group.Go(func() error { return c.keepSaved(ctx, stopped) })
	return group.Wait()
}

// takeOver picks up where the last courier left off. That one may have posted
// anything up to the end of the log without noting it, so all of that is read
// before a search of the chat can settle a doubt.
func (c *courier) takeOver(ctx context.Context) error {
	head, err := c.channel.Head(ctx)
	if err != nil {
		return err
	}
	c.since = head.Time()
	tasks, fresh, err := c.ledger.open(ctx, c.voice)
	if err != nil {
		return err
	}
	if !fresh {
		c.doubts.add(tasks...)
		for err == nil && c.ledger.mark.Read.Compare(head) < 0 {
			tasks, err = c.read(ctx)
			c.doubts.add(tasks...)
		}
		return err
	}

	// The chat is new to the channel, and gets cards for what waits now.
	c.ledger.mark.Read = head
	for page := (approvals.Page{Limit: 1000}); ; {
		requests, err := c.channel.Pending(ctx, page)
		if err != nil {
			return err
		}
		if len(requests) == 0 {
			return c.ledger.save(ctx, c.voice)
		}
		for _, r := range requests {
			if page.After = r.ID; r.Asked {
				c.ledger.add(cardTask(postCard, r))
			}
		}
	}
}

// keepSaved saves the ledger after changes, and once more when the lanes have stopped.
func (c *courier) keepSaved(ctx context.Context, stopped <-chan struct{}) error {
	for {
		select {
		case <-c.ledger.toSave:
			approvals.Sleep(ctx, saveEvery)
		case <-ctx.Done():
		}
		last := ctx.Err() != nil
		if last {
			<-stopped
		}
		saveCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		err := c.ledger.save(saveCtx, c.voice)
		cancel()
		if err != nil || last {
			return err
		}
	}
}

func (c *courier) backlog() Backlog {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	cards := c.ledger.lists[postCard]
	backlog := Backlog{Channel: c.channel.Name(), Chat: c.name(), Cards: len(cards.tasks), Trouble: c.ledger.mark.Trouble}
	if backlog.Cards > 0 {
		backlog.Lag = time.Since(cards.oldest())
	}
	return backlog
}
