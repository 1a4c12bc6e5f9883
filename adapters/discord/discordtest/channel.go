package discordtest

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// A channel is a room or a thread.
type channel struct {
	id, name string
	room     string // that a thread is in
	messages []*message

	archived, locked, deleted bool
	archiveAfter              int // minutes
}

func (ch *channel) place() (room, thread string) {
	if ch.room == "" {
		return ch.id, ""
	}
	return ch.room, ch.id
}

// channel returns nil if there is none with this ID.
func (s *Server) channel(id string) *channel {
	if n, isRoom := ordinal(id, firstRoom); isRoom && s.channels[id] == nil {
		s.channels[id] = &channel{id: id, name: fmt.Sprint("room-", n)}
	}
	if ch := s.channels[id]; ch != nil && !ch.deleted {
		return ch
	}
	return nil
}

// Category is the channel that all rooms are filed under.
const Category = "900000000000000004"

func (s *Server) describe(ch *channel) object {
	o := object{"id": ch.id, "guild_id": Guild, "name": ch.name, "type": 0, "parent_id": cmp.Or(ch.room, Category)}
	switch {
	case ch.id == Category:
		o["type"], o["parent_id"] = 4, nil
	case ch.room != "":
		o["type"], o["owner_id"] = 11, Bot
		o["thread_metadata"] = object{"archived": ch.archived, "locked": ch.locked, "auto_archive_duration": ch.archiveAfter}
	case s.options.Withheld != 0:
		o["permission_overwrites"] = []object{{"id": Guild, "type": 0, "allow": "0", "deny": strconv.FormatInt(s.options.Withheld, 10)}}
	}
	return o
}

func (s *Server) listRooms() []object {
	rooms := []object{s.describe(s.channel(Category))}
	for n := range listedRooms {
		rooms = append(rooms, s.describe(s.channel(s.Room(n))))
	}
	return rooms
}

func (s *Server) inChannel(serve func(call, *channel) answer) func(call) answer {
	return func(c call) answer {
		id := c.PathValue("channel_id")
		if _, err := strconv.ParseUint(id, 10, 64); err != nil {
			return malformed(err)
		}
		ch := s.channel(id)
		switch {
		case ch == nil:
			return problem(http.StatusNotFound, 10003, "Unknown Channel")
		case s.options.Uninvited:
			return missingAccess()
		}
		return serve(c, ch)
	}
}

func (s *Server) getChannel(_ call, ch *channel) answer { return ok(s.describe(ch)) }

// BlockedWord is what the guild's AutoMod allows in no thread's name.
const BlockedWord = "blocked-word"

func (s *Server) postThread(c call, in *channel) answer {
	var b struct {
		Name    string
		Minutes int `json:"auto_archive_duration"`
	}
	var check checker
	check.that(json.Unmarshal(c.body, &b) == nil, "the body is not a thread")
	check.length("name", strings.TrimSpace(b.Name), 1, 100)
	check.that(slices.Contains([]int{0, 60, 1440, 4320, 10080}, b.Minutes), "auto_archive_duration is not on offer")
	check.that(in.room == "", "a thread cannot hold a thread")
	id := c.PathValue("message_id")
	switch {
	case check.err() != nil:
		return malformed(check.err())
	case s.find(id, in) == nil:
		return unknownMessage()
	case s.channels[id] != nil:
		return problem(http.StatusBadRequest, 160004, "A thread has already been created for this message")
	case strings.Contains(b.Name, BlockedWord):
		return problem(http.StatusBadRequest, 200001, "Title was blocked by automatic moderation")
	}
	s.channels[id] = &channel{id: id, name: b.Name, room: in.id, archiveAfter: cmp.Or(b.Minutes, 1440)}
	return answer{status: http.StatusCreated, body: s.describe(s.channels[id])}
}

func threadLocked() answer { return problem(http.StatusForbidden, 160005, "Thread is locked") }

func (s *Server) patchThread(c call, ch *channel) answer {
	var b struct{ Archived *bool }
	switch {
	case json.Unmarshal(c.body, &b) != nil || b.Archived == nil || ch.room == "":
		return malformed(errors.New("the bot may only archive and unarchive threads"))
	case ch.locked:
		return threadLocked()
	}
	s.setArchived(ch, *b.Archived)
	return ok(s.describe(ch))
}

func (s *Server) setArchived(ch *channel, archived bool) {
	if ch.archived != archived {
		ch.archived = archived
		s.broadcast("THREAD_UPDATE", s.describe(ch))
	}
}

// A Thread is the state of a thread.
type Thread struct {
	Name         string
	Archived     bool
	ArchiveAfter int // minutes
}

// Thread returns the state of a thread, which is zero if there is none.
func (s *Server) Thread(id string) (t Thread) {
	s.withThread(id, func(ch *channel) { t = Thread{ch.name, ch.archived, ch.archiveAfter} })
	return t
}

// Archive archives a thread, as Discord does when it is idle.
func (s *Server) Archive(thread string) {
	s.withThread(thread, func(ch *channel) { s.setArchived(ch, true) })
}

// Lock archives a thread so that only moderators can reopen it.
func (s *Server) Lock(thread string) {
	s.withThread(thread, func(ch *channel) {
		ch.locked = true
		s.setArchived(ch, true)
	})
}

// DeleteThread deletes a thread and its messages.
func (s *Server) DeleteThread(thread string) {
	s.withThread(thread, func(ch *channel) {
		ch.deleted = true
		for _, m := range ch.messages {
			m.deleted = true
		}
	})
}

func (s *Server) withThread(id string, do func(*channel)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if ch := s.channel(id); ch != nil {
		do(ch)
	}
}
