package bot

import (
	"context"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/nod-approvals/nod/approvals"
)

// decide applies a decision on the request that the button names.
func (c call) decide(ctx context.Context, d approvals.Decision) (Reply, error) {
	r, err := c.channel.Decide(ctx, c.by, c.args.text(0), d)
	late := approvals.CodeOf(err) == approvals.Conflict
	if r.ID != "" {
		c.checkCard(ctx, r.ID, late)
	}
	switch {
	case late && r.Status != approvals.Pending:
		return say(line(plain("Too late: ")).then(c.outcome(r).Spans...).Spans...), nil
	case err != nil:
		return Reply{}, err
	case r.Status == approvals.Pending:
		return c.confirm(plain("Your approval is counted: %d of %d.", len(r.Votes), r.Quorum)), nil
	case r.Remembers(d):
		return c.confirm(c.outcome(r).and(plain("saved the rule "), quotedUpTo(r.Rule(d).String(), 400)).Spans...), nil
	}
	return c.confirm(c.outcome(r).and(quoted(r.Gist)).Spans...), nil
}

// checkCard looks at the message that was tapped, after the tap has counted. A
// duplicate is retired, and a card that invited a late tap is redrawn.
func (c call) checkCard(ctx context.Context, card string, stale bool) {
	if c.in.Message == "" {
		return
	}
	courier, leading := c.courier()
	if leading {
		if stale {
			courier.ledger.add(task{chore: editCard, part: card, at: time.Now()})
		}
		if p, _ := courier.ledger.recall(card); p.ID == c.in.Message {
			return
		}
	}
	// The message may be so new that its courier has yet to note it.
	c.bot.later(ctx, notedWithin, func(ctx context.Context) {
		if p, err := c.post(ctx, card); err == nil && p.ID != "" && p.ID != c.in.Message {
			c.retire(ctx, c.in.Place, c.in.Message)
		}
	})
}

// pending returns the request that the button names, for an approver who is about to decide it.
func (c call) pending(ctx context.Context, what string) (approvals.Request, error) {
	id := c.args.text(0)
	if err := c.channel.Permit(ctx, c.by, approvals.Attempt{What: what, Request: id}); err != nil {
		return approvals.Request{}, err
	}
	r, err := c.channel.Get(ctx, c.by, id)
	if err == nil && r.Status != approvals.Pending {
		err = approvals.Errorf(approvals.Conflict, "too late: the request was already %s", r.Explain())
	}
	return r, err
}

func (c call) noteForm(ctx context.Context) (Reply, error) {
	r, err := c.pending(ctx, "cancel")
	return Reply{Form: &Form{
		Title: "Cancel with a note", Label: "What should the agent do instead?",
		Submit: verbCancel.button("Cancel the action", Bad, r.ID),
	}}, err
}

func (c call) editForm(ctx context.Context) (Reply, error) {
	r, err := c.pending(ctx, "edit")
	if err != nil {
		return Reply{}, err
	}
	text := r.Action.Main()
	_, missing := describe(r, sizes[0])
	shrunk := !c.chat.Fits(c.cardMessage([]approvals.Request{r}, []Part{c.card(r, sizes[0])}, true))
	if missing > 0 || shrunk || text != approvals.Visible(text) || len(utf16.Encode([]rune(text))) > c.chat.Traits().FormChars {
		return say(plain("A form here cannot show this action whole. "), link("Edit it in the console", c.console("requests/"+r.ID))), nil
	}
	return Reply{Form: &Form{
		Title: "Edit, then approve", Label: "The agent will run this version", Value: text,
		Submit: verbEdited.button("Approve", Good, r.ID, strconv.Itoa(r.Revision)),
	}}, nil
}

// offerRules shows each rule that a decision could save, with a button for each scope.
func (c call) offerRules(ctx context.Context) (Reply, error) {
	r, err := c.pending(ctx, "save a rule")
	if err != nil {
		return Reply{}, err
	}
	for _, size := range sizes {
		body, missing := describe(r, size)
		read := missing == 0 || c.args.text(1) == strconv.Itoa(r.Revision)
		intro := Part{Blocks: append([]Block{line(strong("Decide this, and remember it for " + r.Agent))}, body...)}
		switch {
		case !r.Grantable:
			intro.add(line(plain("An approval of this action counts only once.")))
		case !read:
			intro.add(line(plain("To allow it for good, read it whole first.")))
			intro.Buttons = []Button{readButton("Read it whole", Neutral, r, 0)}
		}
		parts := []Part{intro}
		if read {
			parts = append(parts, ruleOffers(r, approvals.Approve)...)
		}
		if reply := tell(append(parts, ruleOffers(r, approvals.Cancel)...)...); c.chat.Fits(*reply.Message) {
			return reply, nil
		}
	}
	return say(plain("These rules are too long to show here. "), link("Decide in the console", c.console("requests/"+r.ID))), nil
}

func ruleOffers(r approvals.Request, verdict approvals.Verdict) []Part {
	scopes := r.Scopes(verdict)
	if len(scopes) == 0 {
		return nil
	}
	labels := map[approvals.Scope]string{
		approvals.ScopeSession: "for this session", approvals.ScopeProject: "for this project", approvals.ScopeAlways: "always",
	}
	var parts []Part
	for similar := range 2 {
		if similar == 1 && r.Similar == "" {
			break
		}
		rule := r.Rule(approvals.Decision{Verdict: verdict, Similar: similar == 1})
		effect := title(string(rule.Effect))
		part := Part{Tone: Bad, Blocks: []Block{line(strong(effect+" "), inline(rule.What()))}}
		if verdict == approvals.Approve {
			part.Tone, part.Blocks[0] = Good, part.Blocks[0].then(plain(" up to risk %s", rule.UpTo))
		}
		for _, scope := range scopes {
			part.Buttons = append(part.Buttons, verbSave.button(effect+" "+labels[scope], Neutral,
				r.ID, strconv.Itoa(r.Revision), string(verdict), string(scope), strconv.Itoa(similar)))
		}
		parts = append(parts, part)
	}
	return parts
}

// menu shows a card's or panel's further choices as buttons.
func (c call) menu(ctx context.Context, part string) (Reply, error) {
	if session, ok := strings.CutPrefix(part, panelPart); ok {
		s, err := c.channel.WaitSession(ctx, c.by, session, "", 0)
		return tell(Part{Blocks: []Block{line(sessionName(s)...)}, Buttons: panelMenu(s)}), err
	}
	r, err := c.pending(ctx, "decide")
	_, menu := choices(r, true)
	return tell(Part{Blocks: []Block{line(strong(r.Agent), plain(" "), quoted(r.Gist))}, Buttons: menu}), err
}
