package bot_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot/chattest"
)

// Agents have no chat account, so in a chat an agent is a stranger.
func TestWhoMayDoWhat(t *testing.T) {
	inEachChat(t, func(r *rig) {
		for _, c := range []struct {
			command string
			lowest  int // the last of alice, viewer and stranger who may
		}{
			{"help", stranger}, {"status", viewer}, {"history", viewer}, {"digest", viewer}, {"rules", viewer},
			{"mode", viewer}, {"login", viewer},
			{"mode auto", alice}, {"test", alice}, {"stop", alice}, {"stop all", alice}, {"resume", alice},
		} {
			for _, user := range []int{stranger, neighbour, viewer, alice} {
				if reply := r.command(user, "", c.command); says(reply, "You are not an approver") != (user > c.lowest) {
					r.Errorf("%s by user %d: %s", c.command, user, reply.Text)
				}
			}
		}

		asked := r.ask(command("s", "git push"))
		card := r.card(asked)
		before := must(r.ops.Head(r.ctx))
		for _, user := range []int{stranger, neighbour, viewer} {
			for _, b := range card.Buttons {
				if reply := r.press(user, card, asked.ID, b.Label, "You are not an approver"); reply.Private != r.User(user) {
					r.Errorf("the refusal went to %q", reply.Private)
				}
			}
		}
		r.want(asked, "pending")
		events := slices.DeleteFunc(must(r.ops.Events(r.ctx, approvals.LogRange{After: before, Limit: 100})), func(e approvals.Event) bool {
			return e.Type != approvals.EventRefused
		})
		if len(events) != 3*len(card.Buttons) {
			r.Errorf("%d refusals are on record, want %d", len(events), 3*len(card.Buttons))
		}
	})
}

func TestGroupsApprove(t *testing.T) {
	inEachChat(t, func(r *rig) {
		asked := r.ask(command("", "make"))
		card := r.card(asked)
		if !slices.Contains(card.Pings, r.Group(1)) {
			r.Errorf("the card alerts %v", card.Pings)
		}
		if r.chat.Name() == "slack" { // on Discord the tap itself brings the roles
			r.Inject(chattest.Member, chattest.ServerError, 1)
			r.press(stranger, card, asked.ID, "Approve", "could not check")
		}
		r.press(alice, card, asked.ID, "Approve", "not an approver")
		r.tap(stranger, card, asked.ID, "Approve")
		r.want(asked, "approved by "+r.chat.Name()+":"+r.User(stranger))
	}, func(r *rig) {
		kind := map[string]string{"slack": "slack-group:", "discord": "discord-role:"}[r.chat.Name()]
		r.settings.Channels["ops"].Approvers = []string{kind + r.Group(1)}
		r.SetGroup(r.Group(1), r.User(stranger))
	})
}

func TestStopFromAPhone(t *testing.T) {
	inEachChat(t, func(r *rig) {
		var requests []approvals.Request
		for i := range 6 {
			ask := command(fmt.Sprint("run-", i), "make")
			requests = append(requests, r.ask(ask))
			r.card(requests[i])
		}
		if status := r.command(viewer, "", "status", "6 requests waiting"); len(status.Links) != 6 {
			r.Errorf("status links to %v", status.Links)
		}
		older := r.press(alice, r.command(alice, "", "stop", "run-5"), "", "Older sessions", "run-1", "run-0")
		r.press(alice, older, "", "Stop All", "Stopped by alice", "run-1")
		r.want(requests[1], "stopped by alice")

		r.command(bob, r.panel(requests[2]).ID, "stop", "run-2")
		r.want(requests[2], "stopped by bob")
		r.want(requests[3], "pending")
		r.command(bob, r.panel(requests[2]).ID, "resume", "Resumed")

		r.command(alice, "", "  STOP   All ", "Nothing more is approved")
		r.want(r.ask(command("new", "ls")), "stopped by alice")
		r.part("s--1", "Stop All by alice", "Every agent in ops")
		r.panel(requests[0], "with the whole channel by alice")
		r.command(alice, "", "resume", "is resumed")
		r.want(r.ask(command("new", "ls")), "approved")
		r.press(alice, r.command(alice, "", "resume", "run-1"), "", "Resume", "Resumed")
	})
}

func TestFreeTextDecidesNothing(t *testing.T) {
	inEachChat(t, func(r *rig) {
		asked := r.ask(command("s", "make"))
		for _, text := range []string{"approve", "not ok", "no, don't approve", "disallow", "yes"} {
			r.command(alice, r.card(asked).Thread, text, "does not know", "/nod status")
		}
		r.want(asked, "pending")
	})
}

