package discordtest

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

const (
	flagSuppressEmbeds = 4
	flagPrivate        = 64
)

// A body is a message as a bot sends it. In an edit, what is nil is kept.
type body struct {
	Content     *string          `json:"content"`
	Embeds      []embed          `json:"embeds"`
	Components  []component      `json:"components"`
	Attachments []attachment     `json:"attachments"`
	Mentions    *allowedMentions `json:"allowed_mentions"`
	Flags       int              `json:"flags"`
	Nonce       string           `json:"nonce"`
	Enforce     bool             `json:"enforce_nonce"`
}

type embed struct {
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	Colour      int    `json:"color,omitempty"`
	Footer      struct {
		Text string `json:"text"`
	} `json:"footer,omitzero"`
	Author named `json:"author,omitzero"`
	Fields []struct {
		Name  string `json:"name"`
		Value string `json:"value"`
	} `json:"fields,omitempty"`
}

type named struct {
	Name string `json:"name"`
}

type component struct {
	Type       int         `json:"type"`
	Components []component `json:"components,omitempty"`
	CustomID   string      `json:"custom_id,omitempty"`
	Style      int         `json:"style,omitempty"`
	Label      string      `json:"label,omitempty"`
	Emoji      named       `json:"emoji,omitzero"`
	Value      string      `json:"value,omitempty"`
	Required   *bool       `json:"required,omitempty"`
}

const (
	typeRow       = 1
	typeButton    = 2
	typeTextInput = 4
)

type attachment struct {
	ID string `json:"id"`
}

type allowedMentions struct {
	Parse []string `json:"parse"`
	Users []string `json:"users"`
	Roles []string `json:"roles"`
}

// A checker gathers what is wrong with a request.
type checker struct{ errs []error }

func (c *checker) that(right bool, otherwise string) {
	if !right {
		c.errs = append(c.errs, errors.New(otherwise))
	}
}

func (c *checker) count(what string, n, least, most int) {
	if n < least || n > most {
		c.errs = append(c.errs, fmt.Errorf("%s: %d is not within %d to %d", what, n, least, most))
	}
}

// length counts UTF-16 units, the strictest reading of "characters".
func (c *checker) length(what, text string, least, most int) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	c.count(what, n, least, most)
	return n
}

func (c *checker) err() error { return errors.Join(c.errs...) }

func (m *message) check(b body) error {
	var c checker
	c.that(strings.TrimSpace(m.content) != "" || len(m.embeds)+len(m.rows)+len(m.files) > 0, "the message is empty")
	c.length("content", m.content, 0, 2000)
	c.length("nonce", b.Nonce, 0, 25)
	c.embeds(m.embeds)
	c.buttons(m.rows)
	if a := b.Mentions; a != nil {
		c.count("allowed users", len(a.Users), 0, 100)
		c.count("allowed roles", len(a.Roles), 0, 100)
		c.that(len(a.Users) == 0 || !slices.Contains(a.Parse, "users"), "users are both parsed and listed")
		c.that(len(a.Roles) == 0 || !slices.Contains(a.Parse, "roles"), "roles are both parsed and listed")
	}
	// Discord would take these, and do harm.
	c.that(b.Mentions != nil, "allowed_mentions is missing, so any mention would ping")
	c.that(b.Flags&flagSuppressEmbeds == 0 || len(m.embeds) == 0, "the message hides its own embeds")
	return c.err()
}

func (c *checker) embeds(embeds []embed) {
	c.count("embeds", len(embeds), 0, 10)
	total := 0
	for _, e := range embeds {
		n := c.length("title", e.Title, 0, 256) + c.length("description", e.Description, 0, 4096) +
			c.length("footer", e.Footer.Text, 0, 2048) + c.length("author", e.Author.Name, 0, 256)
		c.count("fields", len(e.Fields), 0, 25)
		for _, f := range e.Fields {
			n += c.length("field name", f.Name, 1, 256) + c.length("field value", f.Value, 1, 1024)
		}
		c.that(n > 0, "an embed is empty")
		total += n
	}
	c.count("characters in embeds", total, 0, 6000)
}

func (c *checker) buttons(rows []component) {
	c.count("rows", len(rows), 0, 5)
	var ids []string
	for _, row := range rows {
		c.that(row.Type == typeRow, "a component is outside a row")
		c.count("buttons in a row", len(row.Components), 1, 5)
		for _, b := range row.Components {
			c.that(b.Type == typeButton, "the stand-in knows no component but buttons")
			c.count("button style", b.Style, 1, 4)
			c.length("label", b.Label, 1, 80)
			c.length("custom_id", b.CustomID, 1, 100)
			c.that(!slices.Contains(ids, b.CustomID), "a custom_id is repeated")
			ids = append(ids, b.CustomID)
		}
	}
}

type modal struct {
	CustomID   string      `json:"custom_id"`
	Title      string      `json:"title"`
	Components []component `json:"components"`
}

func (m modal) check() error {
	var c checker
	c.length("custom_id", m.CustomID, 1, 100)
	c.length("title", m.Title, 1, 45)
	c.count("rows", len(m.Components), 1, 5)
	for _, row := range m.Components {
		c.count("inputs in a row", len(row.Components), 1, 1)
		for _, input := range row.Components {
			c.that(row.Type == typeRow && input.Type == typeTextInput, "the stand-in knows no input but text in a row")
			c.count("input style", input.Style, 1, 2)
			c.length("custom_id", input.CustomID, 1, 100)
			c.length("label", input.Label, 1, 45)
			c.length("value", input.Value, 0, 4000)
		}
	}
	return c.err()
}
