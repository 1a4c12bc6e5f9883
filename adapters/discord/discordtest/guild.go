package discordtest

import (
	"fmt"
	"net/http"
	"slices"
)

const granted = "309237763072" // what the invitation asks for

type user struct {
	ID       string `json:"id"`
	Username string `json:"username"`
	Bot      bool   `json:"bot,omitempty"`
}

func userOf(id string) user {
	if id == Bot {
		return user{id, "nod", true}
	}
	n, _ := ordinal(id, firstUser)
	return user{ID: id, Username: fmt.Sprint("user-", n)}
}

type member struct {
	User  user     `json:"user"`
	Roles []string `json:"roles"`
}

func (s *Server) member(id string) member {
	m := member{userOf(id), []string{}}
	for group, users := range s.groups {
		if slices.Contains(users, id) {
			m.Roles = append(m.Roles, group)
		}
	}
	return m
}

func (s *Server) inGuild(serve func(call) answer) func(call) answer {
	return func(c call) answer {
		if c.PathValue("guild_id") != Guild || s.options.Uninvited {
			return problem(http.StatusNotFound, 10004, "Unknown Guild")
		}
		return serve(c)
	}
}

func (s *Server) getMember(c call) answer {
	id := c.PathValue("user_id")
	if _, known := ordinal(id, firstUser); !known && id != Bot {
		return problem(http.StatusNotFound, 10007, "Unknown Member")
	}
	return ok(s.member(id))
}

func (s *Server) guild() object {
	return object{
		"id": Guild, "name": "Example", "owner_id": s.User(0),
		"roles": []object{{"id": Guild, "name": "@everyone", "permissions": granted}},
	}
}

func (s *Server) getGuild(call) answer { return ok(s.guild()) }

func (s *Server) getGuilds(call) answer {
	if s.options.Uninvited {
		return ok([]object{})
	}
	return ok([]object{s.guild()})
}

func (s *Server) getApplication(call) answer {
	app := object{"id": Application, "name": "nod", "interactions_endpoint_url": nil}
	if s.options.EndpointURL != "" {
		app["interactions_endpoint_url"] = s.options.EndpointURL
	}
	return ok(app)
}
