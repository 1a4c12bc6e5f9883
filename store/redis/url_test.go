package redis

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseURL(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"redis://":                              "[localhost:6379] : /0",
		" REDIS://db.example/3\r\n":             "[db.example:6379] : /3",
		"redis://nod:p%40%2F@[::1]:7000/":       "[[::1]:7000] nod:p@/ /0",
		"redis://:p@ss@a":                       "[a:6379] :p@ss /0",
		"redis+sentinel://a/main/2?addr=b:1":    "[a:26379 b:1] : main/2",
		"rediss+cluster://a:1?addr=b&addr=c:3":  "[a:1 b:6379 c:3] : /0 tls",
		"rediss+sentinel://nod:secret@a:1/main": "[a:1] nod:secret main/0 tls",
	} {
		target, err := parseURL(url)
		if err != nil {
			t.Errorf("%q: %v", url, err)
			continue
		}
		o := target.options
		got := fmt.Sprintf("%v %s:%s %s/%d", o.Addrs, o.Username, o.Password, o.MasterName, o.DB)
		if o.TLSConfig != nil {
			got += " tls"
		}
		if got != want {
			t.Errorf("%q gave %q, want %q", url, got, want)
		}
	}
}

func TestBadURLNamesTheCauseAndNoPassword(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]string{
		"localhost:6379":                 "must start with",
		"nod:hunter2@host":               "must start with",
		"http://:hunter2@host":           "must start with",
		"redis://:hunter2/x@host":        "percent-encode",
		"redis://nod:1/hunter2@host":     "percent-encode",
		"redis://nod:1#hunter2@host":     "percent-encode",
		"redis://:hunter2%@host":         "percent-encode",
		"redis+cluster://a:1,b:2":        "?addr=",
		"redis+cluster://a,b":            "?addr=",
		"redis://nod:1?hunter2@host":     "parameter",
		"redis://host?ca=ca.pem":         "need rediss",
		"redis://host/hunter2":           "database number",
		"redis+cluster://host/1":         "only number 0",
		"redis+sentinel://:hunter2@host": "must name the primary",
		"rediss://host?ca=missing.pem":   "missing.pem",
		"rediss://host?ca=url.go":        "no PEM",
		"rediss://host?cert=url.go":      "cert and key",
	} {
		_, err := parseURL(url)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want an error with %q", url, err, want)
		}
	}
}
