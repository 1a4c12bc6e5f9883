package discordtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

const nonceLasts = 2 * time.Minute

type message struct {
	id      string
	in      *channel
	author  string
	created time.Time
	deleted bool

	content string
	embeds  []embed
	rows    []component
	files   []upload

	view chattest.Message
}

// wire returns the message as Discord sends it. As over REST, it names no guild.
func (m *message) wire() any {
	flags := 0
	if m.view.Private != "" {
		flags = flagPrivate
	}
	return struct {
		ID         string      `json:"id"`
		Channel    string      `json:"channel_id"`
		Author     user        `json:"author"`
		Timestamp  time.Time   `json:"timestamp"`
		Flags      int         `json:"flags"`
		Content    string      `json:"content"`
		Embeds     []embed     `json:"embeds"`
		Components []component `json:"components"`
	}{m.id, m.in.id, userOf(m.author), m.created, flags, m.content, m.embeds, m.rows}
}

// apply changes the message as b says, unless Discord would refuse the result.
func (m *message) apply(b body, files map[string]upload) error {
	next := *m
	if b.Content != nil {
		next.content = strings.TrimSpace(*b.Content)
	}
	if b.Embeds != nil {
		next.embeds = b.Embeds
	}
	for i, e := range b.Embeds {
		b.Embeds[i].Title, b.Embeds[i].Description = strings.TrimSpace(e.Title), strings.TrimSpace(e.Description)
	}
	if b.Components != nil {
		next.rows = b.Components
	}
	if b.Attachments != nil {
		next.files = nil
	}
	if len(files) != len(b.Attachments) {
		return fmt.Errorf("%d files for %d attachments", len(files), len(b.Attachments))
	}
	for _, a := range b.Attachments {
		file, ok := files["files["+a.ID+"]"]
		if !ok || file.name == "" {
			return fmt.Errorf("attachment %s has no file", a.ID)
		}
		next.files = append(next.files, file)
	}
	if err := next.check(b); err != nil {
		return err
	}
	*m = next
	m.look()
	return nil
}

func (s *Server) newMessage(in *channel, author string) *message {
	m := &message{id: s.newID(), in: in, author: author, created: time.Now()}
	m.view.ID = m.id
	m.view.Room, m.view.Thread = in.place()
	return m
}

// create makes a message of the bot's, which only one user sees if private is set.
func (s *Server) create(in *channel, private string, b body, files map[string]upload) (*message, error) {
	m := s.newMessage(in, Bot)
	m.view.Private = private
	if err := m.apply(b, files); err != nil {
		return nil, err
	}
	m.view.Pings = pings(m.content, b.Mentions)
	s.messages[m.id] = m
	if private == "" {
		in.messages = append(in.messages, m)
		s.rooms[m.view.Room] = append(s.rooms[m.view.Room], m)
		s.setArchived(in, false)
	}
	s.show(m.view)
	return m, nil
}

func (s *Server) edit(m *message, raw []byte, files map[string]upload) answer {
	var b body
	if err := json.Unmarshal(raw, &b); err != nil {
		return malformed(err)
	}
	if err := m.apply(b, files); err != nil {
		return malformed(err)
	}
	m.view.Edits++
	s.show(m.view)
	return ok(m.wire())
}

func (s *Server) postMessage(c call, in *channel) answer {
	var b body
	if err := json.Unmarshal(c.body, &b); err != nil {
		return malformed(err)
	}
	if b.Flags&flagPrivate != 0 {
		return malformed(errors.New("only a reply to an interaction can be private"))
	}
	if in.locked {
		return threadLocked()
	}
	if first := s.nonces[b.Nonce]; b.Enforce && first != nil && time.Since(first.created) < nonceLasts {
		return ok(first.wire()) // even if it has been deleted
	}
	m, err := s.create(in, "", b, c.files)
	if err != nil {
		return malformed(err)
	}
	if b.Nonce != "" {
		s.nonces[b.Nonce] = m
	}
	return ok(m.wire())
}

func unknownMessage() answer { return problem(http.StatusNotFound, 10008, "Unknown Message") }

// find returns a message that everyone in a channel sees, or nil.
func (s *Server) find(id string, in *channel) *message {
	if m := s.messages[id]; m != nil && !m.deleted && m.in == in && m.view.Private == "" {
		return m
	}
	return nil
}

func (s *Server) patchMessage(c call, in *channel) answer {
	m := s.find(c.PathValue("message_id"), in)
	switch {
	case m == nil:
		return unknownMessage()
	case in.archived:
		return problem(http.StatusBadRequest, 50083, "Thread is archived")
	}
	return s.edit(m, c.body, c.files)
}

// getMessages lists, newest first, the messages that directly follow one, or
// else the latest.
func (s *Server) getMessages(c call, in *channel) answer {
	query := c.URL.Query()
	limit := 50
	if query.Has("limit") {
		if limit, _ = strconv.Atoi(query.Get("limit")); limit < 1 || limit > 100 {
			return malformed(fmt.Errorf("limit is %q", query.Get("limit")))
		}
	}
	from, step := len(in.messages)-1, -1
	if query.Has("after") {
		after, err := strconv.ParseUint(query.Get("after"), 10, 64)
		if err != nil {
			return malformed(err)
		}
		from, step = sort.Search(len(in.messages), func(i int) bool {
			id, _ := strconv.ParseUint(in.messages[i].id, 10, 64)
			return id > after
		}), 1
	}
	page := []any{}
	for i := from; 0 <= i && i < len(in.messages) && len(page) < limit; i += step {
		if m := in.messages[i]; !m.deleted {
			page = append(page, m.wire())
		}
	}
	if step > 0 {
		slices.Reverse(page)
	}
	return ok(page)
}

// Delete implements chattest.StandIn.
func (s *Server) Delete(m chattest.Message) {
	s.mu.Lock()
	defer s.unlock()
	if stored := s.messages[m.ID]; stored != nil {
		stored.deleted = true
	}
}

// Exists reports whether a message, private or not, is still there.
func (s *Server) Exists(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.messages[id] != nil && !s.messages[id].deleted
}

// Chatter adds somebody else's message to a room's history, with a copied
// footer and a component that is newer than discordgo. Messages leaves it out.
func (s *Server) Chatter(user, room, footer string) {
	s.mu.Lock()
	defer s.unlock()
	in := s.channel(room)
	m := s.newMessage(in, user)
	m.embeds, m.rows = make([]embed, 1), []component{{Type: 17}}
	m.embeds[0].Footer.Text = footer
	in.messages = append(in.messages, m)
}
