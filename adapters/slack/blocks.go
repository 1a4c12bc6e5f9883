package slack

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nod-approvals/nod/bot"
)

// The types here are the part of Block Kit that nod uses. Unlike slack-go's,
// they leave out every default, so that more cards fit in one message. They
// also leave out block IDs: Slack then makes fresh ones, as each edit must have.

type block struct {
	Type     string    `json:"type"`
	Elements []element `json:"elements,omitempty"`
}

// An element is a paragraph of rich text, a button or a menu.
type element struct {
	Type     string   `json:"type"`
	Elements []run    `json:"elements,omitempty"`
	Text     *label   `json:"text,omitempty"`
	ActionID string   `json:"action_id,omitempty"`
	Value    string   `json:"value,omitempty"`
	Style    string   `json:"style,omitempty"`
	Options  []option `json:"options,omitempty"`
}

// A run is a piece of a paragraph. Slack reads no markup in its text.
type run struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	Style     style  `json:"style,omitzero"`
	URL       string `json:"url,omitempty"`
	User      string `json:"user_id,omitempty"`
	Group     string `json:"usergroup_id,omitempty"`
	Timestamp int64  `json:"timestamp,omitempty"`
	Format    string `json:"format,omitempty"`
}

type style struct {
	Bold bool `json:"bold,omitempty"`
	Code bool `json:"code,omitempty"`
}

type label struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type option struct {
	Text  *label `json:"text"`
	Value string `json:"value"`
}

const maxTextBytes = 3000 // Block Kit's limit for a text object, there in characters

func plain(text string) *label { return &label{Type: "plain_text", Text: text} }

// A namer says how a Person span is shown.
type namer func(user string) run

// mentioned shows a user as Slack does. In a new post that would alert them.
func mentioned(user string) run { return run{Type: "user", User: user} }

// layOut turns parts into blocks, with a rule between one part and the next.
func layOut(parts []bot.Part, notify []bot.Mention, name namer) []block {
	blocks := make([]block, 0, 3*len(parts))
	for i, p := range parts {
		var first paragraph
		if i == 0 {
			first.mention(notify)
		} else {
			blocks = append(blocks, block{Type: "divider"})
		}
		blocks = append(blocks, richText(first, p.Blocks, name))
		if len(p.Buttons)+len(p.Menu) > 0 {
			blocks = append(blocks, actions(p.Buttons, p.Menu))
		}
	}
	return blocks
}

// richText continues a paragraph with lines and boxes of code.
func richText(p paragraph, lines []bot.Block, name namer) block {
	b := block{Type: "rich_text"}
	flush := func() {
		if len(p) > 0 {
			b.Elements = append(b.Elements, element{Type: "rich_text_section", Elements: p})
			p = nil
		}
	}
	for _, line := range lines {
		if line.Code != "" {
			flush()
			b.Elements = append(b.Elements, preformatted(line.Code))
			continue
		}
		if len(p) > 0 {
			p.write("\n", style{})
		}
		for _, s := range line.Spans {
			p.span(s, name)
		}
	}
	if len(p)+len(b.Elements) == 0 {
		// Slack refuses empty rich text, and an edit that leaves a message without any.
		p.write("\u00a0", style{})
	}
	flush()
	return b
}

func preformatted(code string) element {
	var p paragraph
	p.write(code, style{})
	return element{Type: "rich_text_preformatted", Elements: p}
}

type paragraph []run

// write adds text, to the last run where it can, because each run costs bytes.
func (p *paragraph) write(text string, s style) {
	if n := len(*p); n > 0 && !s.Code {
		if last := &(*p)[n-1]; last.Type == "text" && last.Style == s && len(last.Text)+len(text) <= maxTextBytes {
			last.Text += text
			return
		}
	}
	for text != "" {
		var piece string
		piece, text = cutPiece(text)
		*p = append(*p, run{Type: "text", Text: piece, Style: s})
	}
}

func (p *paragraph) mention(notify []bot.Mention) {
	for i, m := range notify {
		if i > 0 {
			p.write(" ", style{})
		}
		if m.Group {
			*p = append(*p, run{Type: "usergroup", Group: m.ID})
		} else {
			*p = append(*p, mentioned(m.ID))
		}
	}
}

func (p *paragraph) span(s bot.Span, name namer) {
	switch {
	case s.Style == bot.Person && s.Text != "":
		*p = append(*p, name(s.Text))
	case s.Style == bot.Link && s.URL != "":
		*p = append(*p, run{Type: "link", URL: s.URL, Text: cmp.Or(s.Text, s.URL)})
	case (s.Style == bot.Moment || s.Style == bot.Relative) && s.Time.Unix() > 0:
		// Slack does not promise to keep "{ago}" current, and a stale deadline misleads.
		*p = append(*p, run{Type: "date", Timestamp: s.Time.Unix(), Format: "{date_short_pretty} {time}"})
	default:
		p.write(s.Text, style{Bold: s.Style == bot.Strong, Code: s.Style == bot.Quoted})
	}
}

// cutPiece cuts off as much as one text object holds, at a line's end if one is near.
func cutPiece(text string) (piece, rest string) {
	if len(text) <= maxTextBytes {
		return text, ""
	}
	n := strings.LastIndexByte(text[:maxTextBytes], '\n') + 1
	if n < maxTextBytes/2 {
		for n = maxTextBytes; n > maxTextBytes-utf8.UTFMax && !utf8.RuneStart(text[n]); {
			n--
		}
	}
	return text[:n], text[n:]
}

func actions(buttons, menu []bot.Button) block {
	b := block{Type: "actions", Elements: make([]element, 0, len(buttons)+1)}
	for i, button := range buttons {
		e := element{Type: "button", Text: plain(button.Label), ActionID: strconv.Itoa(i), Value: button.Action}
		switch button.Tone {
		case bot.Good:
			e.Style = "primary"
		case bot.Bad:
			e.Style = "danger"
		}
		b.Elements = append(b.Elements, e)
	}
	if len(menu) > 0 {
		e := element{Type: "overflow", ActionID: "m"}
		for _, choice := range menu {
			e.Options = append(e.Options, option{Text: plain(choice.Label), Value: choice.Action})
		}
		b.Elements = append(b.Elements, e)
	}
	return b
}
