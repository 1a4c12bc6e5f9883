package bot

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// postTasks takes one step towards showing tasks that belong in one place.
func (c *courier) postTasks(ctx context.Context, tasks []*task) error {
	first := tasks[0]
	if first.chore == postPanel {
		c.panels[postPanel].Allow() // one that opens a thread for a card is not counted
	}
	if first.chore != postCard && first.chore != postReminder {
		return c.postSingle(ctx, first)
	}

	place := Place{Room: c.room}
	if first.thread {
		panel, err := c.post(ctx, panelPart+first.session)
		if err != nil {
			return err
		}
		if panel.ID == "" {
			return c.openThread(ctx, tasks)
		}
		place.Thread = panel.ID
	}
	if found, err := c.lookFirst(ctx, place, first); found || err != nil {
		return err
	}
	requests, tasks, err := c.worthPosting(ctx, tasks)
	if err != nil || len(tasks) == 0 {
		return err
	}

	var m Message
	if first.chore == postCard {
		m = c.pack(requests, tasks[0].refused)
		tasks = tasks[:len(m.Parts)]
	} else if m, err = c.reminder(ctx, requests, tasks[0].refused == 0); err != nil {
		return err
	}
	if err := c.send(ctx, place, m, tasks); err != nil {
		return err
	}
	if first.chore == postReminder {
		// Redrawing shows whether somebody has deleted the card, and brings it back if so.
		c.ledger.add(cardTask(editCard, requests[0]))
	}
	return nil
}

// worthPosting loads the requests of tasks, and drops the tasks that events have
// overtaken. A person's decision still gets its card, for the chat's record.
func (c *courier) worthPosting(ctx context.Context, tasks []*task) (requests []approvals.Request, kept []*task, err error) {
	cards := tasks[0].chore == postCard
	parts, ids := make([]string, len(tasks)), make([]string, len(tasks))
	for i, t := range tasks {
		parts[i], ids[i] = t.part, strings.TrimPrefix(t.part, reminderPart)
	}
	var found []approvals.Request
	if cards {
		pristine := c.ledger.pristine(tasks) // then any version will do, as a later event brings an edit
		found, err = c.channel.Recall(ctx, ids, func(approvals.Request) bool { return pristine })
	} else {
		found, err = c.channel.Requests(ctx, ids, false)
	}
	if err != nil {
		return nil, nil, err
	}
	for _, t := range tasks {
		if t.at.After(c.since) { // no earlier courier knew of it, so the store need not be asked
			c.ledger.presumeUnposted(t.part)
		}
	}
	shown, err := c.posts(ctx, parts...)
	if err != nil {
		return nil, nil, err
	}
	for i, t := range tasks {
		var r approvals.Request
		if len(found) > 0 && found[0].ID == ids[i] {
			r, found = found[0], found[1:]
		}
		switch {
		case shown[i].ID != "": // a task can outlive its post, or be made twice
			c.ledger.finish(true, t)
		case r.Status == approvals.Pending, cards && r.Via != "" && r.Status != approvals.Stopped:
			requests, kept = append(requests, r), append(kept, t)
		default:
			c.ledger.finish(false, t)
		}
	}
	return requests, kept, nil
}

// openThread posts the panel that tasks need for their thread, unless none of them is left.
func (c *courier) openThread(ctx context.Context, tasks []*task) error {
	panel := tasks[0].panel()
	if found, err := c.lookFirst(ctx, Place{Room: c.room}, &panel); found || err != nil {
		return err // the thread may be there, with cards that need their outcome
	}
	_, tasks, err := c.worthPosting(ctx, tasks)
	if err != nil || len(tasks) == 0 {
		return err
	}
	t := tasks[0]
	c.ledger.add(panel)
	if err := c.postSingle(ctx, c.ledger.claim(postPanel, []string{panel.part})[0]); err != nil {
		return err
	}
	c.ledger.keepTurn(t)
	return nil
}

