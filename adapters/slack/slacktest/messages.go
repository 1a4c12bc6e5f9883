package slacktest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/bot/chattest"
)

type room struct {
	id               string
	archived, absent bool
	posts            []*post            // all, oldest first
	threads          map[string][]*post // by parent; "" is the channel itself
	byID             map[string]*post
}

// A post is a message or modal: what a person sees, and what the app sent.
type post struct {
	chattest.Message
	author       string
	deleted      bool
	text, blocks string
	metadata     string
	rich         bool
	blockIDs     []string

	// For a modal.
	view  string
	field [2]string // its input's block_id and action_id
	must  bool      // the input is not optional
}

// Messages returns what a channel and its threads show, oldest first.
func (s *Server) Messages(room string) []chattest.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var shown []chattest.Message
	for _, p := range s.room(room).posts {
		if !p.deleted {
			shown = append(shown, p.Message)
		}
	}
	return shown
}

// Delete deletes a message, as an admin can.
func (s *Server) Delete(m chattest.Message) {
	s.locked(func() {
		if p := s.room(m.Room).byID[m.ID]; p != nil {
			p.deleted = true
		}
	})
}

// Copy posts a message again, metadata and all, as another user.
func (s *Server) Copy(user string, m chattest.Message) {
	s.locked(func() {
		r := s.room(m.Room)
		p := *r.byID[m.ID]
		p.ID, p.author = s.stamp(), user
		r.add(&p)
	})
}

// From here on, s.mu is held.

func (s *Server) room(id string) *room {
	r := s.rooms[id]
	if r == nil {
		r = &room{id: id, threads: map[string][]*post{}, byID: map[string]*post{}}
		s.rooms[id] = r
	}
	return r
}

func (r *room) add(p *post) {
	r.posts = append(r.posts, p)
	r.threads[p.Thread] = append(r.threads[p.Thread], p)
	r.byID[p.ID] = p
}

func (r *room) find(id string) *post {
	if p := r.byID[id]; p != nil && !p.deleted {
		return p
	}
	return nil
}

// enter returns a channel that the bot is in. Unless archived is empty, it is
// the error for an archived one.
func (s *Server) enter(id string, archived code) (*room, error) {
	if !isID(id, "CG") {
		return nil, code("channel_not_found")
	}
	r := s.room(id)
	switch {
	case r.absent:
		return nil, code("not_in_channel")
	case r.archived && archived != "":
		return nil, archived
	}
	return r, nil
}

func (s *Server) postMessage(a args) (object, error) {
	r, err := s.enter(a["channel"], "is_archived")
	if err != nil {
		return nil, err
	}
	if thread := a["thread_ts"]; thread != "" {
		switch parent := r.find(thread); {
		case parent == nil:
			return nil, code("cannot_reply_to_message")
		case parent.Thread != "":
			return nil, refuse("cannot_reply_to_message", "thread_ts names a reply, not its parent")
		}
	}
	p, err := compose(a)
	if err != nil {
		return nil, err
	}
	p.ID, p.Room, p.Thread = s.stamp(), r.id, a["thread_ts"]
	r.add(p)
	s.publish(p)
	return object{"channel": r.id, "ts": p.ID, "message": r.describePost(p, true)}, nil
}

func (s *Server) update(a args) (object, error) {
	r, err := s.enter(a["channel"], "is_inactive")
	if err != nil {
		return nil, err
	}
	old := r.find(a["ts"])
	switch {
	case old == nil:
		return nil, code("message_not_found")
	case old.author != BotUser:
		return nil, code("cant_update_message")
	case a["text"] == "" || a["blocks"] == "":
		return nil, refuse("no_text", "an edit must send both text and blocks")
	}
	a["metadata"] = cmp.Or(a["metadata"], old.metadata)
	p, err := compose(a)
	switch {
	case err != nil:
		return nil, err
	case old.rich && !p.rich:
		return nil, refuse("block_mismatch", "rich text was replaced by other blocks")
	case slices.ContainsFunc(p.blockIDs, func(id string) bool { return slices.Contains(old.blockIDs, id) }):
		return nil, refuse("invalid_blocks", "an edit must have fresh block IDs")
	}
	s.replace(old, p)
	return object{"channel": r.id, "ts": p.ID, "text": p.text, "message": r.describePost(p, true)}, nil
}

// replace gives a post new content. That alerts nobody.
func (s *Server) replace(old, p *post) {
	p.ID, p.Room, p.Thread, p.Private, p.Pings, p.Edits = old.ID, old.Room, old.Thread, old.Private, old.Pings, old.Edits+1
	*old = *p
	s.publish(old)
}

func (s *Server) postEphemeral(a args) (object, error) {
	if _, err := s.enter(a["channel"], "is_archived"); err != nil {
		return nil, err
	}
	if !isID(a["user"], "UW") {
		return nil, code("user_not_in_channel")
	}
	p, err := compose(a)
	if err != nil {
		return nil, err
	}
	s.showPrivately(p, "", origin{a["user"], a["channel"], a["thread_ts"]})
	return object{"message_ts": p.ID}, nil
}

// An origin is who did something, and where.
type origin struct{ user, room, thread string }

func (s *Server) showPrivately(p *post, prefix string, to origin) {
	p.ID, p.Private, p.Room, p.Thread, p.Pings = prefix+s.stamp(), to.user, to.room, to.thread, nil
	s.private[p.ID] = p
	s.publish(p)
}

// history serves conversations.history, newest first, and conversations.replies,
// oldest first and always with the parent.
func (s *Server) history(a args) (object, error) {
	r, err := s.enter(a["channel"], "")
	if err != nil {
		return nil, err
	}
	thread := a["ts"]
	var posts []*post
	if thread != "" {
		if posts = []*post{r.find(thread)}; posts[0] == nil {
			return nil, code("thread_not_found")
		}
	}
	all := r.threads[thread]
	from, exact := slices.BinarySearchFunc(all, a["oldest"], func(p *post, ts string) int {
		return cmp.Or(len(p.ID)-len(ts), strings.Compare(p.ID, ts))
	})
	if exact && !a.is("inclusive") {
		from++
	}
	for _, p := range all[from:] {
		if !p.deleted {
			posts = append(posts, p)
		}
	}
	if thread == "" {
		slices.Reverse(posts)
	}
	posts, reply := page(posts, a)
	messages := make([]object, len(posts))
	for i, p := range posts {
		messages[i] = r.describePost(p, a.is("include_all_metadata"))
	}
	reply["messages"] = messages
	return reply, nil
}

func (r *room) describePost(p *post, withMetadata bool) object {
	m := object{"type": "message", "ts": p.ID, "user": p.author, "text": p.text}
	if p.author == BotUser {
		m["bot_id"] = botID
	}
	if p.blocks != "" {
		m["blocks"] = json.RawMessage(p.blocks)
	}
	if withMetadata && p.metadata != "" {
		m["metadata"] = json.RawMessage(p.metadata)
	}
	if p.Thread != "" || len(r.threads[p.ID]) > 0 {
		m["thread_ts"] = cmp.Or(p.Thread, p.ID)
	}
	return m
}
