package bot

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// sizes are how many characters of an action's data a card shows, tried in turn
// until its message fits. The last shows none of the agent's text.
var sizes = [...]int{2000, 600, 150, 0}

// cards returns one message for several requests, as large as fits. Cards that
// have settled give up their room first. from is the first index of sizes to try.
func (v voice) cards(requests []approvals.Request, from int) (m Message) {
	for open := from; open < len(sizes); open++ {
		for closed := open; closed < len(sizes); closed++ {
			var parts []Part
			for _, r := range requests {
				size := sizes[closed]
				if r.Status == approvals.Pending {
					size = sizes[open]
				}
				parts = append(parts, v.card(r, size))
			}
			if m = v.cardMessage(requests, parts, sizes[open] > 0); v.chat.Fits(m) {
				return m
			}
		}
	}
	return m
}

// pack returns a message for as many of the requests as fit in one at full size.
func (v voice) pack(requests []approvals.Request, from int) Message {
	m := v.cards(requests[:1], from)
	if len(requests) == 1 || from > 0 {
		return m
	}
	parts := []Part{v.card(requests[0], sizes[0])}
	for i, r := range requests[1:] {
		parts = append(parts, v.card(r, sizes[0]))
		larger := v.cardMessage(requests[:i+2], parts, true)
		if !v.chat.Fits(larger) {
			break
		}
		m = larger
	}
	return m
}

func (v voice) cardMessage(requests []approvals.Request, parts []Part, quote bool) Message {
	m := Message{Parts: parts, Topic: requests[0].Agent}
	lead, waiting := requests[0], 0
	for _, r := range requests {
		if r.Status == approvals.Pending {
			if waiting++; waiting == 1 {
				lead = r
			}
		}
	}
	if waiting == 0 {
		m.Alert = fmt.Sprintf("%s: %s, %s", title(string(lead.Status)), lead.Agent, lead.Action.Kind)
	} else {
		m.Alert = lead.Agent + " " + WordingOf(lead).Wish
	}
	if quote {
		m.Alert += ": " + lead.Gist
		m.Topic += " " + approvals.Line(lead.Session, 60)
	}
	if waiting > 1 {
		m.Alert += fmt.Sprintf(" (and %d more)", waiting-1)
	}
	if waiting > 0 {
		m.Notify = v.approvers()
	}
	return m
}

// card shows one request. The facts that decide come first, as phones fold long messages.
func (v voice) card(r approvals.Request, size int) Part {
	body, missing := describe(r, size)
	part := Part{ID: r.ID, Tone: toneOf(r.Status), Blocks: append([]Block{v.headline(r)}, body...)}
	if missing > 0 {
		warning := line(strong(approvals.Count(missing, "character") + " not shown."))
		if r.Status == approvals.Pending {
			warning = warning.then(plain(" %s opens the whole text first.", yes(r)))
		}
		part.add(warning)
	}
	if r.Status != approvals.Pending {
		if r.Note != "" {
			part.add(line(plain("Note: "), quotedUpTo(r.Note, max(size/5, 60))))
		}
		if missing > 0 {
			part.Buttons = []Button{readButton("Read it whole", Neutral, r, 0)}
		}
		return part
	}

	footer := line(plain("Expires "), v.relative(r.ExpiresAt))
	if r.Quorum > 0 {
		footer = footer.and(strong(fmt.Sprintf("%d of %d approvals", len(r.Votes), r.Quorum)))
	}
	if len(r.Votes) > 0 {
		footer = footer.then(plain(": ")).then(v.people("", r.Votes...)...)
	}
	part.add(footer)
	part.Buttons, part.Menu = choices(r, missing == 0)
	return part
}

// choices returns what can be done about a pending request.
func choices(r approvals.Request, whole bool) (buttons, menu []Button) {
	approve := verbApprove.button(yes(r), Good, r.ID, strconv.Itoa(r.Revision))
	if !whole {
		approve = readButton(yes(r), Good, r, 0)
	}
	stop := verbStop.button("Stop All", Bad, r.SessionID, r.ID)
	if r.Injection {
		return []Button{approve, stop}, nil
	}
	menu = []Button{verbNote.button("Cancel with a note", Neutral, r.ID), verbRemember.button("Remember a decision", Neutral, r.ID)}
	if r.Editable {
		menu = append(menu, verbEdit.button("Edit, then approve", Neutral, r.ID))
	}
	return []Button{approve, verbCancel.button("Cancel", Neutral, r.ID), stop}, menu
}

