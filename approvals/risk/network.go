package risk

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"
)

func judgeNetwork(p *place, target string) (v verdict) {
	if file, ok := strings.CutPrefix(target, "file://"); ok {
		if unescaped, err := url.PathUnescape(file); err == nil {
			file = unescaped
		}
		v = p.judge(p.resolve(p.root, file), false, reading)
	}
	if a, ok := parseAddress(target); ok && a.plain {
		v.raise(Impact, "connects to "+mention(a.host))
	}
	v.raise(Impact, "uses the network")
	return v
}

// An address is a URL in the form in which it is compared, or a pattern for one.
type address struct {
	scheme, host, port, path string
	plain                    bool // every client would read it the same way
}

func parseAddress(s string) (a address, ok bool) {
	tidy := strings.ReplaceAll(s, `\`, "/") // as browsers do
	if !strings.Contains(tidy, "://") {
		tidy = "//" + tidy
	}
	u, err := url.Parse(tidy)
	if err != nil { // a broken path or query must not hide the host
		scheme, rest, _ := strings.Cut(tidy, "//")
		if i := strings.IndexAny(rest, "/?#"); i >= 0 {
			rest = rest[:i]
		}
		u, _ = url.Parse(scheme + "//" + rest[strings.LastIndexByte(rest, '@')+1:])
	}
	if u == nil || u.Hostname() == "" {
		return a, false
	}
	host := strings.ToLower(strings.ReplaceAll(norm.NFKC.String(u.Hostname()), "。", "."))
	a = address{scheme: u.Scheme, host: strings.TrimSuffix(host, "."), port: u.Port(), path: path.Clean("/" + u.Path)}
	if a.port == "443" && a.scheme == "https" || a.port == "80" && a.scheme == "http" {
		a.port = ""
	}
	a.plain = err == nil && u.User == nil && !strings.ContainsAny(s, "\\ \t") && !strings.Contains(u.Path, "..;") &&
		!strings.Contains(strings.ToLower(u.Path), "%2e") && !strings.ContainsFunc(u.Host, func(r rune) bool { return r > '~' })
	return a, true
}

func parseAddressPattern(s string) (address, error) {
	s, anyPort := strings.Replace(s, ":*", "", 1), strings.Contains(s, ":*")
	a, ok := parseAddress(s)
	switch {
	case !ok || !a.plain || strings.ContainsAny(s, "?#"):
		return a, errors.New("want a host such as example.com or *.example.com, or a URL such as https://example.com/docs/*, with no user name or query")
	case a.host != "*" && strings.Contains(strings.TrimPrefix(a.host, "*."), "*"):
		return a, errors.New("a * in a host must be the whole first label, as in *.example.com, or a look-alike host would match")
	}
	if anyPort {
		a.port = "*"
	}
	return a, nil
}

// touches ignores the scheme, and the port unless the pattern has one.
func (a address) touches(target string) bool {
	for field := range strings.FieldsSeq(target) { // a prompt may hold several URLs
		t, ok := parseAddress(strings.Trim(field, `"'<>(),;`))
		if ok && wild(a.host, t.host) && wild(cmp.Or(a.port, "*"), t.port) && pathMatches(strings.ToLower(a.path), strings.ToLower(t.path)) {
			return true
		}
	}
	return false
}

func (a address) allows(target string) bool {
	t, ok := parseAddress(target)
	scheme := a.scheme == t.scheme || a.scheme == "" && among("http https", t.scheme)
	return ok && t.plain && scheme && wild(a.host, t.host) && wild(a.port, t.port) && pathMatches(a.path, t.path)
}

func pathMatches(pattern, p string) bool {
	return pattern == "/" || wild(pattern, p) || wild(pattern, p+"/")
}
