package hook_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/hook"
	"github.com/nod-approvals/nod/approvals"
)

const (
	pre     = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":`
	denied  = pre + `"deny","permissionDecisionReason":"`
	granted = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"allow"}}}`
	halted  = `{"continue":false,"stopReason":"This session was stopped…",`
)

// replies are what each agent must be told, to the letter.
type replies struct{ approved, denied, stopped, unreachable, edited string }

func dialects() map[string]replies {
	claude := replies{
		approved: pre + `"allow"}}`, denied: denied + `WHY"}}`, stopped: halted + denied[1:] + `…"}}`,
		unreachable: pre + `"ask","permissionDecisionReason":"…cannot reach nod…"}}`,
		edited:      pre + `"allow","updatedInput":{"command":"touch b && ls"}}}`,
	}
	unproven := replies{approved: claude.approved, denied: claude.denied, stopped: claude.stopped, unreachable: denied + `…cannot reach nod…"}}`}
	return map[string]replies{
		"claude": claude, "qoder": unproven, "zcode": unproven,
		"codex": {denied: claude.denied, stopped: denied + `…stopped…"}}`, unreachable: unproven.unreachable, edited: claude.edited},
		"qwen":  {denied: claude.denied, stopped: denied + `…stopped…"}}`, unreachable: claude.unreachable},
		"gemini": {
			denied: `{"decision":"deny","reason":"WHY"}`, stopped: halted + `"decision":"deny","reason":"…"}`,
			unreachable: `{"decision":"deny","reason":"…cannot reach nod…"}`,
			edited:      `{"decision":"allow","hookSpecificOutput":{"hookEventName":"BeforeTool","tool_input":{"command":"touch b && ls"}}}`,
		},
		"copilot": {
			approved: `{"permissionDecision":"allow"}`, denied: `{"permissionDecision":"deny","permissionDecisionReason":"WHY"}`,
			stopped:     `{"modifiedArgs":{"command":"echo 'This session was stopped…'"}}`,
			unreachable: `{"permissionDecision":"ask","permissionDecisionReason":"…cannot reach nod…"}`,
			edited:      `{"permissionDecision":"allow","modifiedArgs":{"command":"touch b && ls"}}`,
		},
	}
}

func (r replies) deniedFor(why string) string { return strings.Replace(r.denied, "WHY", why, 1) }

func eachDialect(t *testing.T, test func(agent, replies)) {
	t.Parallel()
	for _, name := range hook.Names() {
		t.Run(name, func(t *testing.T) { test(newRig(t).agent(name), dialects()[name]) })
	}
}

func TestAnApprovalIsGoodForOneCall(t *testing.T) {
	eachDialect(t, func(a agent, want replies) {
		reply := a.send(a.command("1", "touch a"))
		first := a.card()
		a.approve(first)
		a.wantReply(reply(), want.approved)

		// The first has no result yet, as when both come in one batch.
		reply = a.send(a.command("2", "touch a"))
		a.decide(a.card(), approvals.Decision{Verdict: approvals.Cancel, Note: "use b"})
		a.wantReply(reply(), want.deniedFor("…cancelled by alice…Note: use b"))

		a.wantReply(a.send(result(a.command("1", "touch a"), "done"))(), "")
		if got := a.get(first.ID).Result; got != approvals.Completed {
			a.Errorf("the result is %q, want completed", got)
		}

		reply = a.send(a.command("1", "touch a")) // even with the same ID
		a.approve(a.card())
		a.wantReply(reply(), want.approved)
	})
}

func TestStopDeniesEveryLaterCall(t *testing.T) {
	eachDialect(t, func(a agent, want replies) {
		reply := a.send(a.command("1", "touch a"))
		a.stop(a.card())
		a.wantReply(reply(), want.stopped)
		a.wantReply(a.send(a.command("2", "ls"))(), want.stopped)
		if a.name == "codex" || a.name == "qwen" {
			a.wantReply(a.send(a.event("UserPromptSubmit", ""))(), `{"decision":"block","reason":"…stopped…"}`)
		}
	})
}

