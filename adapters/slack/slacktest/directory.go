package slacktest

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const enterprise = "E0GRID000"

// isID reports whether id looks like one of Slack's, with one of some first letters.
func isID(id, letters string) bool {
	return len(id) > 2 && strings.Contains(letters, id[:1]) && strings.Trim(id, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789") == ""
}

func (s *Server) authTest(args) (object, error) {
	reply := object{"url": "https://stand-in.slack.invalid/", "team": "Stand-in", "team_id": Team, "user": "nod", "user_id": BotUser, "bot_id": botID}
	if s.grid != nil {
		reply["enterprise_id"] = enterprise
	}
	return reply, nil
}

func (s *Server) user(id string) object {
	return object{"id": id, "name": "user-" + id, "team_id": cmp.Or(s.teams[id], Team)}
}

func (s *Server) userInfo(a args) (object, error) {
	id := a["user"]
	if !isID(id, "UW") {
		return nil, code("user_not_found")
	}
	u := s.user(id)
	u["is_bot"] = id == BotUser
	if slices.Contains(s.grid, cmp.Or(s.teams[id], Team)) {
		u["enterprise_user"] = object{"enterprise_id": enterprise}
	}
	return object{"user": u}, nil
}

func (s *Server) groupMembers(a args) (object, error) {
	if !isID(a["usergroup"], "S") {
		return nil, code("no_such_subteam")
	}
	return object{"users": append([]string{}, s.groups[a["usergroup"]]...)}, nil
}

func (r *room) describe() object {
	return object{"id": r.id, "name": "room-" + strings.ToLower(r.id), "is_member": !r.absent, "is_archived": r.archived}
}

func (s *Server) roomInfo(a args) (object, error) {
	if !isID(a["channel"], "CG") {
		return nil, code("channel_not_found")
	}
	return object{"channel": s.room(a["channel"]).describe()}, nil
}

// roomMembers lists the bot and the first three users.
func (s *Server) roomMembers(a args) (object, error) {
	if _, err := s.roomInfo(a); err != nil {
		return nil, err
	}
	members, reply := page([]string{BotUser, s.User(0), s.User(1), s.User(2)}, a)
	reply["members"] = members
	return reply, nil
}

// botRooms lists the bot's channels, of the first and any that have been used.
func (s *Server) botRooms(a args) (object, error) {
	s.room(s.Room(0))
	var all []object
	for _, id := range slices.Sorted(maps.Keys(s.rooms)) {
		if r := s.rooms[id]; !r.absent && (!r.archived || !a.is("exclude_archived")) {
			all = append(all, r.describe())
		}
	}
	channels, reply := page(all, a)
	reply["channels"] = channels
	return reply, nil
}