func TestPanelFollowsTheSession(t *testing.T) {
	inEachChat(t, func(r *rig) {
		read := r.ask(command("s", "ls -l"))
		r.panel(read, "deploy-bot", "shop", "Running", "mode ask", "In progress", "ls -l")
		must(r.ops.Report(r.ctx, approvalstest.Agent, read.ID, approvals.Report{Status: approvals.Failed}))
		r.press(alice, r.choose(alice, r.panel(read, "Failed"), "p-"+read.SessionID, "Change mode"), "", "full", "everything runs unasked")
		r.command(viewer, "", "status", "mode full")

		must(r.ops.Attach(r.ctx, approvalstest.Agent, approvals.Attachment{Runner: "p", Session: "s", CanUndo: true}))
		edit := r.ask(approvals.Ask{Session: "s", Action: approvals.Action{Kind: risk.KindEdit, Target: "/work/a.go", Data: "--- a.go\n+++ a.go\n@@ -1 +1 @@\n-old\n+new\n"}})
		must(r.ops.Report(r.ctx, approvalstest.Agent, edit.ID, approvals.Report{Status: approvals.Completed}))
		panel := r.panel(read, "mode full", "everything runs unasked", "Completed")
		files := func() chattest.Message {
			return r.choose(alice, panel, "p-"+read.SessionID, "Changed files and Undo", "/work/a.go", "+1 −1")
		}
		r.press(alice, files(), "", "Diff", "-old\n+new")
		r.press(alice, files(), "", "Undo", "Undo requested")
		if undo := must(r.ops.Session(r.ctx, read.SessionID)).Undo; undo.Path != "/work/a.go" {
			r.Errorf("the process is asked for %+v", undo)
		}

		r.tap(alice, panel, "", "Stop All")
		r.panel(read, "Stop requested", "Completed: 1", "Failed: 1")
		must(r.ops.Detach(r.ctx, approvalstest.Agent, read.SessionID, "p"))
		r.panel(read, "Stopped by alice", "Confirmed")
	})
}

func TestHistoryIsPagedAndFiltered(t *testing.T) {
	inEachChat(t, func(r *rig) {
		for i := range 20 {
			asked := r.ask(command("s", fmt.Sprintf("make t%02d", i)))
			if r.card(asked); i%2 == 0 {
				r.decide(asked, approvals.Approve)
			} else {
				must(r.ops.Decide(r.ctx, approvalstest.Bob, asked.ID, approvals.Decision{Verdict: approvals.Cancel}))
			}
		}
		first := r.command(viewer, "", "history", "Cancelled by bob", "Approved by alice", "t19", "t12")
		if strings.Index(first.Text, "t19") > strings.Index(first.Text, "t18") || says(first, "t11") || len(first.Links) == 0 {
			r.Errorf("the first page is %+v", first)
		}
		for _, filter := range []string{"person:bob", "Cancelled 7d", "agent deploy-bot by=bob", "<@" + r.User(bob) + ">"} {
			page := r.command(viewer, "", "history "+filter, "t19", "t05")
			if next := r.press(viewer, page, "", "Older", "t03", "t01"); says(page, "alice") || says(next, "alice") || len(next.Buttons) > 0 {
				r.Errorf("%s: %s, then %s", filter, page.Text, next.Text)
			}
		}
		r.command(viewer, "", "history mail-bot", "Nothing matches")
		r.command(viewer, "", "history 2020-01-01", "Nothing matches")
		r.command(viewer, "", "history 2020-01", "Nothing matches")
		r.command(viewer, "", "history since 2020-01", "t19")
		r.command(viewer, "", "history week", "t19")
		r.command(viewer, "", "history lately", "no agent, person, outcome or period")
		only := r.ask(command("t", "make only"))
		thread := r.card(only).Thread
		r.decide(only, approvals.Approve)
		r.command(viewer, thread, "history", "this session", "make only")
	})
}

func TestDigests(t *testing.T) {
	inEachChat(t, func(r *rig) {
		digests := func() []chattest.Message {
			return r.showing(func(m chattest.Message) bool { return strings.HasPrefix(m.Parts[0], "d-") })
		}
		r.eventually("the tally has begun", func() bool { return must(r.store.Get(r.ctx, "ops", "digest")).Records[0].Version != "" })
		r.stop() // so that one digest has to cover all of this
		r.decide(r.ask(command("s", "make a")), approvals.Approve)
		r.ask(command("s", "ls"))
		r.ask(command("s", "make waiting"))
		late := command("t", "make late")
		late.PostedAt = timeAgo("2h")
		must(r.ops.StopSession(r.ctx, approvalstest.Bob, r.ask(late).SessionID))

		r.start()
		r.eventually("a digest is posted", func() bool { return len(digests()) > 0 })
		want := []string{"digest", "2 approved, 1 expired", "Ran without asking: 1", "People took", "deploy-bot (4)", "Stops: 1", "make late", "Still waiting: 1", "make waiting", "Audit head"}
		if !says(digests()[0], want...) {
			r.Errorf("the digest says %s", digests()[0].Text)
		}

		r.stop()
		r.start()
		r.ask(command("u", "ls"))
		r.eventually("the next one is posted", func() bool { return len(digests()) > 1 })
		if all := digests(); len(all) != 2 || !says(all[1], "Outcomes: 1 approved\n") {
			r.Errorf("the digests are %+v", all)
		}
	}, func(r *rig) { r.settings.Channels["ops"].Digest = "@every 1s" })
}

func TestLoginLinkIsPrivate(t *testing.T) {
	inEachChat(t, func(r *rig) {
		reply := r.command(viewer, "", "login")
		service := approvals.New(r.store, r.settings, approvalstest.Log(r.T))
		secret := must(service.Redeem(r.ctx, must(url.Parse(reply.Links[0])).Query().Get("code")))
		if by := must(service.Authenticate(r.ctx, secret, "web")); by.Name != "audra" || reply.Private != r.User(viewer) {
			r.Errorf("the link signs in %s, and went to %q", by.Name, reply.Private)
		}
	})
}
