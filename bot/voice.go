package bot

import (
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A voice is one channel speaking in one chat. Its methods word what is shown there.
type voice struct {
	bot     *Bot
	channel *approvals.Channel
	chat    Chat
	room    string
}

func (v voice) name() string { return v.chat.Traits().Name }

// courier returns the route's courier, if this replica leads it.
func (v voice) courier() (*courier, bool) {
	entry, _ := v.bot.couriers.Load(route{v.channel.Name(), v.name()})
	c, ok := entry.(*courier)
	return c, ok
}

func (v voice) moment(t time.Time) Span {
	return Span{Style: Moment, Time: t, Text: t.In(v.channel.Settings().Location).Format("2 Jan 15:04 MST")}
}

func (v voice) relative(t time.Time) Span {
	span := v.moment(t)
	span.Style = Relative
	return span
}

// people names those who decided, and where, if they were people.
func (v voice) people(via string, names ...string) []Span {
	var spans []Span
	for i, name := range names {
		if i > 0 {
			spans = append(spans, plain(" and "))
		}
		kind, id, _ := strings.Cut(name, ":")
		switch kind {
		case v.name():
			spans = append(spans, Span{Style: Person, Text: id})
		case "mode", "rule":
			spans = append(spans, plain("%s %s", kind, id))
		default:
			spans = append(spans, plain("%s", name))
		}
	}
	switch via {
	case "":
	case "web":
		spans = append(spans, plain(" in the console"))
	case "api":
		spans = append(spans, plain(" through the API"))
	default:
		spans = append(spans, plain(" in %s", title(via)))
	}
	return spans
}

// approvers returns whom a card alerts in this chat.
func (v voice) approvers() []Mention {
	const most = 40 // more would crowd the card out of its message
	var mentions []Mention
	for _, entry := range v.channel.Settings().Approvers {
		var mention Mention
		if chat, group, ok := approvals.Group(entry); ok && chat == v.name() {
			mention = Mention{ID: group, Group: true}
		} else {
			mention.ID, _ = v.bot.service.Settings().Account(entry, v.name())
		}
		if mention.ID != "" && len(mentions) < most && !slices.Contains(mentions, mention) {
			mentions = append(mentions, mention)
		}
	}
	return mentions
}

// linkTo returns a link to a post, or nothing if there is none.
func (v voice) linkTo(text string, p post) []Span {
	if p.ID == "" {
		return nil
	}
	if url := v.chat.Link(p.Place, p.ID); url != "" {
		return []Span{link(text, url)}
	}
	return nil
}

// console returns the URL of one of the channel's pages.
func (v voice) console(path string) string { return v.bot.url + "/c/" + v.channel.Name() + "/" + path }

// sessionName names a session by its agent and, unless it is the standing one, its own name.
func sessionName(s approvals.Session) []Span {
	if s.Standing() {
		return []Span{strong(s.Agent)}
	}
	return []Span{strong(s.Agent), plain(" "), quoted(s.Name)}
}
