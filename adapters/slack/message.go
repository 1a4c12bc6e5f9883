package slack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/nod-approvals/nod/bot"
)

const (
	maxBlocks      = 50
	maxBlocksBytes = 12_000 // undocumented; refusals have been seen from about 13,000
	maxAlertBytes  = 4000   // chat.update counts bytes, whatever its page says
)

// A message is a bot.Message as Slack takes it.
type message struct {
	Text   string          `json:"text"`
	Blocks json.RawMessage `json:"blocks"`
}

// announce renders a new post, which alerts m.Notify.
func announce(m bot.Message, name namer) message {
	return message{
		Text:   escape(alertOf(m), false) + mentions(m.Notify),
		Blocks: encode(layOut(partsOf(m), m.Notify, name)),
	}
}

// quietly renders an edit or a private message, which alerts nobody.
func quietly(m bot.Message) message {
	return message{
		Text:   escape(alertOf(m), true),
		Blocks: encode(layOut(partsOf(m), nil, mentioned)),
	}
}

// Fits implements bot.Chat. It measures m at its largest, as a post or an edit.
func (c *Chat) Fits(m bot.Message) bool {
	blocks := layOut(partsOf(m), m.Notify, func(string) run { return named(longestName) })
	return len(blocks) <= maxBlocks &&
		len(escape(alertOf(m), true))+len(mentions(m.Notify)) <= maxAlertBytes &&
		len(encode(blocks)) <= maxBlocksBytes
}

// Slack wants both text and blocks, always: alertOf and partsOf supply them.

func alertOf(m bot.Message) string { return cmp.Or(m.Alert, "nod") }

func partsOf(m bot.Message) []bot.Part {
	if len(m.Parts) == 0 {
		return notice(m.Alert).Parts
	}
	return m.Parts
}

func notice(text string) bot.Message {
	return bot.Message{Alert: text, Parts: []bot.Part{{Blocks: []bot.Block{{Spans: []bot.Span{{Text: text}}}}}}}
}

func mentions(notify []bot.Mention) string {
	var b strings.Builder
	for _, m := range notify {
		if m.Group {
			b.WriteString(" <!subteam^" + m.ID + ">")
		} else {
			b.WriteString(" <@" + m.ID + ">")
		}
	}
	return b.String()
}

// escape makes text inert as a message's top-level text. Only a new post can
// turn markup and previews off. Elsewhere Slack has no escape for them, so
// their signs give way to look-alikes; readers see the blocks, which are exact.
func escape(text string, markupOn bool) string {
	var b strings.Builder
	for i, r := range text {
		switch {
		case r == '&':
			b.WriteString("&amp;")
		case r == '<':
			b.WriteString("&lt;")
		case r == '>':
			b.WriteString("&gt;")
		case r == ':' && strings.HasPrefix(text[i:], "://"):
			b.WriteString("[:]")
		case markupOn:
			b.WriteRune(lookAlike(r))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func lookAlike(r rune) rune {
	switch r {
	case '*':
		return '∗'
	case '_':
		return 'ˍ'
	case '~':
		return '∼'
	case '`':
		return 'ˋ'
	case '.': // a bare domain is a link too
		return '․'
	}
	return r
}

// encode is json.Marshal without its six-byte escapes for <, > and &, which
// would crowd a shell command or a diff out of its card.
func encode(v any) []byte {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err) // only this package's plain structs come here
	}
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
}
