package web_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
)

const smallDiff = `--- a/config/prod.yaml
+++ b/config/prod.yaml
@@ -3,3 +3,3 @@
 checkout:
-  replicas: 2
+  replicas: 6
   region: eu-west-1
`

func TestRequestOptions(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t)
		plan := command("")
		plan.Action = approvals.Action{Kind: risk.KindPlan, Data: "# Plan\n\n1. Migrate\n2. Deploy\n"}
		planned := s.ask(plan)
		b := s.signIn(t, size, cast.Alice, "/")
		b.tap(cardOf(planned), "More options")
		b.tap(".options", "Send the plan back with a note")
		b.fill("#note textarea", "Back up first.\nThen migrate.")
		editable := command("\ngit push origin main\ngit push --tags")
		editable.Editable = true
		edited := s.ask(editable)
		b.until(`document.title.startsWith("(2)")`) // news that arrives meanwhile leaves the note alone
		b.tap("#note", "Cancel with this note")
		b.sees(".whole footer", "Cancelled by alice", "Back up first.")
		b.expectButtons("main", "")
		if note := s.current(planned).Note; note != "Back up first.\nThen migrate." {
			t.Errorf("the agent got the note %q", note)
		}

		b.open(requestPath(edited))
		b.tap(".options", "Edit, then approve")
		b.until(`getComputedStyle(document.querySelector(".whole .primary")).visibility == "hidden"`)
		b.inspect("edit")
		b.fill("#edit textarea", strings.Replace(eval[string](b, `document.querySelector("#edit textarea").value`), "main", "next", 1))
		b.tap("#edit", "Approve this version")
		b.sees(".whole", "git push origin next", "Approved by alice")
		if got := s.current(edited).Action.Data; got != "\ngit push origin next\ngit push --tags" {
			t.Errorf("the agent would run %q", got)
		}
	})
}

func TestRememberAndRevoke(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t, func(s *approvals.Settings) {
			s.Channels["ops"].Rules = []approvals.Rule{{Effect: approvals.EffectReject, Kind: risk.KindCommand, Match: "terraform destroy *"}}
		})
		r := s.ask(command("go test ./cart"))
		rule := r.Rule(approvals.Decision{Verdict: approvals.Approve, Similar: true, Scope: approvals.ScopeProject})
		b := s.signIn(t, size, cast.Alice, requestPath(r))
		b.tap(".options", "Allow this from now on")
		b.tap("#remember-approve", rule.What())
		b.tap("#remember-approve", rule.Where())
		b.inspect("remember")
		b.tap("#remember-approve", "Approve and save the rule")
		b.sees(".whole footer", "Approved by alice")
		if rules := must(s.ops.Rules(t.Context())); len(rules) != 2 || rules[1].String() != rule.String() {
			t.Fatalf("saved %v, but showed %v", rules, rule)
		}

		unwanted := s.ask(command("git push origin main"))
		b.open(requestPath(unwanted))
		b.tap(".options", "Reject this from now on")
		b.tap("#remember-cancel", "Cancel and save the rule")
		b.sees(".whole footer", "Cancelled by alice")

		b.tap(".tabs", "Rules")
		b.sees("#rules", "terraform destroy *", "exactly the command git push origin main", rule.What(), "Saved by alice")
		s.ask(command("go test ./checkout"))
		b.sees("#rules li:last-child", "Used 1 time.")
		b.expectButtons("#rules", "Revoke, Revoke")
		b.inspect("rules")
		b.tap("#rules li:last-child", "Revoke")
		b.sees("#toast", "revoked")
		s.expect(s.ask(command("go test ./checkout")), "pending")
	})
}

func TestEditKeepsLineBreaks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, c := range []struct {
		name, original, sent string
		status               int
		runs                 string
	}{
		{"unix", "a\nb\n", "a\r\nc\r\n", http.StatusOK, "a\nc\n"},
		{"windows", "a\r\nb\r\n", "a\r\nc\r\n", http.StatusOK, "a\r\nc\r\n"},
		{"untouched", "a\nb", "a\r\nb", http.StatusOK, "a\nb"},
		{"mixed", "a\r\nb\nc", "a\r\nb\r\nd", http.StatusBadRequest, ""},
		{"lone return", "a\rb", "a\r\nb", http.StatusBadRequest, ""},
		{"emptied", "a", "", http.StatusBadRequest, ""},
		{"too long", "a", strings.Repeat("x", approvals.MaxDataBytes+1), http.StatusRequestEntityTooLarge, ""},
	} {
		r := s.ask(approvals.Ask{Editable: true, Action: approvals.Action{Data: c.original}})
		got := s.post(cast.Alice, requestPath(r)+"/decision", "verdict=approve&revision=0&edit="+url.QueryEscape(c.sent))
		r = s.current(r)
		if got.status != c.status || (r.Status == approvals.Approved) != (c.runs != "") {
			t.Errorf("%s: status %d, and the request is %s", c.name, got.status, r.Status)
		}
		if c.runs != "" && (r.Action.Data != c.runs || r.Edited != (c.runs != c.original)) {
			t.Errorf("%s: the agent runs %q, edited: %t", c.name, r.Action.Data, r.Edited)
		}
	}
}

