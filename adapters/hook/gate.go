package hook

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// parkedLife is how soon a model must try again for that to be the same call.
const parkedLife = 5 * time.Minute

// gate puts a call to nod and waits for the outcome.
func (f *flow) gate(ctx context.Context) (answer, error) {
	if f.tool.use == bookkeeping || f.draftsPlan() {
		return f.unlessStopped(ctx), nil
	}
	p, err := f.Dialect.propose(f.call, f.at)
	if err != nil {
		return f.cannotShow(ctx, err), nil
	}

	// The server's deadline comes first, so that the card says "expired". The
	// hook's own is for when the server is away.
	patience := f.patience()
	waiting, cancel := context.WithDeadline(ctx, f.started.Add(patience+min(patience/10, 2*time.Second)))
	defer cancel()
	r, err := f.submit(ctx, p, patience)
	if code := approvals.CodeOf(err); code == approvals.TooLarge || code == approvals.TooMany {
		return f.cannotShow(ctx, err), nil
	}
	if err != nil {
		return answer{}, err
	}
	if r.Status == approvals.Pending {
		if f.Guard != nil {
			defer f.Guard(r.ID)()
		}
		r, err = f.nod.Wait(waiting, r, client.AskOptions{})
	}

	t := ticket{Request: r.ID, Action: p.fingerprint(), Files: p.files}
	switch {
	case ctx.Err() != nil:
		f.warn(f.abandon(ctx, r.ID))
		return answer{verdict: deny, text: "The wait for approval was interrupted, so this did not run."}, nil
	case err != nil && waiting.Err() != nil && f.Dialect.maxTimeout > 0:
		return answer{verdict: deny, text: "This has not run: it still waits for a person's approval. " +
			"Make exactly the same call again to go on waiting."}, f.tickets.put(parked, f.call, t)
	case err != nil:
		f.warn(f.abandon(ctx, r.ID))
		return answer{verdict: deny, text: "Nobody answered in time, so this did not run: " + err.Error()}, nil
	case r.Outcome() != approvals.Approved:
		return refusal(r), nil
	}
	a, err := f.admit(r, p, t)
	if err != nil {
		f.warn(f.abandon(ctx, r.ID))
		return answer{verdict: deny, text: "This was approved but did not run: " + err.Error()}, nil
	}
	return a, nil
}

// submit makes the call's request, or takes over the one that its earlier event or attempt left.
func (f *flow) submit(ctx context.Context, p proposal, patience time.Duration) (approvals.Request, error) {
	// An interruption waits for the answer, which names the request to withdraw.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), min(briefly, patience-time.Since(f.started)))
	defer cancel()
	ask := approvals.Ask{
		Action: p.Action, Session: f.session, Project: filepath.Base(f.at.root), Workspace: f.at.root,
		Editable: slices.Contains(f.Dialect.editable, p.Kind) && p.Kind == f.kind(),
	}
	if f.Dialect.maxTimeout == 0 {
		ask.Timeout = patience.String()
	} else if t, age, ok := f.tickets.take(parked, f.call); ok {
		if t.Action == p.fingerprint() && age < parkedLife {
			return f.nod.Get(ctx, t.Request)
		}
		f.warn(f.abandon(ctx, t.Request))
	}
	if f.CallID != "" {
		// With the hook in two settings files, both copies wait for one card.
		ask.Key = digest(f.session, f.Session, f.CallID, p.fingerprint(), p.Reason)
	}
	r, err := f.nod.Submit(ctx, ask)
	if ask.Key != "" && (r.Result != "" || r.Status == approvals.Withdrawn || r.Status == approvals.Expired) {
		ask.Key = "" // that request is spent: some models number their calls afresh each turn
		return f.nod.Submit(ctx, ask)
	}
	return r, err
}

