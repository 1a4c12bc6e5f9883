package web_test

import (
	"testing"

	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

func TestInbox(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t)
		b := s.signIn(t, size, cast.Alice, "/")
		b.sees("main", "Nothing is waiting")
		b.inspect("empty")

		ask := command("git push origin main")
		ask.Action.Reason = "Roll out v42"
		first, second, third, fourth := s.ask(ask), s.ask(command("make deploy")), s.ask(command("rm -rf old")), s.ask(command("make notify"))
		b.sees(cardOf(first), "git push origin main", "deploy-bot", "release-42", "In the agent’s words\nRoll out v42", "Expires in 1 h")
		b.until(`document.title == "(4) Inbox · nod"`)
		b.expectButtons(cardOf(first), "Approve, Cancel, Stop All")

		b.tap(cardOf(second), "Approve")
		b.sees(cardOf(second), "Approved by alice", "via web")
		b.expectButtons(cardOf(second), "")
		s.expect(second, "approved by alice")
		s.expect(first, "pending")
		b.until(`document.title == "(3) Inbox · nod"`)
		b.inspect("inbox")

		b.tap(cardOf(first), "Cancel")
		b.sees(cardOf(first), "Cancelled by alice")
		b.tap(cardOf(third), "Stop All")
		b.sees(cardOf(fourth), "Stopped by alice", "Nothing more will be approved")
		s.expect(fourth, "stopped by alice")
		b.until(`document.title == "Inbox · nod"`)
		b.inspect("stopped")

		b.tap(cardOf(third), "Resume")
		b.sees("#toast", "resumed")
		s.expect(s.ask(command("make again")), "pending")

		b.tap("main", "Send a test request")
		b.sees("#cards", "A test request", "Sent by alice")
	})
}
