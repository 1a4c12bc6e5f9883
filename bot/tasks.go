package bot

import (
	"context"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// This file says which tasks the log calls for.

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
		tasks[0].pristine = e.Type == approvals.EventRequested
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

func cardTask(chore chore, r approvals.Request) task {
	return task{chore: chore, part: r.ID, agent: r.Agent, session: r.SessionID, thread: r.Session != "", at: r.CreatedAt}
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