func readButton(label string, tone Tone, r approvals.Request, page int) Button {
	return verbRead.button(label, tone, r.ID, strconv.Itoa(page), strconv.Itoa(r.Revision))
}

func (v voice) headline(r approvals.Request) Block {
	switch {
	case r.Status != approvals.Pending:
		return v.outcome(r).and(v.moment(r.DecidedAt)).and(plain("%s, %s", r.Agent, r.Action.Kind))
	case r.Injection:
		return line(plain("⚠️ "), strong(r.Agent+" "+WordingOf(r).Wish), plain(": suspected prompt injection"))
	}
	return line(strong(r.Agent), plain(" %s", WordingOf(r).Wish))
}

// outcome says how a request settled, and who decided.
func (v voice) outcome(r approvals.Request) Block {
	word := title(string(r.Status))
	if r.Injection && r.Status == approvals.Approved {
		word = "Continued"
	}
	outcome := line(plain("%s ", icon(r.Status)), strong(word))
	switch {
	case r.Status == approvals.Expired:
		return outcome.then(plain(": nobody answered"))
	case r.Status == approvals.Withdrawn:
		return outcome.then(plain(" by the agent"))
	case len(r.DecidedBy) == 0:
		return outcome
	}
	return outcome.then(plain(" by ")).then(v.people(r.Via, r.DecidedBy...)...)
}

// describe shows an action within a size, and returns how many characters that left out.
func describe(r approvals.Request, size int) (blocks []Block, missing int) {
	for _, f := range fields(r) {
		limit := size / 5
		if f.boxed {
			limit = size
		}
		head, left, tail := Clip(f.text, limit)
		missing += left
		switch {
		case head == "":
		case f.boxed && left > 0:
			blocks = append(blocks, Block{Code: head}, line(plain("⋯ %s left out ⋯", approvals.Count(left, "character"))), Block{Code: tail})
		case f.boxed:
			blocks = append(blocks, Block{Code: head})
		case left > 0:
			blocks = append(blocks, line(plain("%s: ", f.label), inline(head), plain(" ⋯ "), inline(tail)))
		default:
			blocks = append(blocks, line(plain("%s: ", f.label), inline(head)))
		}
	}

	facts := line(plain("Risk: "), strong(string(r.Class)))
	if r.Injection {
		facts = line(strong("Flagged"))
	}
	if size > 0 && r.Why != "" {
		facts = facts.then(plain(" "), quotedUpTo(r.Why, 200))
	}
	if size > 0 && r.Session == "" && r.Project != "" {
		facts = facts.and(plain("project "), quoted(r.Project))
	}
	if r.Added+r.Removed > 0 {
		facts = facts.and(plain("+%d −%d lines", r.Added, r.Removed))
	}
	if r.Masked {
		facts = facts.and(plain("secrets masked"))
	}
	if r.Edited {
		facts = facts.and(strong("edited by an approver"))
	}
	return append(blocks, facts), missing
}

// inline shows all of a visible text on one line.
func inline(text string) Span {
	return Span{Style: Quoted, Text: strings.NewReplacer("\n", " ⏎ ", "\t", " ⇥ ").Replace(text)}
}

// A field is one of an action's texts.
type field struct {
	label, text string
	boxed       bool
}

// fields returns an action's texts in the order in which they are read.
func fields(r approvals.Request) []field {
	a, words := r.Action, WordingOf(r)
	target, data := field{words.Target, a.Target, false}, field{words.Data, a.Data, true}
	summary, reason := field{"The agent's summary", a.Summary, false}, field{"The agent's reason", a.Reason, false}
	switch {
	case r.Injection:
		return []field{target, data}
	case words.DataFirst:
		return []field{data, target, summary, reason}
	case words.SummaryFirst:
		return []field{summary, target, data, reason}
	}
	return []field{target, data, summary, reason}
}
