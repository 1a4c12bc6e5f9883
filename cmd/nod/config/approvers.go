package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

const memberForms = "names from people, or slack:ID, slack-group:ID, discord:ID or discord-role:ID"

// members reads a list of approvers or viewers.
func (r *reader) members(n *node) []string {
	var members []string
	for _, item := range r.list(n) {
		if item.shape == mapping && len(item.children) == 1 { // "slack: U012AB3CD", with a space
			pair := item.children[0]
			item = &node{shape: scalar, text: pair.name + ":" + pair.text, path: item.path, line: item.line}
		}
		var member string
		if value(r, item, &member, r.member) && !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	return members
}

func (r *reader) member(text string) (string, error) {
	if _, ok := r.Settings.People[text]; ok {
		return text, nil
	}
	prefix, id, prefixed := strings.Cut(text, ":")
	prefix = strings.ToLower(strings.TrimSpace(prefix))
	if !prefixed || idOf(prefix) == (idForm{}) {
		return "", fmt.Errorf("%s is not among the people (%s): list %s", quote(text), known(r.Settings.People), memberForms)
	}
	id, err := idOf(prefix).parse(strings.TrimSpace(id))
	return prefix + ":" + id, err
}

// reaches reports whether an account in a chat lets somebody decide in a channel.
// A channel without a chat is reached through the console, by /nod login in another.
func reaches(c *approvals.ChannelSettings, chat string) bool {
	return c.Rooms[chat] != "" || len(c.Rooms) == 0
}

// voters counts the people who are, or through a group may be, able to approve in a channel.
func (r *reader) voters(c *approvals.ChannelSettings) (count int) {
	for name, person := range r.Settings.People {
		listed, able := slices.Contains(c.Approvers, name), person.TokenSHA256 != ""
		for chat, user := range person.Accounts {
			able = able || reaches(c, chat)
			listed = listed || slices.ContainsFunc(c.Approvers, func(entry string) bool {
				groupChat, _, _ := approvals.Group(entry)
				return entry == chat+":"+user || groupChat == chat
			})
		}
		if listed && able {
			count++
		}
	}
	return count
}

func (r *reader) checkApprovers(at *node, c *approvals.ChannelSettings) {
	inChat := slices.ContainsFunc(c.Approvers, func(entry string) bool {
		chat, _, prefixed := strings.Cut(entry, ":")
		if groupChat, _, ok := approvals.Group(entry); ok {
			chat = groupChat
		}
		return prefixed && reaches(c, chat)
	})
	if !inChat && r.voters(c) == 0 {
		r.fail(at, "none of these can decide: an approver needs an account in the channel's chat, or a token_sha256 for the console")
	}
}

func (r *reader) quorum(n *node, c *approvals.ChannelSettings, countable bool) map[risk.Class]int {
	quorum := map[risk.Class]int{}
	if n != nil && n.shape == scalar {
		r.fail(n, "must give the approvals needed by class, such as {destructive: 2}")
		return quorum
	}
	for _, entry := range r.entries(n) {
		class, err := oneOf("the class", risk.Classes())(entry.name)
		if err != nil {
			r.fail(entry, "%v", err)
			continue
		}
		r.claim(entry, n.path+"."+string(class), "keep one")
		var needed int
		if !value(r, entry, &needed, parseQuorum) {
			continue
		}
		quorum[class] = needed
		if voters := r.voters(c); countable && needed > 1 && needed > voters {
			r.fail(entry, "needs %d people, but only %d can approve here: a quorum counts only approvers who are listed under people", needed, voters)
		}
	}
	return quorum
}

func parseQuorum(text string) (int, error) {
	needed, err := strconv.Atoi(text)
	if err != nil || needed < 1 {
		return 0, fmt.Errorf("must be a whole number, 1 or more, not %s", quote(text))
	}
	return needed, nil
}
