package slacktest

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/nod-approvals/nod/bot/chattest"
)

// A node is a Block Kit object. It is a map because an unknown key is an error.
type node = map[string]any

// keysOf lists the keys of each type of node. Required ones end in "!".
func keysOf(kind string) string {
	switch kind {
	case "modal":
		return "type title! blocks! close submit private_metadata callback_id"
	case "divider":
		return "type block_id"
	case "rich_text", "actions", "context":
		return "type block_id elements!"
	case "section", "header":
		return "type block_id text!"
	case "input":
		return "type block_id label! element! optional"
	case "plain_text_input":
		return "type action_id multiline initial_value"
	case "rich_text_section", "rich_text_quote", "rich_text_preformatted":
		return "type elements!"
	case "button":
		return "type text! action_id value style"
	case "overflow":
		return "type options! action_id"
	case "plain_text":
		return "type text! emoji"
	case "mrkdwn":
		return "type text! verbatim"
	case "text":
		return "type text! style"
	case "link":
		return "type url! text style"
	case "user":
		return "type user_id! style"
	case "usergroup":
		return "type usergroup_id! style"
	case "broadcast":
		return "type range!"
	case "date":
		return "type timestamp! format! fallback style"
	}
	return "text! value!" // an option, which has no type
}

// A reader checks blocks against Block Kit's rules while it renders them.
type reader struct {
	*post
	out   []byte
	part  int    // dividers part a message
	boxed bool   // the last block ended in a box of code
	why   string // the first rule broken
}

// read renders blocks into p, and returns what is wrong with them, if anything.
func (p *post) read(blocks []any, limit int) string {
	r := reader{post: p}
	for i, b := range r.list(blocks, limit) {
		r.block(i, r.node(b, "rich_text", "actions", "divider", "section", "header", "context", "input"))
	}
	p.Text = string(r.out)
	return r.why
}

func (r *reader) need(ok bool, format string, a ...any) {
	if !ok && r.why == "" {
		r.why = fmt.Sprintf(format, a...)
	}
}

func (r *reader) node(v any, kinds ...string) node {
	n, _ := v.(node)
	kind, _ := n["type"].(string)
	if !slices.Contains(kinds, kind) {
		r.need(false, "got type %q, want one of %s", kind, strings.Join(kinds, ", "))
	} else if why := checkKeys(n, keysOf(kind)); why != "" {
		r.need(false, "%s: %s", kind, why)
	}
	return n
}

func (r *reader) list(v any, limit int) []any {
	items, _ := v.([]any)
	r.need(len(items) > 0 && len(items) <= limit, "a list of %d, want 1 to %d", len(items), limit)
	return items
}

func (r *reader) text(v any, limit int) string {
	s, _ := v.(string)
	if s == "" || len(s) > limit && units(s) > limit {
		r.need(false, "a text of %d characters, want 1 to %d: %.30q", units(s), limit, s)
	}
	return s
}

// units counts characters the costlier way that Slack might.
func units(s string) int { return len(utf16.Encode([]rune(s))) }

func (r *reader) optional(n node, key string, limit int) string {
	if v, ok := n[key]; ok {
		return r.text(v, limit)
	}
	return ""
}

func (r *reader) label(v any, limit int) string {
	return r.text(r.node(v, "plain_text")["text"], limit)
}

func (r *reader) newLine() {
	if n := len(r.out); n > 0 && r.out[n-1] != '\n' {
		r.out = append(r.out, '\n')
	}
}

func (r *reader) line(s string) {
	r.newLine()
	r.out = append(r.out, s...)
}

