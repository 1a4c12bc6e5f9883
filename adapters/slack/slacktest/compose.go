package slacktest

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// compose checks a message's arguments, and works out what a person would see.
func compose(a args) (*post, error) {
	p := &post{author: BotUser, text: a["text"], blocks: a["blocks"], metadata: a["metadata"]}
	switch {
	case p.text == "" && p.blocks == "":
		return nil, refuse("no_text", "the message is empty")
	case len(p.text) > 4000:
		return nil, refuse("msg_too_long", "%d bytes of text", len(p.text))
	case len(p.blocks) > 12_000:
		return nil, refuse("msg_blocks_too_long", "%d bytes of blocks", len(p.blocks))
	case len(p.metadata) > 4000:
		return nil, refuse("metadata_too_large", "%d bytes", len(p.metadata))
	}
	if p.metadata != "" {
		var m struct {
			Type    string                  `json:"event_type"`
			Payload *struct{ Parts string } `json:"event_payload"`
		}
		if json.Unmarshal([]byte(p.metadata), &m) != nil || m.Type == "" || m.Payload == nil {
			return nil, refuse("invalid_metadata_format", "%s", p.metadata)
		}
		if m.Payload.Parts != "" {
			p.Parts = strings.Split(m.Payload.Parts, ",")
		}
	}
	// Only a new post can have its markup turned off, and then previews are a separate matter.
	inert := a["parse"] == "none" && a.isOff("mrkdwn") && a.isOff("unfurl_links") && a.isOff("unfurl_media")
	p.Alert = p.markup(p.text, !inert, a.is("link_names") || a["parse"] == "full")
	p.Text = p.Alert
	if p.blocks != "" {
		var blocks []any
		if err := json.Unmarshal([]byte(p.blocks), &blocks); err != nil {
			return nil, refuse("invalid_blocks_format", "%v", err)
		}
		if why := p.read(blocks, 50); why != "" {
			return nil, refuse("invalid_blocks", "%s", why)
		}
	}
	return p, nil
}

func composeView(view string) (*post, error) {
	if n := utf8.RuneCountInString(view); n > 100_000 {
		return nil, refuse("view_too_large", "%d characters", n)
	}
	var v map[string]any
	if err := json.Unmarshal([]byte(view), &v); err != nil {
		return nil, refuse("invalid_arguments", "%v", err)
	}
	p := &post{view: view}
	r := reader{post: p}
	r.node(v, "modal")
	title := r.label(v["title"], 24)
	r.optional(v, "private_metadata", 3000)
	r.optional(v, "callback_id", 255)
	if v["close"] != nil {
		r.label(v["close"], 24)
	}
	if v["submit"] != nil {
		p.Submit = r.label(v["submit"], 24)
	}
	blocks, _ := v["blocks"].([]any)
	if why := cmp.Or(r.why, p.read(blocks, 100)); why != "" {
		return nil, refuse("invalid_arguments", "%s", why)
	}
	p.Text = title + "\n" + p.Text
	return p, nil
}

func (s *Server) validateBlocks(a args) (object, error) {
	var err error
	switch delete(a, "token"); {
	case len(a) != 1:
		err = refuse("invalid_arguments", "want exactly one of blocks, message and view")
	case a["view"] != "":
		_, err = composeView(a["view"])
	case a["message"] != "":
		var m struct{ Blocks json.RawMessage }
		_ = json.Unmarshal([]byte(a["message"]), &m) // or it has no blocks, which is refused
		_, err = compose(args{"blocks": string(m.Blocks)})
	default:
		_, err = compose(a)
	}
	return nil, err
}

var (
	bracketed = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>]+>`) })
	address   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[a-z]+://[^\s<>]+`) })
	domain    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[\w-]+(\.[a-z]{2,})+\b`) })
	broadcast = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`@(here|channel|everyone)\b`) })
	unescaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&") })
)

// markup returns Slack's markup as it is shown, and notes its pings and links.
// With domains, a bare one is a link; with names, a bare @here pings.
func (p *post) markup(text string, domains, names bool) string {
	if strings.Contains(text, "://") {
		p.Links = append(p.Links, address().FindAllString(bracketed().ReplaceAllString(text, " "), -1)...)
	} else if domains && strings.Contains(text, ".") {
		p.Links = append(p.Links, domain().FindAllString(text, -1)...)
	}
	if names && broadcast().MatchString(text) {
		p.ping("everyone")
	}
	return unescaper().Replace(bracketed().ReplaceAllStringFunc(text, func(m string) string {
		target, shown, _ := strings.Cut(m[1:len(m)-1], "|")
		switch {
		case strings.HasPrefix(target, "@"):
			return p.ping(target[1:])
		case strings.HasPrefix(target, "!subteam^"):
			return p.ping(strings.TrimPrefix(target, "!subteam^"))
		case target == "!here" || target == "!channel" || target == "!everyone":
			return p.ping("everyone")
		case !strings.HasPrefix(target, "!") && !strings.HasPrefix(target, "#"):
			p.Links = append(p.Links, target)
		}
		return cmp.Or(shown, target)
	}))
}

// ping notes a mention, and returns it as shown.
func (p *post) ping(id string) string {
	if !slices.Contains(p.Pings, id) {
		p.Pings = append(p.Pings, id)
	}
	return "@" + id
}
