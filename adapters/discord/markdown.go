package discord

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/nod-approvals/nod/bot"
)

// gap is a zero-width space. It breaks up what a backslash cannot: backticks
// in code, and the mentions and URLs that Discord's servers look for.
const gap = "\u200b"

// markdown writes text in Discord's markup.
type markdown struct{ strings.Builder }

func markup(blocks []bot.Block) string {
	var md markdown
	for i, b := range blocks {
		if i > 0 {
			md.WriteByte('\n')
		}
		if b.Code != "" {
			md.code(b.Code)
			continue
		}
		for _, s := range b.Spans {
			md.span(s)
		}
	}
	return strings.TrimSpace(md.String())
}

// code starts the text on a line of its own, so that none is read as the name
// of a language.
func (md *markdown) code(text string) {
	md.enclose("```\n", defuse(text), "\n```")
}

func defuse(code string) string { return strings.ReplaceAll(code, "`", "`"+gap) }

func (md *markdown) span(s bot.Span) {
	switch {
	case s.Style == bot.Moment && !s.Time.IsZero():
		md.enclose("<t:", strconv.FormatInt(s.Time.Unix(), 10), ":f>")
	case s.Style == bot.Relative && !s.Time.IsZero():
		md.enclose("<t:", strconv.FormatInt(s.Time.Unix(), 10), ":R>")
	case s.Style == bot.Person && isID(s.Text):
		md.enclose("<@", s.Text, ">") // in an embed, this alerts nobody
	case s.Style == bot.Link && s.URL != "":
		md.link(s.Text, s.URL)
	case s.Text == "":
	case s.Style == bot.Quoted:
		md.quoted(s.Text)
	case s.Style == bot.Strong:
		md.apartFrom("*")
		md.WriteString("**")
		md.plain(s.Text)
		md.WriteString("**")
	default:
		md.plain(s.Text)
	}
}

func (md *markdown) link(text, url string) {
	url = strings.NewReplacer("(", "%28", ")", "%29", " ", "%20", ">", "%3E").Replace(url)
	if text == "" || strings.Contains(text, "://") { // Discord will not hide one URL behind another
		md.enclose("<", url, ">")
		return
	}
	md.WriteByte('[')
	md.plain(text)
	md.enclose("](", url, ")")
}

func (md *markdown) quoted(text string) {
	text = strings.ReplaceAll(text, "\n", "↵")
	md.apartFrom("`")
	if strings.Contains(text, "`") {
		md.enclose("``"+gap, defuse(text), "``")
	} else {
		md.enclose("`", text, "`")
	}
}

// plain writes text so that it shows as it is.
func (md *markdown) plain(text string) {
	lead := true // nothing so far keeps the line from being a heading, quote or list
	for i := range len(text) {
		c, rest := text[i], text[i+1:]
		switch c {
		case '\\', '*', '_', '~', '|', '`', '[', ']', '<':
			md.WriteByte('\\')
		case '#', '>', '-', '+', '.':
			if lead {
				md.WriteByte('\\')
			}
		case ':':
			if rest != "" && rest[0] != ' ' { // an emoji's name
				md.WriteByte('\\')
			}
		}
		md.WriteByte(c)
		if c == '@' || c == '/' && endsHost(text[:i]) || c == ':' && (rest == "" || rest[0] == '/') {
			md.WriteString(gap)
		}
		lead = c == '\n' || lead && (c == ' ' || c == '\t' || '0' <= c && c <= '9')
	}
}

// endsHost reports whether text ends in one of Discord's own hosts, whose
// invitations and gifts are links even without a scheme.
func endsHost(text string) bool {
	word := text[strings.LastIndexAny(text, " /")+1:]
	return strings.Contains(word, ".") && strings.Contains(strings.ToLower(word), "discord")
}

// apartFrom keeps the next marker from joining one that was just written.
func (md *markdown) apartFrom(marker string) {
	if strings.HasSuffix(md.String(), marker) {
		md.WriteString(gap)
	}
}

func (md *markdown) enclose(before, text, after string) {
	md.Grow(len(before) + len(text) + len(after))
	md.WriteString(before)
	md.WriteString(text)
	md.WriteString(after)
}

// chars measures text in UTF-16 units, the largest of the counts that Discord
// might mean by "characters".
func chars(text string) int {
	n := 0
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// clip shortens a name to at most limit characters.
func clip(name string, limit int) string {
	if chars(name) <= limit {
		return name
	}
	n := 0
	for i, r := range name {
		if n += utf16.RuneLen(r); n >= limit {
			return name[:i] + "…"
		}
	}
	return name
}
