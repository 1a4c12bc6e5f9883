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

func cardTask(chore chore, r approvals.Request) task {
	return task{chore: chore, part: r.ID, agent: r.Agent, session: r.SessionID, thread: r.Session != "", at: r.CreatedAt}
}

// read waits for the next part of the log, and turns it into tasks.
func (c *courier) read(ctx context.Context) (tasks []task, err error) {
	at := c.ledger.mark.Read // which nothing else changes
	events, err := c.channel.Await(ctx, at)
	if err != nil {
		return nil, err
	}
	for _, e := range events {
		more, err := c.tasksFor(ctx, e)
		if err != nil {
			return nil, err
		}
		at, tasks = e.Position, append(tasks, more...)
	}
	c.ledger.advance(at, tasks)
	return tasks, nil
}

// tasksFor returns what an event calls for.
func (c *courier) tasksFor(ctx context.Context, e approvals.Event) ([]task, error) {
	var tasks []task
	add := func(chore chore, part string) {
		inThread := e.Session != "" && (chore == postCard || chore == postReminder || chore == editCard)
		tasks = append(tasks, task{chore: chore, part: part, agent: e.Agent, session: e.SessionID, thread: inThread, at: e.At})
	}
	panel := editActivity
	switch _, settles := e.Outcome(); {
	case e.Type == approvals.EventRefused:
		return nil, nil
	case e.Asked && (e.Type == approvals.EventRequested || e.Type == approvals.EventReleased):
		add(postCard, e.Request)
	case e.Asked && (settles || e.Type == approvals.EventVoted || e.Type == approvals.EventEdited):
		add(editCard, e.Request)
	case e.Type == approvals.EventReminded:
		add(postReminder, reminderPart+e.Request)
	case e.Type == approvals.EventDigest:
		add(postDigest, digestPart+e.Position.String())
	case e.Type == approvals.EventSessionStopped, e.Type == approvals.EventChannelStopped:
		add(postStop, stopPartID(e.SessionID, e.Stop))
		panel = editState
	case e.Stop > 0: // lifted, or confirmed
		add(editState, stopPartID(e.SessionID, e.Stop))
		panel = editState
	case e.Type == approvals.EventDetached && e.Note != "", e.Type == approvals.EventModeChanged, e.Type == approvals.EventSessionPaused,
		e.Type == approvals.EventSessionContinued, e.Type == approvals.EventUndone:
		panel = editState
	}

	if e.Session != "" {
		add(panel, panelPart+e.SessionID)
	} else if e.SessionID == "" && (panel == editState || e.Type == approvals.EventConfigured) {
		all, err := c.livePanels(ctx, func(approvals.Session) bool { return true })
		for i := range all[:min(len(all), 10)] { // any more must not hold up the cards' outcomes
			all[i].chore = panel
		}
		return append(tasks, all...), err
	}
	return tasks, nil
}

// livePanels returns a task for the panel of each live session that wanted selects.
func (c *courier) livePanels(ctx context.Context, wanted func(approvals.Session) bool) ([]task, error) {
	var tasks []task
	for page := (approvals.Page{Limit: 500}); ; {
		sessions, err := c.channel.Sessions(ctx, approvals.LiveSessions, page)
		for _, s := range sessions {
			if page.After = s.ID; !s.Standing() && wanted(s) {
				tasks = append(tasks, task{chore: editActivity, part: panelPart + s.ID, agent: s.Agent, session: s.ID, at: time.Now()})
			}
		}
		if err != nil || len(sessions) < page.Limit {
			return tasks, err
		}
	}
}

// watchQuiet redraws the panels of sessions as they go quiet, which no event announces.
func (c *courier) watchQuiet(ctx context.Context) error {
	var looked time.Time
	for {
		until := time.Now().Add(-quietAfter)
		tasks, err := c.livePanels(ctx, func(s approvals.Session) bool {
			return s.ActiveAt.After(looked) && !s.ActiveAt.After(until)
		})
		if err != nil {
			return err
		}
		c.ledger.add(tasks...)
		looked = until
		if !approvals.Sleep(ctx, time.Minute) {
			return ctx.Err()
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
