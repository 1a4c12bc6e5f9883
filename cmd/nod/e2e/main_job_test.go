package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

func TestQueueToCardToReply(t *testing.T) {
	each(t, onlyRedis, func(r *rig) {
		for label, want := range map[string]approvals.Status{
			"Approve": approvals.Approved, "Cancel": approvals.Cancelled, "Stop All": approvals.Stopped,
		} {
			entry := r.post(`{"session":"` + label + `","action":{"summary":"To be ` + string(want) + `"}}`)
			r.tap(r.card("To be "+string(want), "Expires"), label)
			if by := r.reply(entry, want).DecidedBy; len(by) != 1 || by[0] != nodtest.Alice {
				r.Errorf("%s was decided by %v", want, by)
			}
			r.card("To be "+string(want), "by alice")
		}

		r.reply(r.post(`{"session":"Stop All","action":{"kind":"command","data":"ls"}}`), approvals.Stopped)
		if expired := r.reply(r.post(`{"timeout":"3s","action":{"summary":"To expire"}}`), approvals.Expired); len(expired.DecidedBy) > 0 {
			r.Errorf("an expiry names %v", expired.DecidedBy)
		}
		r.card("To expire", "Expired")
		r.must(r.server.Stop())
	})
}

func TestBadInputDisturbsNobody(t *testing.T) {
	t.Parallel()
	r := newRig(t, "redis", "slack")
	good := r.post(`{"action":{"summary":"A good one"}}`)
	for body, cause := range map[string]string{
		`{"action":`: "invalid JSON",
		`{"action":{"summary":"x"},"colour":"red"}`:                  `"colour"`,
		`{"action":{"summary":"x"},"timeout":"soon"}`:                `"soon"`,
		`{"action":{"summary":"` + strings.Repeat("x", 5000) + `"}}`: "4 KiB",
	} {
		if got := r.reply(r.post(body), "invalid").Error; !strings.Contains(got, cause) {
			r.Errorf("the error %q does not name %s", got, cause)
		}
	}
	r.tap(r.card("A good one", "Expires"), "Approve")
	r.reply(good, approvals.Approved)
}

func TestKillLosesNothing(t *testing.T) {
	each(t, bothStores, func(r *rig) {
		first := r.ask("Before the crash", "--session", "s")
		old := r.card("Before the crash", "Expires")
		second := r.ask("At the crash", "--session", "t")
		r.card("At the crash", "Expires")
		r.server.Kill() // most likely before it has noted that card
		var entry string
		if r.redis != nil {
			r.redis.Kill()
			r.redis.Restart()
			entry = r.post(`{"action":{"summary":"During the crash"}}`)
		}
		r.must(r.server.Restart())

		r.tap(old, "Approve")
		r.exits(first, 0)
		r.card("Before the crash", "Approved")
		r.tap(r.card("At the crash", "Expires"), "Stop All")
		r.exits(second, 12)
		r.card("At the crash", "Stopped")
		if entry != "" {
			r.tap(r.card("During the crash", "Expires"), "Cancel")
			r.reply(entry, approvals.Cancelled)
		}

		r.server.Kill()
		r.must(r.server.Restart())
		r.exits(r.launch(r.server.Command(nodtest.Agent, "exec", "--session", "t", "--", "ls")), 12)
		r.exits(r.launch(r.server.Command(nodtest.Alice, "audit", "verify")), 0)
	})
}

func TestInterruptWithdraws(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	asking := r.ask("Never mind")
	r.card("Never mind", "Expires")
	r.must(asking.Process.Signal(os.Interrupt))
	r.exits(asking, 13)
	r.card("Never mind", "Withdrawn")
}

func TestOneApprovalIsTwoCalls(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	asking := r.ask("Two calls")
	r.tap(r.card("Two calls", "Expires"), "Approve")
	r.exits(asking, 0)
	r.card("Two calls", "Approved")
	r.must(r.server.Stop())
	if posts, edits, finds := r.chat.Calls(chattest.Post), r.chat.Calls(chattest.Edit), r.chat.Calls(chattest.Find); posts != 1 || edits != 1 || finds != 0 {
		r.Errorf("%d posts, %d edits and %d searches", posts, edits, finds)
	}
}

func TestSurvivorTakesOver(t *testing.T) {
	each(t, onlyRedis, func(r *rig) {
		entry := r.post(`{"session":"s","action":{"summary":"With the first"}}`)
		old := r.card("With the first", "Expires")
		survivor := r.start()
		r.server.Kill()
		r.server = survivor

		next := r.post(`{"session":"s","action":{"summary":"With the second"}}`)
		if card := r.card("With the second", "Expires"); card.Thread != old.Thread {
			r.Error("the survivor opened a second thread")
		}
		r.tap(old, "Approve")
		r.reply(entry, approvals.Approved)
		r.card("With the first", "Approved")
		r.tap(r.card("With the second", "Expires"), "Cancel")
		r.reply(next, approvals.Cancelled)
	})
}

func TestUndeliveredIsLoggedAndTold(t *testing.T) {
	each(t, onlyRedis, func(r *rig) {
		r.chat.Inject(chattest.Post, chattest.Forbidden, -1)
		r.post(`{"action":{"summary":"Stuck"}}`)
		approvalstest.Eventually(r.T, "the log says so", func() bool { return strings.Contains(r.site.Log(), "not delivered") })
		if note := r.reply(r.post(`{"timeout":"300ms","action":{"summary":"Unseen"}}`), approvals.Expired).Note; !strings.Contains(note, "not delivered") {
			r.Errorf("the note is %q", note)
		}
	})
}
