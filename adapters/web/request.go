package web

import (
	"fmt"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// A request is one card with all of its text, and the choices beyond one tap.
type request struct {
	Card     card
	Memories []memory
	CanEdit  bool
}

// A memory holds the rules that one verdict could save.
type memory struct {
	Verdict approvals.Verdict
	Matches []approvals.Rule // the exact one, and perhaps one for similar actions
	Scopes  []approvals.Rule
}

func requestPage(v *visit) error {
	shown, err := v.sightings()
	if err != nil {
		return err
	}
	return show(v, "request", func(f *frame) (request, error) {
		r, err := v.channel.Get(v.ctx, v.person, v.id())
		if err != nil {
			return request{}, err
		}
		cards, err := f.Here.cards(v.ctx, []approvals.Request{r}, shown)
		if err != nil {
			return request{}, err
		}
		c := cards[0]
		f.Title, f.Tab, c.Whole = c.Heading(), "inbox", true
		if c.Shown {
			return request{Card: c}, nil
		}
		c.Text = whole(r.Action)
		_, survives := lineBreak(r.Action.Main())
		return request{c, memories(r), r.Editable && survives}, nil
	})
}

func memories(r approvals.Request) []memory {
	var all []memory
	for _, verdict := range []approvals.Verdict{approvals.Approve, approvals.Cancel} {
		m := memory{Verdict: verdict, Matches: []approvals.Rule{r.Rule(approvals.Decision{Verdict: verdict})}}
		if r.Similar != "" {
			m.Matches = append(m.Matches, r.Rule(approvals.Decision{Verdict: verdict, Similar: true}))
		}
		for _, scope := range r.Scopes(verdict) {
			m.Scopes = append(m.Scopes, r.Rule(approvals.Decision{Verdict: verdict, Scope: scope}))
		}
		if len(m.Scopes) > 0 {
			all = append(all, m)
		}
	}
	return all
}

func decide(v *visit) (string, error) {
	revision, err := v.number("revision")
	if err != nil {
		return "", err
	}
	d := approvals.Decision{
		Verdict:  approvals.Verdict(v.field("verdict")),
		Note:     strings.TrimSpace(unixLines(v.field("note"))),
		Scope:    approvals.Scope(v.field("scope")),
		Similar:  v.field("match") == "similar",
		Revision: revision,
	}
	if v.r.PostForm.Has("edit") {
		if d.Edit, err = v.edit(); err != nil {
			return "", err
		}
	}
	r, err := v.channel.Decide(v.ctx, v.person, v.id(), d)
	message := r.Explain()
	if r.Status == approvals.Pending {
		message = fmt.Sprintf("your approval is counted: %d of %d", len(r.Votes), r.Quorum)
	}
	return message, err
}

// edit returns the approver's version with the line breaks of the agent's.
func (v *visit) edit() (*string, error) {
	if err := v.channel.Permit(v.ctx, v.person, approvals.Attempt{What: "edit", Request: v.id()}); err != nil {
		return nil, err
	}
	r, err := v.channel.Get(v.ctx, v.person, v.id())
	if err != nil {
		return nil, err
	}
	text := unixLines(v.field("edit"))
	newline, survives := lineBreak(r.Action.Main())
	if !survives {
		return nil, approvals.Errorf(approvals.Invalid, "a browser would change this action's line breaks, so it cannot be edited here")
	}
	return new(strings.ReplaceAll(text, "\n", newline)), nil
}

// unixLines undoes what a browser does to the line breaks in a form.
func unixLines(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// lineBreak returns the one that text uses, and whether text comes back from a text area unharmed.
func lineBreak(text string) (newline string, survives bool) {
	newline = "\n"
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	return newline, !strings.ContainsAny(strings.ReplaceAll(text, newline, ""), "\r\n\x00")
}