// postSingle posts a part that has a message of its own, in the room.
func (c *courier) postSingle(ctx context.Context, t *task) error {
	shown, err := c.post(ctx, t.part)
	if err != nil {
		return err
	}
	if shown.ID != "" {
		c.ledger.finish(true, t)
		return nil
	}
	place := Place{Room: c.room}
	if found, err := c.lookFirst(ctx, place, t); found || err != nil {
		return err
	}
	m, err := c.single(ctx, t.part, t.refused == 0)
	if err != nil {
		return err
	}
	return c.send(ctx, place, m, []*task{t})
}

// send posts the message of tasks, and notes it only once the chat has it.
func (c *courier) send(ctx context.Context, place Place, m Message, tasks []*task) error {
	id, err := c.chat.Post(ctx, place, m)
	switch {
	case err == nil:
		p := post{Place: place, ID: id, Parts: m.partIDs()}
		if !isCard(p.Parts[0]) {
			p.Shown = digestOf(m)
		}
		c.ledger.record(p, p.Parts...)
		c.ledger.finish(false, tasks...)
		c.doubts.settle(tasks[0])
		if c.ledger.setTrouble("") {
			c.channel.Log().Debug("delivering again", "chat", c.name())
		}
	case failed(err, Unsure):
		c.doubts.lost(tasks)
	case failed(err, Gone) && place.Thread != "":
		c.ledger.record(post{}, panelPart+tasks[0].session) // the session gets a new thread
		c.ledger.threadClosed(tasks)
	default:
		c.refuse(tasks, err)
	}
	return err
}

// lookFirst searches the place of a task if a post there may have gone
// unnoted, and reports whether it found one. Duplicates are retired.
func (c *courier) lookFirst(ctx context.Context, place Place, t *task) (adopted bool, err error) {
	since, doubtful := c.doubts.about(t)
	if !doubtful {
		return false, nil
	}
	messages, err := c.chat.Find(ctx, place, since)
	if err != nil {
		if c.doubts.giveUp(err) {
			return false, nil // a second card is better than none
		}
		return false, err
	}
	for _, found := range messages {
		posts, err := c.posts(ctx, found.Parts...)
		if err != nil {
			return adopted, err
		}
		if len(posts) == 0 || slices.ContainsFunc(posts, func(p post) bool { return p.ID == found.ID }) {
			continue
		}
		var unnoted []string
		for i, part := range found.Parts {
			if posts[i].ID == "" {
				unnoted = append(unnoted, part)
			}
		}
		if len(unnoted) == 0 {
			c.retire(ctx, place, found.ID)
		} else {
			c.adopt(post{Place: place, ID: found.ID, Parts: unnoted})
			adopted = true
		}
	}
	c.doubts.settle(t)
	return adopted, nil
}

// adopt notes a message that was found. A panel may have no task yet, and is needed all the same.
func (c *courier) adopt(p post) {
	var tasks []*task
	for _, chore := range postChores() {
		tasks = append(tasks, c.ledger.claim(chore, p.Parts)...)
	}
	if len(tasks) > 0 && tasks[0].chore == postReminder {
		tasks = append(tasks, c.doubts.sentWith(tasks[0])...)
	}
	c.ledger.record(p, p.Parts...)
	c.ledger.finish(true, tasks...)
	if len(tasks) == 0 && isCard(p.Parts[0]) { // it landed after its request was over
		c.ledger.add(task{chore: editCard, part: p.Parts[0], at: time.Now()})
	}
}

// retire takes the buttons off a message that repeats another.
func (v voice) retire(ctx context.Context, place Place, id string) {
	if err := v.chat.Edit(ctx, place, id, retired()); err != nil {
		v.channel.Log().Warn("could not retire a duplicate", "chat", v.name(), "error", err)
	}
}

func retired() Message {
	const text = "This message was sent twice. See the other one."
	return Message{Alert: text, Parts: []Part{{Blocks: []Block{line(plain(text))}}}}
}

func (m Message) partIDs() []string {
	ids := make([]string, len(m.Parts))
	for i, part := range m.Parts {
		ids[i] = part.ID
	}
	return ids
}
