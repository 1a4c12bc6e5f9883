package discordtest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nod-approvals/nod/bot/chattest"
)

// look works out what a reader sees of the message.
func (m *message) look() {
	var r reader
	r.read(m.content)
	alert := r.text.Len()
	m.view.Parts, m.view.Buttons = nil, nil
	for _, e := range m.embeds {
		r.line(e.Author.Name)
		r.read(e.Title)
		r.read(e.Description)
		for _, f := range e.Fields {
			r.read(f.Name)
			r.read(f.Value)
		}
		r.line(e.Footer.Text)
		if e.Footer.Text != "" {
			m.view.Parts = append(m.view.Parts, e.Footer.Text)
		}
	}
	for _, f := range m.files {
		r.line(f.text)
	}
	m.view.Text, m.view.Links = r.text.String(), r.links
	m.view.Alert = m.view.Text[:alert]

	submit := m.submit()
	m.view.Submit = submit.Label
	for _, row := range m.rows {
		for _, b := range row.Components {
			if b.CustomID != submit.ID {
				m.view.Buttons = append(m.view.Buttons, chattest.Button{Label: b.Label, Part: m.partOf(b), ID: b.CustomID})
			}
		}
	}
}

// partOf pairs a button with an embed as a reader could: it is the only one, or
// the one whose title is the button's emoji.
func (m *message) partOf(b component) string {
	for _, e := range m.embeds {
		if len(m.embeds) == 1 || e.Title != "" && e.Title == b.Emoji.Name {
			return e.Footer.Text
		}
	}
	return ""
}

// submit returns a sheet's final button. Discord has no such thing, so here
// alone the stand-in relies on how nod names it.
func (m *message) submit() chattest.Button {
	for _, row := range m.rows {
		if b := row.Components[0]; strings.HasPrefix(b.CustomID, "submit:") {
			return chattest.Button{Label: b.Label, ID: b.CustomID}
		}
	}
	return chattest.Button{}
}

var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`<@([!&]?)(\d+)>|@everyone|@here`)
})

// pings returns whom content alerts. Neither code nor a backslash prevents it.
func pings(content string, allowed *allowedMentions) []string {
	var alerted []string
	for _, match := range mentionPattern().FindAllStringSubmatch(content, -1) {
		who, kind, listed := match[2], "users", allowed.Users
		if who == "" {
			who, kind, listed = "everyone", "everyone", nil
		} else if match[1] == "&" {
			kind, listed = "roles", allowed.Roles
		}
		if (slices.Contains(allowed.Parse, kind) || slices.Contains(listed, who)) && !slices.Contains(alerted, who) {
			alerted = append(alerted, who)
		}
	}
	return alerted
}
