package approvals

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// An Actor is whoever is behind a call, once that has been established.
type Actor struct {
	Name  string // of an agent or person; "CHAT:USER" for somebody not listed under people
	Agent bool
	Via   string // where a person acts: slack, discord, web or api
}

// AgentActor returns the actor for an agent's name.
func AgentActor(name string) Actor { return Actor{Name: name, Agent: true} }

// ChatActor returns the actor for a chat's user.
func (s *Service) ChatActor(chat, user string) Actor {
	if person, ok := s.current.Load().accounts[chat+":"+user]; ok {
		return Actor{Name: person, Via: chat}
	}
	return Actor{Name: chat + ":" + user, Via: chat}
}

// Account returns the user ID in a chat of whoever has an actor's name, if there is one.
func (s *Settings) Account(name, chat string) (string, bool) {
	if user, ok := strings.CutPrefix(name, chat+":"); ok {
		return user, true
	}
	user, ok := s.People[name].Accounts[chat]
	return user, ok
}

// Group splits an entry of approvers or viewers that names a group or role.
func Group(entry string) (chat, group string, ok bool) {
	switch kind, id, _ := strings.Cut(entry, ":"); kind {
	case "slack-group":
		return "slack", id, true
	case "discord-role":
		return "discord", id, true
	}
	return "", "", false
}

// did returns an event of a kind, made by the actor.
func (a Actor) did(kind EventType) Event {
	if a.Name == "" {
		return Event{Type: kind}
	}
	return Event{Type: kind, By: []string{a.Name}, Via: a.Via}
}

// A Role is what an actor may do in a channel.
type Role string

// The roles. An approver may also do what a viewer may.
const (
	RoleAgent    Role = "agent"
	RoleViewer   Role = "viewer"
	RoleApprover Role = "approver"
)

// Authorize returns nil if the actor has a role in the channel. When a group
// cannot be looked up, its members are refused.
func (c *Channel) Authorize(ctx context.Context, by Actor, role Role) error {
	settings := c.Settings()
	switch {
	case role == RoleAgent && !by.Agent:
		return Errorf(Forbidden, "this needs an agent's token, and %s is a person", by.Name)
	case role == RoleAgent && !slices.Contains(c.service.Settings().Agents[by.Name].Channels, c.name):
		return Errorf(Forbidden, "agent %s may not use channel %s", by.Name, c.name)
	case role == RoleAgent:
		return nil
	case by.Agent:
		return Errorf(Forbidden, "this needs a person's token: agent %s may only ask and read its own requests", by.Name)
	}

	entries, who := settings.Approvers, "an approver"
	if role == RoleViewer {
		entries, who = slices.Concat(entries, settings.Viewers), "an approver or viewer"
	}
	switch ok, err := c.listed(ctx, by.Name, entries); {
	case ok:
		return nil
	case err != nil:
		c.log.Warn("could not look up a group", "error", err)
		return Errorf(Forbidden, "nod could not check whether you are %s of %s: %v", who, c.name, err)
	}
	return Errorf(Forbidden, "you are not %s of %s", who, c.name)
}

// listed reports whether any entry stands for the actor with a name.
func (c *Channel) listed(ctx context.Context, name string, entries []string) (_ bool, failure error) {
	all := c.service.Settings()
	for _, entry := range entries {
		chat, id, _ := strings.Cut(entry, ":")
		if user, ok := all.Account(name, chat); entry == name || ok && user == id {
			return true, nil
		}
	}
	for _, entry := range entries {
		chat, group, isGroup := Group(entry)
		user, hasAccount := all.Account(name, chat)
		if !isGroup || !hasAccount || c.service.chats == nil {
			continue
		}
		if member, err := c.service.chats.InGroup(ctx, chat, c.Settings().Rooms[chat], user, group); err != nil {
			failure = err
		} else if member {
			return true, nil
		}
	}
	return false, failure
}

// RoleOf returns the highest role that the actor has in the channel, if any.
func (c *Channel) RoleOf(ctx context.Context, by Actor) (Role, bool) {
	for _, role := range []Role{RoleAgent, RoleApprover, RoleViewer} {
		if c.Authorize(ctx, by, role) == nil {
			return role, true
		}
	}
	return "", false
}

// An Attempt is what somebody tried to do, for the record of a refusal.
type Attempt struct {
	What    string // such as "approve" or "stop the channel"
	Request string
	Session string
}

// Permit returns nil if the actor is an approver, and otherwise puts the attempt on record.
func (c *Channel) Permit(ctx context.Context, by Actor, attempt Attempt) error {
	if err := c.Authorize(ctx, by, RoleApprover); err != nil {
		return c.Refuse(ctx, by, attempt, err)
	}
	return nil
}

// Refuse puts a refused attempt on record, and returns why it was refused.
func (c *Channel) Refuse(ctx context.Context, by Actor, attempt Attempt, why error) error {
	e := by.did(EventRefused)
	e.At, e.Note = time.Now().UTC().Truncate(time.Millisecond), fmt.Sprintf("tried to %s", attempt.What)
	e.Request, e.SessionID = Line(attempt.Request, 40), Line(attempt.Session, 40)
	if by.Agent {
		e.Agent, e.By = by.Name, nil
	}
	if err := c.store.Commit(ctx, c.name, Commit{ID: NewID(), Append: []Entry{e.Entry()}}); err != nil {
		c.log.Error("could not record a refusal", "error", err)
	}
	return why
}

// authorizeReader lets in people who may view, and the channel's agents, who
// must then be kept to what is theirs.
func (c *Channel) authorizeReader(ctx context.Context, by Actor) error {
	if by.Agent {
		return c.Authorize(ctx, by, RoleAgent)
	}
	return c.Authorize(ctx, by, RoleViewer)
}

// sees reports whether the actor may know of what belongs to an agent.
func (a Actor) sees(agent string) bool { return !a.Agent || a.Name == agent }