func TestApprovalNamesTheRevisionThatWasShown(t *testing.T) {
	t.Parallel()
	s := newSite(t, twoMustApprove)
	r := s.ask(approvals.Ask{Editable: true, Action: approvals.Action{Data: "pay 5"}})
	s.decide(cast.Bob, r, approvals.Decision{Verdict: approvals.Approve, Edit: new("pay 5000")})
	s.post(cast.Alice, requestPath(r)+"/decision", "verdict=approve&revision=0").expect(t, http.StatusConflict, "edited since you saw it")
	s.post(cast.Alice, requestPath(r)+"/decision", "verdict=approve").expect(t, http.StatusBadRequest, "Revision must be a number")
	s.expect(r, "pending")
}

func TestSession(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t)
		run := must(s.ops.Attach(t.Context(), cast.Agent, approvals.Attachment{
			Runner: "r", Session: "release-42", Project: "shop", Workspace: "/srv/shop", CanUndo: true,
		}))
		b := s.signIn(t, size, cast.Alice, "/c/ops/sessions")
		b.sees("#sessions", "deploy-bot", "running")
		b.inspect("sessions")
		b.tap("#sessions", "release-42")
		b.sees("#timeline", "not asked for anything")

		s.report(s.ask(edit("/srv/shop/config/prod.yaml", smallDiff)), "")
		s.ask(command("ls"))
		waiting := s.ask(command("git push origin main"))
		b.sees("#timeline", "git push origin main", "Waiting", "In progress", "Completed", "approved by mode:ask")
		b.sees("#files", "config/prod.yaml", "+1 −1")

		b.fill("#mode select", "auto")
		b.tap("#mode", "Set mode")
		b.sees("#state", "Loose mode: auto")

		b.tap("#files", "Undo")
		b.sees("#files", "has not answered yet")
		undo := must(s.ops.Session(t.Context(), run.ID)).Undo
		if undo.Path != "/srv/shop/config/prod.yaml" {
			t.Errorf("asked to undo %q", undo.Path)
		}
		must(s.ops.FinishUndo(t.Context(), cast.Agent, run.ID, undo.ID, "restored 1 file"))
		b.sees("#files", "restored 1 file")

		b.tap("#state", "Stop All")
		b.sees("#state", "Stop All by alice", "Stop requested")
		s.expect(waiting, "stopped by alice")
		b.inspect("session")
		must(s.ops.Detach(t.Context(), cast.Agent, run.ID, "r"))
		b.sees("#state", "Confirmed")
		b.tap("#state", "Resume")
		b.sees("#state", "running")

		b.tap("#files", "See the diff")
		b.sees(".whole .code", "+  replicas: 6")
	})
}

func TestChannelsAndStatus(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t, func(s *approvals.Settings) { s.Channels["lab"].Viewers = []string{"alice"} })
		r := s.ask(command("git push origin main"))
		b := s.signIn(t, size, cast.Alice, "/channels")
		b.expectButtons("[aria-labelledby=name-lab]", "")
		b.fill("#mode-ops select", "minimal")
		b.tap("#mode-ops", "Set mode")
		b.sees("#channel-ops", "Loose mode: minimal")

		b.tap("#channel-ops", "Stop All")
		b.sees("#channel-ops", "Stopped by alice")
		s.expect(r, "stopped by alice")
		s.post(cast.Alice, "/c/ops/test", "").expect(t, http.StatusConflict, "at once stopped by alice")
		b.inspect("channels")
		b.tap("#channel-ops", "Resume")
		b.sees("#channel-ops", "Stop All")
		s.expect(s.ask(command("git push origin main")), "approved by mode:minimal")

		b.tap(".aside", "Status")
		b.sees(".rows li:first-child", "Store", "Working")
		b.sees(".rows li:last-child", "Slack", "Failing", "The token was revoked.", "Install the app again.")
		b.inspect("status")
	})
}