// admit lets an approved call through.
func (f *flow) admit(r approvals.Request, p proposal, t ticket) (a answer, err error) {
	if f.phase == permission {
		return answer{verdict: allow}, f.tickets.put(parked, f.call, t)
	}
	// An allow would outrank some agents' own rules, and only a person may do that.
	if len(r.Deciders()) > 0 {
		a.verdict = allow
		if now, err := f.Dialect.propose(f.call, f.at); err != nil || now.fingerprint() != p.fingerprint() {
			return a, errors.New("the files changed while it waited, so it would not do what the approver saw; try it again")
		}
	}
	if r.Edited {
		if a.input, err = f.edited(r.Action); err != nil {
			return a, err
		}
		a.verdict, f.args = allow, a.input
	}
	for _, file := range p.files {
		f.warn(f.copies().Before(f.session, file))
	}
	return a, f.tickets.put(running, f.call, t)
}

// confirm answers the terminal's prompt for a call that gate has let through.
// For any other, such as one that gate handed over, it leaves the prompt be.
func (f *flow) confirm(ctx context.Context) (answer, error) {
	t, ok := f.tickets.peek(running, f.call)
	if file := f.args.text("file_path"); f.HookName != "" && f.kind() == risk.KindEdit {
		t, ok = f.tickets.changing(f.at.resolve(file)) // Copilot tells of any write as a diff
	}
	if !ok {
		return f.unlessStopped(ctx), nil
	}
	ctx, cancel := context.WithTimeout(ctx, briefly)
	defer cancel()
	r, err := f.nod.Get(ctx, t.Request)
	switch {
	case err != nil || r.Result != "":
		return answer{}, err
	case r.Outcome() != approvals.Approved:
		return refusal(r), nil
	case f.Dialect.promptsEarly && len(r.Deciders()) == 0:
		return answer{}, nil
	}
	return answer{verdict: allow}, nil
}

// draftsPlan reports whether the call writes the agent's own draft of a
// plan. People are asked about the plan when it is finished.
func (f *flow) draftsPlan() bool {
	if f.Dialect.plans == "" || f.tool.use != writes && f.tool.use != replaces {
		return false
	}
	own := client.Resolve(f.Dialect.layout.userDir(f.places()))
	rel, inside := within(own, f.at.resolve(f.args.text(f.tool.place)))
	drafts, _ := filepath.Match(filepath.FromSlash(f.Dialect.plans), rel)
	return inside && drafts
}

func (f *flow) cannotShow(ctx context.Context, cause error) answer {
	if a := f.unlessStopped(ctx); a.refuses() {
		return a
	}
	return answer{verdict: deny, text: "nod cannot put this to its approvers, so it did not run: " + cause.Error()}
}

// failClosed is the answer when nod could not be asked.
func (f *flow) failClosed(cause error) answer {
	if f.tool.use == bookkeeping {
		return answer{}
	}
	// An older call's approval must not answer the prompt that this one leads to.
	alike := *f.call
	alike.CallID = ""
	for ok := true; ok; {
		_, _, ok = f.tickets.take(running, &alike)
	}
	if f.Dialect.handsOver && f.Prompting != "bypassPermissions" { // there, nobody is expected at the terminal
		return answer{verdict: handOver, text: fmt.Sprintf("nod could not ask its approvers: %v", cause)}
	}
	return answer{verdict: deny, text: fmt.Sprintf("nod could not ask its approvers, so this did not run: %v", cause)}
}

// refusal tells the model why its call did not run.
func refusal(r approvals.Request) answer {
	text := "This did not run: it was " + r.Explain() + "."
	switch r.Outcome() {
	case approvals.Stopped:
		return stopped()
	case approvals.Expired:
		text = "This did not run: nobody answered the request for approval in time. It was not refused."
	case approvals.Cancelled:
		text += " Do not try to get the same done another way, unless a note says how."
	}
	if r.Note != "" {
		text += " Note: " + r.Note
	}
	return answer{verdict: deny, text: text}
}

func stopped() answer {
	return answer{verdict: stop, text: "This session was stopped in nod. Nothing more will run until an approver resumes it. End your turn now."}
}
