package bot

import (
	"context"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// editTasks brings the message of one task up to date.
func (c *courier) editTasks(ctx context.Context, tasks []*task) error {
	t := tasks[0]
	p, err := c.post(ctx, t.part)
	switch {
	case err != nil:
		return err
	case p.ID == "":
		c.ledger.finish(false, t)
		c.postPanelOf(t)
		return nil
	case t.chore == editCard:
		return c.editCards(ctx, t, p)
	}

	m, err := c.single(ctx, t.part, t.refused == 0)
	if err != nil {
		return err
	}
	if shown := digestOf(m); shown != p.Shown {
		if t.chore == editActivity {
			c.panels[editActivity].Allow()
		}
		p.Shown = shown
		if err = c.chat.Edit(ctx, p.Place, p.ID, m); failed(err, Gone) {
			p = post{}
			c.postPanelOf(t)
		} else if err != nil {
			p.Shown = "" // it may have arrived
			c.ledger.record(p, t.part)
			c.refuse(tasks, err)
			return err
		}
		c.ledger.record(p, t.part)
	}
	c.ledger.finish(false, t)
	return nil
}

// postPanelOf has a task's part posted, if it is a panel.
func (c *courier) postPanelOf(t *task) {
	if strings.HasPrefix(t.part, panelPart) {
		c.ledger.add(t.panel())
	}
}

// editCards redraws a message with all its cards, which does the tasks of all of them.
func (c *courier) editCards(ctx context.Context, t *task, p post) error {
	tasks := c.ledger.claim(editCard, p.Parts)
	requests, err := c.channel.Recall(ctx, p.Parts, func(r approvals.Request) bool { return r.Status != approvals.Pending }) // an outcome is final
	if err != nil {
		return err
	}
	if len(requests) > 0 {
		err = c.chat.Edit(ctx, p.Place, p.ID, c.cards(requests, t.refused))
	}
	if err != nil && !failed(err, Gone) {
		c.refuse([]*task{t}, err)
		return err
	}
	if err != nil {
		c.ledger.record(post{}, p.Parts...)
		for _, r := range requests {
			c.ledger.add(cardTask(postCard, r))
		}
	}
	c.ledger.finish(false, tasks...)
	return nil
}

// digestOf tells messages apart, so that an edit which would change nothing is not sent.
func digestOf(m Message) string {
	return approvals.HashToken(string(approvals.PutJSON("", m).Value))[:16]
}
