package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
)

type history struct {
	Query   audit.Query
	Types   []approvals.EventType
	Problem string // with the query
	Events  []event
	Next    approvals.Position
	Summary summary // only above the newest page of the whole history

	search url.Values
}

// An event is one as a page shows it.
type event struct{ approvals.Event }

// Remark is the event's mode and note. It stands apart, so that it is not read as part of the action.
func (e event) Remark() string {
	if e.Mode == "" && e.Note == "" {
		return ""
	}
	return audit.Describe(approvals.Event{Mode: e.Mode, Note: e.Note})
}

// Narrowed reports whether more than the text is searched for.
func (h history) Narrowed() bool { return h.Query != audit.Query{Text: h.Query.Text} }

// With returns the search as a URL's query, with one more parameter.
func (h history) With(name, value string) string {
	query := url.Values{name: {value}}
	for name, values := range h.search {
		query[name] = values
	}
	return "?" + query.Encode()
}

// search reads the history's form.
func (v *visit) search() (q audit.Query, filled url.Values) {
	filled = url.Values{}
	for name, field := range map[string]*string{
		"q": &q.Text, "agent": &q.Agent, "session": &q.Session, "person": &q.Person,
		"outcome": &q.Outcome, "since": &q.Since, "until": &q.Until,
	} {
		if *field = v.query(name); *field != "" {
			filled.Set(name, *field)
		}
	}
	return q, filled
}

func (v *visit) localNow() time.Time { return time.Now().In(v.channel.Settings().Location) }

func historyPage(v *visit) error {
	before, err := approvals.ParsePosition(cmp.Or(v.query("before"), "0-0"))
	if err != nil {
		return approvals.Errorf(approvals.Invalid, "before: %v", err)
	}
	return show(v, "history", func(f *frame) (history, error) {
		f.Title, f.Tab, f.Still = "History", "history", true
		h := history{Types: audit.Types()}
		h.Query, h.search = v.search()
		filter, err := h.Query.Filter(v.localNow())
		if approvals.CodeOf(err) == approvals.Invalid {
			h.Problem = err.Error() // beside the form, which keeps what was typed
			return h, nil
		}
		if err == nil && filter.IsZero() && before.IsZero() {
			h.Summary, err = summarise(v.ctx, v.channel)
		}
		if err != nil {
			return h, err
		}
		events, next, err := audit.Page(v.ctx, v.channel, filter, before, listRows)
		for _, e := range events {
			h.Events = append(h.Events, event{e})
		}
		h.Next = next
		return h, err
	})
}

func spaced(kind approvals.EventType) string { return strings.ReplaceAll(string(kind), "_", " ") }

func export(v *visit) error {
	query, _ := v.search()
	filter, err := query.Filter(v.localNow())
	if err != nil {
		return err
	}
	format, err := approvals.OneOf("format", cmp.Or(audit.Format(v.query("format")), audit.CSV), []audit.Format{audit.CSV, audit.JSONLines})
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", format.ContentType())
	v.w.Header().Set("Content-Disposition",
		fmt.Sprintf(`attachment; filename="nod-%s-%s.%s"`, v.channel.Name(), v.localNow().Format(time.DateOnly), format))
	if err := audit.Export(v.ctx, v.stream(), v.channel, filter, format); err != nil {
		v.Log.Warn("an export was cut short", "channel", v.channel.Name(), "error", err)
		panic(http.ErrAbortHandler) // so that the browser does not take a part for the whole
	}
	return nil
}
