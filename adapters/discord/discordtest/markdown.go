package discordtest

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A reader turns Discord's markup into what a person sees. Where it is unsure
// whether something would format, it assumes so and swallows the markers, so
// that text which was not escaped comes out changed.
type reader struct {
	text  strings.Builder
	links []string
}

var patterns = sync.OnceValue(func() (p struct{ lineStart, masked, angled, url, emoji *regexp.Regexp }) {
	p.lineStart = regexp.MustCompile(`^ *(#{1,3}|-#|>|>>>|-|\d+\.) `)
	p.masked = regexp.MustCompile(`^\[((?:\\.|[^\]\\])*)\]\(<?([^\s)>]+)>?\)`)
	p.angled = regexp.MustCompile(`^<(?:(?:@[!&]?|#)(\d+)|t:(-?\d+)(?::\w)?|(\w+://[^\s>]+)|a?:\w+:\d+|/[\w -]+:\d+)>`)
	p.url = regexp.MustCompile(`^(?i:https?://|discord\.gg/|discord\.com/invite/)[^\s\x{200b}<]+`)
	p.emoji = regexp.MustCompile(`^:[\w+-]+:`)
	return p
})

// line adds text that holds no markup.
func (r *reader) line(text string) {
	if text != "" && r.text.Len() > 0 {
		r.text.WriteByte('\n')
	}
	r.text.WriteString(text)
}

func (r *reader) read(markup string) {
	var seen strings.Builder
	r.scan(&seen, markup)
	r.line(strings.ReplaceAll(seen.String(), "\u200b", ""))
}

func (r *reader) scan(seen *strings.Builder, markup string) {
	for at := 0; at < len(markup); {
		rest := markup[at:]
		if at == 0 || markup[at-1] == '\n' {
			if n := len(patterns().lineStart.FindString(rest)); n > 0 {
				at += n
				continue
			}
		}
		n := r.element(seen, rest)
		if n == 0 {
			seen.WriteByte(rest[0])
			n = 1
		}
		at += n
	}
}

// element reads the markup that s starts with, if any, and returns its length.
func (r *reader) element(seen *strings.Builder, s string) int {
	switch s[0] {
	case '\\':
		if len(s) > 1 && strings.IndexByte("!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~", s[1]) >= 0 {
			seen.WriteByte(s[1])
			return 2
		}
	case '*', '_', '~', '|':
		return 1
	case '`':
		return code(seen, s)
	case ':':
		return len(patterns().emoji.FindString(s))
	case '[':
		if m := patterns().masked.FindStringSubmatch(s); m != nil {
			r.scan(seen, m[1])
			r.links = append(r.links, m[2])
			return len(m[0])
		}
	case '<':
		return r.angled(seen, s)
	case 'h', 'H', 'd', 'D':
		if len(s) > 4 && (strings.EqualFold(s[:4], "http") || strings.EqualFold(s[:4], "disc")) {
			if url := patterns().url.FindString(s); url != "" {
				seen.WriteString(url)
				r.links = append(r.links, url)
				return len(url)
			}
		}
	}
	return 0
}

// angled reads a mention, a time, a URL without a preview, or a custom emoji.
func (r *reader) angled(seen *strings.Builder, s string) int {
	m := patterns().angled.FindStringSubmatch(s)
	switch {
	case m == nil:
		return 0
	case m[1] != "":
		seen.WriteString("@" + m[1])
	case m[2] != "":
		seconds, _ := strconv.ParseInt(m[2], 10, 64)
		seen.WriteString(time.Unix(seconds, 0).UTC().Format(time.RFC3339))
	case m[3] != "":
		seen.WriteString(m[3])
		r.links = append(r.links, m[3])
	}
	return len(m[0])
}

// code reads a box, or inline code. Nothing escapes inside either.
func code(seen *strings.Builder, s string) int {
	fence := s[:min(3, len(s)-len(strings.TrimLeft(s, "`")))]
	text, _, closed := strings.Cut(s[len(fence):], fence)
	if !closed {
		return len(fence)
	}
	n := len(text) + 2*len(fence)
	if language, rest, ok := strings.Cut(text, "\n"); ok && len(fence) == 3 && !strings.Contains(language, " ") {
		text = strings.TrimSuffix(rest, "\n")
	}
	seen.WriteString(text)
	return n
}