func (r *reader) block(i int, b node) {
	id := r.optional(b, "block_id", 255)
	if id != "" {
		r.need(!slices.Contains(r.blockIDs, id), "block_id %q is used twice", id)
		r.blockIDs = append(r.blockIDs, id)
	} else {
		id = fmt.Sprint("auto", i)
	}
	boxed := r.boxed
	r.boxed = false
	switch b["type"] {
	case "divider":
		r.part++
	case "header":
		r.line(r.label(b["text"], 150))
	case "section":
		r.textObject(b["text"])
	case "context":
		for _, e := range r.list(b["elements"], 10) {
			r.textObject(e)
		}
	case "rich_text":
		r.rich = true
		for j, e := range r.list(b["elements"], 1000) {
			r.paragraph(e, boxed && j == 0)
		}
	case "actions":
		r.actions(id, b)
	case "input":
		r.need(r.Submit != "", "an input needs a modal with a submit button")
		r.line(r.label(b["label"], 2000))
		e := r.node(b["element"], "plain_text_input")
		r.field = [2]string{id, cmp.Or(r.optional(e, "action_id", 255), "auto")}
		r.Value, r.must = r.optional(e, "initial_value", 3000), b["optional"] != true
	}
}

func (r *reader) textObject(v any) {
	n := r.node(v, "plain_text", "mrkdwn")
	text := r.text(n["text"], 3000)
	if n["type"] == "mrkdwn" {
		text = r.markup(text, n["verbatim"] != true, n["verbatim"] != true)
	}
	r.line(text)
}

// paragraph reads a box of code that directly follows another block's as one text.
func (r *reader) paragraph(v any, afterBox bool) {
	p := r.node(v, "rich_text_section", "rich_text_quote", "rich_text_preformatted")
	if r.boxed = p["type"] == "rich_text_preformatted"; !r.boxed || !afterBox {
		r.newLine()
	}
	for _, e := range r.list(p["elements"], 1000) {
		n := r.node(e, "text", "link", "user", "usergroup", "broadcast", "date")
		r.need(!r.boxed || n["type"] == "text" || n["type"] == "link", "%v in preformatted text", n["type"])
		if style, ok := n["style"]; ok {
			flags, ok := style.(node)
			r.need(ok && checkKeys(flags, "bold italic strike code") == "", "bad style %v", style)
		}
		r.out = append(r.out, r.run(n)...)
	}
}

func (r *reader) run(n node) string {
	switch n["type"] {
	case "link":
		target := r.text(n["url"], 3000)
		u, err := url.Parse(target)
		r.need(err == nil && u.IsAbs(), "bad URL %q", target)
		r.Links = append(r.Links, target)
		return cmp.Or(r.optional(n, "text", 3000), target)
	case "user":
		return r.mention(n["user_id"], "UW")
	case "usergroup":
		return r.mention(n["usergroup_id"], "S")
	case "broadcast":
		return r.ping("everyone")
	case "date":
		r.text(n["format"], 3000)
		seconds, ok := n["timestamp"].(float64)
		r.need(ok, "bad timestamp %v", n["timestamp"])
		return time.Unix(int64(seconds), 0).UTC().Format("2 Jan 2006 15:04")
	}
	return r.text(n["text"], 3000)
}

func (r *reader) mention(v any, letters string) string {
	id, _ := v.(string)
	r.need(isID(id, letters), "bad ID %q in a mention", id)
	return r.ping(id)
}

func (r *reader) actions(blockID string, b node) {
	var part string
	if r.part < len(r.Parts) {
		part = r.Parts[r.part]
	}
	var used []string
	for i, v := range r.list(b["elements"], 25) {
		e := r.node(v, "button", "overflow")
		id := r.optional(e, "action_id", 255)
		if id == "" {
			id = fmt.Sprint("auto", i)
		}
		r.need(!slices.Contains(used, id), "action_id %q is used twice in a block", id)
		used = append(used, id)

		add := func(kind, label, value string) {
			r.Buttons = append(r.Buttons, chattest.Button{Label: label, Part: part, ID: kind + sep + blockID + sep + id + sep + value})
		}
		if e["type"] == "button" {
			r.need(e["style"] == nil || e["style"] == "primary" || e["style"] == "danger", "bad style %v", e["style"])
			add("button", r.label(e["text"], 75), r.optional(e, "value", 2000))
			continue
		}
		var values []string
		for _, v := range r.list(e["options"], 5) {
			o := r.node(v, "")
			value := r.text(o["value"], 150)
			r.need(!slices.Contains(values, value), "option %q is used twice", value)
			values = append(values, value)
			add("overflow", r.label(o["text"], 75), value)
		}
	}
}

// sep joins what a chattest.Button's ID holds.
const sep = "\x00"
