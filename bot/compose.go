package bot

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// This file is the shorthand in which messages are put together.

func plain(format string, args ...any) Span { return Span{Text: fmt.Sprintf(format, args...)} }
func strong(text string) Span               { return Span{Style: Strong, Text: text} }
func link(text, url string) Span            { return Span{Style: Link, Text: text, URL: url} }
func line(spans ...Span) Block              { return Block{Spans: spans} }

// quoted sets somebody else's words apart, cut to a length that suits a list.
func quoted(text string) Span { return quotedUpTo(text, 80) }

func quotedUpTo(text string, limit int) Span {
	if text = approvals.Line(text, limit); text == "" {
		text = "␣"
	}
	return Span{Style: Quoted, Text: text}
}

// and adds a piece to a line, after a separator.
func (b Block) and(spans ...Span) Block {
	if len(spans) == 0 {
		return b
	}
	return line(slices.Concat(b.Spans, []Span{plain(" · ")}, spans)...)
}

// then continues a line.
func (b Block) then(spans ...Span) Block { return line(slices.Concat(b.Spans, spans)...) }

func (p *Part) add(blocks ...Block) { p.Blocks = append(p.Blocks, blocks...) }

func title(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

// say returns a private message of one line.
func say(spans ...Span) Reply { return tell(Part{Blocks: []Block{line(spans...)}}) }

// tell returns a private message, which its first line announces.
func tell(parts ...Part) Reply {
	var alert strings.Builder
	for _, span := range parts[0].Blocks[0].Spans {
		if span.Style != Person {
			alert.WriteString(span.Text)
		}
	}
	return Reply{Message: &Message{Alert: approvals.Line(alert.String(), 200), Parts: parts}}
}
