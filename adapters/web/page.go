package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

//go:embed templates static
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"visible":  approvals.Visible,
		"line":     approvals.Line,
		"modes":    approvals.Modes,
		"join":     strings.Join,
		"sentence": sentence,
		"capital":  capital,
		"spaced":   spaced,
		"ordinal":  func(index int) int { return index + 1 },
		"count":    approvals.Count,
		"number":   approvals.Number,
		"static":   func(name string) string { return "/static/" + staticVersion() + "/" + name },
	}).ParseFS(files, "templates/*.html"))
})

// staticVersion changes with the static files, so that browsers may keep them for good.
var staticVersion = sync.OnceValue(func() string {
	hash := sha256.New()
	entries, _ := files.ReadDir("static")
	for _, entry := range entries {
		content, _ := files.ReadFile("static/" + entry.Name())
		hash.Write(content)
	}
	return hex.EncodeToString(hash.Sum(nil)[:6])
})

func serveStatic(v *visit) error {
	name := "static/" + v.r.PathValue("file")
	if info, err := fs.Stat(files, name); err != nil || info.IsDir() {
		return notFound(v)
	}
	v.w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	http.ServeFileFS(v.w, v.r, files, name)
	return nil
}

// A frame is what surrounds every page.
type frame struct {
	Title  string
	Tab    string
	Still  bool   // the page is not fetched again when something changes
	Person string // empty on pages that anybody may see
	Now    time.Time
	Here   channel // the channel in the path, or else the first
	outlook
}

type page[Body any] struct {
	frame
	Body Body
}

// show serves a page. The frame is read first, so the body is never older than its version.
func show[Body any](v *visit, name string, build func(*frame) (Body, error)) error {
	outlook, err := v.look()
	if err != nil {
		return err
	}
	f := frame{Person: v.person.Name, Now: time.Now(), outlook: outlook}
	for i, c := range f.Channels {
		if i == 0 || c.engine == v.channel {
			f.Here = c
		}
	}
	if v.channel != nil && f.Here.engine != v.channel { // the settings were reloaded just now
		return notFound(v)
	}
	body, err := build(&f)
	if err != nil {
		return err
	}
	return v.write(http.StatusOK, name, page[Body]{f, body})
}

// write sends a page whole or not at all.
func (v *visit) write(status int, name string, data any) error {
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, name, data); err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w)
	return nil
}
