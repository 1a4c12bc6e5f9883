package slack

import (
	"cmp"
	"encoding/json"
	"html"
	"regexp"
	"strings"
	"sync"

	"github.com/slack-go/slack/socketmode"

	"github.com/nod-approvals/nod/bot"
)

// An envelope is what nod reads of a frame from Slack.
type envelope struct {
	Type        string  `json:"type"`
	ID          string  `json:"envelope_id"`
	Connections int     `json:"num_connections"`
	Reason      string  `json:"reason"`
	Payload     payload `json:"payload"`
}

type payload struct {
	Type        string `json:"type"`
	TriggerID   string `json:"trigger_id"`
	ResponseURL string `json:"response_url"`
	TeamID      string `json:"team_id"`

	// A tap or a submitted modal.
	User struct {
		ID, Name string
		TeamID   string `json:"team_id"`
	}
	Team      struct{ ID string }
	Container struct {
		ChannelID string `json:"channel_id"`
		MessageTS string `json:"message_ts"`
		ThreadTS  string `json:"thread_ts"`
		Ephemeral bool   `json:"is_ephemeral"`
	}
	Message struct {
		ThreadTS string `json:"thread_ts"`
	}
	Actions []struct {
		Value    string
		Selected struct{ Value string } `json:"selected_option"`
	}
	View view

	// A slash command.
	UserID    string `json:"user_id"`
	UserName  string `json:"user_name"`
	ChannelID string `json:"channel_id"`
	Text      string `json:"text"`

	// An event.
	EventID string `json:"event_id"`
	Event   struct {
		Type, User, Team, Channel, Text, TS string

		ThreadTS string `json:"thread_ts"`
		UserTeam string `json:"user_team"`
		BotID    string `json:"bot_id"`
	}
	Authorizations []struct {
		UserID string `json:"user_id"`
	}
}

type view struct {
	ID     string
	Memory string `json:"private_metadata"`
	Blocks []struct{ Element textField }
	State  struct {
		Values map[string]map[string]struct{ Value string }
	}
}

// A source is where an input came from, which decides how it is answered.
type source int

const (
	fromPost source = iota
	fromPrivate
	fromModal // a button inside it
	fromSubmit
	fromSlash
	fromMention
)

// An exchange is an input, and what is needed to answer it.
type exchange struct {
	bot.Input
	source source

	name        string // the user's
	team, home  string // the user's workspace, and the app's
	trigger     string
	responseURL string
	view        string
}

// exchange reads an envelope, and reports whether a person asked anything of nod in it.
func (e *envelope) exchange() (exchange, bool) {
	p := &e.Payload
	x := exchange{home: cmp.Or(p.Team.ID, p.TeamID), trigger: p.TriggerID, responseURL: p.ResponseURL, view: p.View.ID}
	switch e.Type {
	case socketmode.RequestTypeInteractive:
		x.User, x.name, x.team = p.User.ID, p.User.Name, p.User.TeamID
		x.readTap(p)
		return x, x.User != "" && x.Action != ""
	case socketmode.RequestTypeSlashCommands:
		x.source, x.name = fromSlash, p.UserName
		x.Input = bot.Input{User: p.UserID, Place: bot.Place{Room: p.ChannelID}, Text: typed(p.Text, "")}
	case socketmode.RequestTypeEventsAPI:
		ev := &p.Event
		if ev.Type != "app_mention" || ev.BotID != "" {
			return x, false
		}
		var self string
		if len(p.Authorizations) > 0 {
			self = p.Authorizations[0].UserID
		}
		x.source, x.team = fromMention, cmp.Or(ev.UserTeam, ev.Team)
		x.Input = bot.Input{ID: p.EventID, User: ev.User, Place: placeOf(ev.Channel, ev.ThreadTS, ev.TS), Text: typed(ev.Text, self)}
	}
	return x, x.User != ""
}

func (x *exchange) readTap(p *payload) {
	var remembered memory
	if p.View.ID != "" && json.Unmarshal([]byte(p.View.Memory), &remembered) != nil {
		return // not a modal of nod's
	}
	if p.Type == "view_submission" {
		x.source, x.Place, x.Action, x.Text = fromSubmit, remembered.Place, remembered.Action, p.View.text()
		return
	}
	if p.Type != "block_actions" || len(p.Actions) == 0 {
		return
	}
	x.Action = cmp.Or(p.Actions[0].Selected.Value, p.Actions[0].Value)
	at := &p.Container
	x.Place = placeOf(at.ChannelID, cmp.Or(at.ThreadTS, p.Message.ThreadTS), at.MessageTS)
	switch {
	case p.View.ID != "":
		x.source, x.Place = fromModal, remembered.Place
	case at.Ephemeral:
		x.source = fromPrivate
	default:
		x.Message = at.MessageTS
	}
}

// placeOf locates a message. Slack counts a thread's parent as in the thread; nod does not.
func placeOf(room, thread, message string) bot.Place {
	if thread == message {
		thread = ""
	}
	return bot.Place{Room: room, Thread: thread}
}

// text returns what was filled in. A client may trim it, which is no edit.
func (v *view) text() string {
	text := v.State.Values[fieldID][fieldID].Value
	if len(v.Blocks) > 0 {
		if initial := v.Blocks[0].Element.Initial; text == strings.TrimSpace(initial) {
			return initial
		}
	}
	return text
}

var markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>]*>`) })

// typed recovers the words that a person typed from Slack's markup, less any
// mention of self, or with no self a leading mention.
func typed(text, self string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(html.UnescapeString(markup().ReplaceAllStringFunc(text, func(m string) string {
		target, shown, _ := strings.Cut(m[1:len(m)-1], "|")
		if target == "@"+self || self == "" && strings.HasPrefix(m, "<@") && strings.HasPrefix(text, m) {
			return ""
		}
		return cmp.Or(shown, target)
	})))
}