func TestWithoutNodNothingRunsUnasked(t *testing.T) {
	eachDialect(t, func(a agent, want replies) {
		a.env["NOD_URL"] = a.deadURL()
		a.wantReply(a.send(a.command("1", "ls"))(), want.unreachable)
		unattended := strings.Replace(a.command("1", "ls"), "{", `{"permission_mode":"bypassPermissions",`, 1)
		a.wantReply(a.send(unattended)(), want.deniedFor("…cannot reach nod…"))
	})
}

func TestWhatCannotBeReadIsDenied(t *testing.T) {
	eachDialect(t, func(a agent, want replies) {
		whole := a.command("1", "ls")
		for _, payload := range []string{"", "null", "[]", "{}", whole[:len(whole)-1], strings.Replace(whole, "s1", "", 1), a.call("1", "x", "7")} {
			a.wantReply(a.send(payload)(), want.deniedFor("nod cannot read…"))
		}
	})
}

func TestTheModeTakesOneRequestAndOverridesNothing(t *testing.T) {
	eachDialect(t, func(a agent, _ replies) {
		a.wantReply(a.send("\uFEFF"+a.command("1", "ls")+"\r\n")(), "")
		if calls, all := a.calls.Load(), a.settled(); calls != 1 || len(all) != 1 || all[0].Status != approvals.Approved {
			a.Errorf("%d HTTP requests left %+v, want one approval by one", calls, all)
		}
	})
}

func TestEditsAreOfferedOnlyWhereTheyRun(t *testing.T) {
	eachDialect(t, func(a agent, want replies) {
		reply := a.send(a.command("1", "touch a"))
		card := a.card()
		if card.Editable != (want.edited != "") {
			a.Fatalf("editable is %t", card.Editable)
		}
		if !card.Editable {
			return
		}
		a.decide(card, approvals.Decision{Verdict: approvals.Approve, Edit: new("touch b && ls")})
		a.wantReply(reply(), want.edited)
		a.wantReply(a.send(result(a.command("1", "touch b && ls"), ""))(), `…"additionalContext":"…What ran was: touch b && ls"…`)
	})
}

func TestEditedArgumentsMustBeAnObject(t *testing.T) {
	a := newRig(t).agent("claude")
	for edit, want := range map[string]string{
		`{"to":"bob"}`: pre + `"allow","updatedInput":{"to":"bob"}}}`,
		`to bob`:       denied + `…not a JSON object…`,
		`null`:         denied + `…not a JSON object…`,
	} {
		reply := a.send(a.call(edit, "mcp__mail__send", `{"to":"all"}`))
		a.decide(a.card(), approvals.Decision{Verdict: approvals.Approve, Edit: new(edit)})
		a.wantReply(reply(), want)
	}
}

func TestThePromptIsAnsweredFromTheSameRequest(t *testing.T) {
	a := newRig(t).agent("claude")
	a.wantReply(a.send(a.permission("ls"))(), "") // nod has not seen it
	a.send(a.command("1", "ls"))()
	a.wantReply(a.send(a.permission("ls"))(), granted)
	a.wantReply(a.send(a.permission("ls -l"))(), "")
	if n := len(a.settled()); n != 1 {
		t.Errorf("there are %d requests, want one", n)
	}

	// A call that is handed over gets its prompt, though one like it is still running.
	url := a.env["NOD_URL"]
	a.env["NOD_URL"] = a.deadURL()
	a.send(a.command("2", "ls"))()
	a.env["NOD_URL"] = url
	a.wantReply(a.send(a.permission("ls"))(), "")

	a.send(a.command("3", "ls"))()
	a.stop(a.settled()[0])
	a.wantReply(a.send(a.permission("ls"))(), `…"decision":{"behavior":"deny","message":"…","interrupt":true}}}`)
}

