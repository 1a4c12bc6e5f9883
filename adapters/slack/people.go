package slack

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"
)

// groupLife leaves room for a slow answer within the minute that InGroup promises.
const groupLife = 30 * time.Second

// groups caches user groups, which Slack lists only 20 times a minute.
type groups struct {
	known   sync.Map // group ID to roster
	reading singleflight.Group
}

type roster struct {
	users []string
	asked time.Time
}

// InGroup implements bot.Chat.
func (c *Chat) InGroup(ctx context.Context, _, user, group string) (bool, error) {
	if r, ok := c.groups.known.Load(group); ok && time.Since(r.(roster).asked) < groupLife {
		return slices.Contains(r.(roster).users, user), nil
	}
	read := c.groups.reading.DoChan(group, func() (any, error) {
		asked := time.Now()
		// Others may be waiting for this answer, so it outlives its first caller.
		users, err := c.api.GetUserGroupMembersContext(context.WithoutCancel(ctx), group)
		if err == nil {
			c.groups.known.Store(group, roster{users, asked})
		}
		return users, err
	})
	select {
	case r := <-read:
		return r.Err == nil && slices.Contains(r.Val.([]string), user), failure(r.Err)
	case <-ctx.Done():
		return false, failure(ctx.Err())
	}
}

// outsider reports whether a user belongs to another organisation, as people in
// a Slack Connect channel may. team is the user's workspace, and home the
// app's, if Slack named it. In doubt the answer is yes.
func (c *Chat) outsider(ctx context.Context, user, team, home string) bool {
	if team == "" || team == home {
		return false
	}
	self, err := c.identity(ctx)
	switch {
	case err != nil:
		return true
	case team == self.TeamID || team == self.EnterpriseID:
		return false
	case self.EnterpriseID == "":
		return true
	}
	// On Enterprise Grid a colleague may come from a sibling workspace.
	u, err := c.api.GetUserInfoContext(ctx, user)
	return err != nil || u.Enterprise.EnterpriseID != self.EnterpriseID
}

// longestName is the room that Fits leaves for a name.
const longestName = "abcdefghijklmnopqrstuvwxyz012345"

// named shows a user as plain text, which alerts nobody.
func named(name string) run { return run{Type: "text", Text: "@" + name} }

// learn remembers a user's name. Taps carry it, so a post seldom has to ask.
func (c *Chat) learn(user, name string) {
	if name == "" {
		return
	}
	if len(name) > len(longestName) || strings.ContainsFunc(name, growsInJSON) {
		name = user
	}
	c.names.Store(user, name)
}

func growsInJSON(r rune) bool {
	return r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029'
}

// nameOf returns a user's name or, rather than hold up a post, their ID.
func (c *Chat) nameOf(ctx context.Context, user string) string {
	if _, ok := c.names.Load(user); !ok {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		if u, err := c.api.GetUserInfoContext(ctx, user); err == nil {
			c.learn(user, u.Name)
		}
	}
	if name, ok := c.names.Load(user); ok {
		return name.(string)
	}
	return user
}
