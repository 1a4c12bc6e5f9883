package config

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// file reads people first and agents last, since each part names the one before.
func (r *reader) file(root *node) {
	fields := r.fields(root, "listen", "url", "people", "agents", "channels")
	r.Blank = len(fields) == 0
	value(r, fields["listen"], &r.Listen, func(text string) (string, error) { return text, CheckListen(text) })
	value(r, fields["url"], &r.URL, parseURL)

	for _, n := range r.named(fields["people"]) {
		r.Settings.People[n.name] = r.person(n)
	}
	r.channels(r.named(fields["channels"]))
	for _, n := range r.named(fields["agents"]) {
		r.Settings.Agents[n.name] = r.agent(n)
	}

	if r.DefaultAgent = len(r.Settings.Agents) == 0; r.DefaultAgent {
		r.Settings.Agents[Default] = approvals.Agent{Channels: names(r.Settings.Channels)}
	}
}

func (r *reader) person(n *node) approvals.Person {
	fields := r.fields(n, Slack, Discord, "token_sha256")
	person := approvals.Person{Accounts: map[string]string{}, TokenSHA256: r.tokenHash(fields["token_sha256"])}
	for _, chat := range Chats() {
		var user string
		if value(r, fields[chat], &user, idOf(chat).parse) {
			person.Accounts[chat] = user
			r.claim(fields[chat], chat+":"+user, "an account belongs to one person")
		}
	}
	return person
}

func (r *reader) agent(n *node) approvals.Agent {
	fields := r.fields(n, "token_sha256", "channels")
	agent := approvals.Agent{TokenSHA256: r.tokenHash(fields["token_sha256"])}
	if fields["channels"] == nil {
		agent.Channels = names(r.Settings.Channels)
		return agent
	}
	items := r.list(fields["channels"])
	if len(items) == 0 {
		r.fail(fields["channels"], "is empty: list the agent's channels, or leave the key out for all of them")
	}
	for _, item := range items {
		var name string
		if value(r, item, &name, r.channelName) && !slices.Contains(agent.Channels, name) {
			agent.Channels = append(agent.Channels, name)
		}
	}
	return agent
}

func (r *reader) channelName(text string) (string, error) {
	if r.Settings.Channels[text] == nil {
		return "", fmt.Errorf("there is no channel %s: the channels are %s", quote(text), known(r.Settings.Channels))
	}
	return text, nil
}

func (r *reader) tokenHash(n *node) (hash string) {
	if value(r, n, &hash, parseHash) {
		r.claim(n, hash, "a token belongs to one person or agent")
	}
	return hash
}

// parseHash never repeats the text, which may be the token itself.
func parseHash(text string) (string, error) {
	hash := strings.ToLower(text)
	switch {
	case len(hash) != 64 || !madeOf(hash, "abcdef"+digits):
		return "", errors.New("must be the token's SHA-256, 64 hex digits, and never the token itself: `nod token NAME` prints both")
	case hash == approvals.HashToken(""):
		return "", errors.New("is the SHA-256 of an empty token: `nod token NAME` makes a real one")
	}
	return hash, nil
}

func parseURL(text string) (string, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" ||
		u.User != nil || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" || u.Fragment != "" {
		return "", errors.New("must be a scheme and host such as https://nod.example, with no path")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}