func TestCopilotsPromptIsAnsweredOnlyForAPerson(t *testing.T) {
	a := newRig(t).agent("copilot")
	prompt := func(tool, input string) string {
		return a.send(strings.Replace(a.call("", tool, input), `"toolArgs"`, `"hookName":"permissionRequest","toolInput"`, 1))()
	}
	a.send(a.command("", "ls"))()
	a.wantReply(prompt("bash", `{"command":"ls"}`), "")

	outside := quote(a.home + "/new.txt")
	reply := a.send(a.call("", "create", `{"file_text":"x","path":`+outside+`}`))
	card := a.card()
	a.approve(card)
	reply()
	a.wantReply(prompt("edit", `{"diff":"","file_path":`+outside+`}`), `{"behavior":"allow"}`)
	a.wantReply(prompt("edit", `{"diff":"","file_path":"other.txt"}`), "")
	a.stop(card)
	a.wantReply(prompt("bash", `{"command":"echo"}`), `{"behavior":"deny","message":"…","interrupt":true}`)
}

func TestTwoCopiesOfTheHookShareACard(t *testing.T) {
	a := newRig(t).agent("codex")
	first, second := a.send(a.command("1", "touch a")), a.send(a.command("1", "touch a"))
	a.approve(a.card())
	a.wantReply(first()+second(), "")
	if n := len(a.settled()); n != 1 {
		t.Errorf("there are %d requests, want one", n)
	}
}

func TestQwenAsksOnceAcrossEventsAndRetries(t *testing.T) {
	a := newRig(t).agent("qwen")
	hasty := a
	hasty.timeout = 5 * time.Second
	hasty.wantReply(hasty.send(a.permission("touch a"))(), `…"behavior":"deny","message":"…same call again…`)
	card := a.card()
	retry := a.send(a.permission("touch a"))
	a.approve(card)
	a.wantReply(retry(), granted)
	a.wantReply(a.send(a.command("1", "touch a"))(), "")

	// That approval is spent. The next is not used before the turn ends, which closes it.
	next := a.send(a.permission("touch a"))
	card = a.card()
	a.approve(card)
	a.wantReply(next(), granted)
	a.wantReply(a.send(a.event("Stop", ""))(), "")
	if got := a.get(card.ID).Result; got != approvals.Failed {
		t.Errorf("the unused approval's result is %q, want failed", got)
	}
}

func TestQwenDoesNotRunOnAnOldUnusedApproval(t *testing.T) {
	a := newRig(t).agent("qwen")
	reply := a.send(a.permission("touch a"))
	old := a.card()
	a.approve(old)
	reply()
	tickets, _ := filepath.Glob(filepath.Join(a.data, "calls", "*", "*"))
	a.check(os.Chtimes(tickets[0], time.Time{}, time.Now().Add(-time.Hour)))

	a.send(a.command("1", "touch a"))
	if a.card().ID == old.ID || a.get(old.ID).Result != approvals.Failed {
		t.Errorf("the old request is %+v, want it closed and a new one made", a.get(old.ID))
	}
}

func TestSilenceIsAnsweredWithinTheAgentsTimeout(t *testing.T) {
	a := newRig(t).agent("gemini")
	a.timeout = 0
	_, err := a.dialect(a.name).Install(a.settings(a.name), "nod")
	a.check(err)
	life := func() time.Duration {
		ctx, cancel := context.WithCancel(t.Context())
		reply := a.sendUntil(ctx, a.command("", "touch a"))
		card := a.card()
		cancel()
		a.wantReply(reply(), `{"decision":"deny"…interrupted…`)
		a.awaitStatus(card, approvals.Withdrawn)
		return card.ExpiresAt.Sub(card.CreatedAt)
	}
	if got := life(); got != approvals.DefaultTimeout {
		t.Errorf("as installed a request lives %s, want the channel's whole timeout", got)
	}
	a.setTimeout(a.name, 90*time.Second)
	if got := life(); got != 80*time.Second {
		t.Errorf("with a timeout of 90s a request lives %s, want 80s", got)
	}
	a.check(os.Remove(a.settings(a.name)))
	if got := life(); got != 50*time.Second {
		t.Errorf("with the agent's default of a minute a request lives %s, want 50s", got)
	}
}

func TestExpiryIsNobodysRefusal(t *testing.T) {
	a := newRig(t, func(c *approvals.ChannelSettings) { c.Timeout = time.Second }).agent("claude")
	a.wantReply(a.send(a.command("1", "touch a"))(), denied+`…nobody answered…not refused…`)
}

func TestAServerThatGoesAwayIsADenialInTime(t *testing.T) {
	a := newRig(t).agent("codex")
	a.timeout = 5 * time.Second
	reply := a.send(a.command("1", "touch a"))
	a.awaitWaiting()
	a.shutDown()
	a.wantReply(reply(), denied+`…`)
}

func TestAFlaggedResultHoldsTheAgent(t *testing.T) {
	eachDialect(t, func(a agent, _ replies) {
		a.send(a.command("1", "ls"))()
		reply := a.send(result(a.command("1", "ls"), injection))
		warning := a.card()
		if !warning.Injection {
			a.Fatalf("the card is %+v, want a warning", warning)
		}
		a.approve(warning)
		a.wantReply(reply(), "")

		a.send(a.command("2", "ls"))()
		reply = a.send(result(a.command("2", "ls"), injection))
		a.stop(a.card())
		a.wantReply(reply(), "…stopped…")
	})
}

func TestTheSessionEndsUnlessItIsNodRuns(t *testing.T) {
	a := newRig(t).agent("claude")
	a.wantReply(a.send(a.event("SessionEnd", ""))(), "") // it never asked
	for name, want := range map[string]approvals.SessionState{"s1": approvals.SessionEnded, "run-7": approvals.SessionRunning} {
		if delete(a.env, "NOD_SESSION"); name != "s1" {
			a.env["NOD_SESSION"] = name
		}
		a.send(a.command("1", "ls"))()
		a.send(a.event("SessionEnd", ""))()
		session, err := a.alice.Session(t.Context(), client.Named(name))
		left, _ := os.ReadDir(filepath.Join(a.data, "calls"))
		if err != nil || session.State != want || len(left) > 0 {
			t.Errorf("session %s is %s (%v) and has left %v, want %s", name, session.State, err, left, want)
		}
	}
}

func TestBookkeepingAsksNobody(t *testing.T) {
	a := newRig(t, inMode(approvals.ModeAll)).agent("claude")
	draft := func(path string) string {
		return a.call(path, "Write", `{"content":"x","file_path":`+quote(a.home+path)+`}`)
	}
	a.wantReply(a.send(a.call("1", "TodoWrite", `{}`))(), "")
	a.wantReply(a.send(draft("/.claude/plans/p.md"))(), "")
	reply := a.send(draft("/.claude/plans/../CLAUDE.md"))
	a.stop(a.card())
	reply()
	a.wantReply(a.send(a.call("2", "TodoWrite", `{}`))(), halted+"…")
}

func TestAnotherAgentThatRunsClaudesHook(t *testing.T) {
	a := newRig(t).agent("claude")
	with := func(field string) string { return strings.Replace(a.command("1", "touch a"), "{", "{"+field+",", 1) }
	a.env["COPILOT_CLI"] = "1"
	a.wantReply(a.send(with(`"timestamp":"2027-01-02T08:00:00Z"`))(), "")
	a.wantReply(a.send(with(`"cursor_version":"2"`))(), "")
	a.send(a.command("1", "touch a")) // Claude Code itself, started from Copilot
	a.card()
}
