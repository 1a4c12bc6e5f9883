//go:build unix

package faults

import (
	"slices"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// These are the steps of tests that tell one story. Each fails the test if it cannot be taken.

// command is an ask that needs a person, unless the command only reads.
func command(session, text string) approvals.Ask {
	return approvals.Ask{Session: session, Action: approvals.Action{Kind: risk.KindCommand, Data: text}}
}

func (r *rig) ask(ask approvals.Ask) approvals.Request {
	r.Helper()
	return r.do(nodtest.Agent, "/requests", ask)
}

func (r *rig) decide(person string, request approvals.Request, d approvals.Decision) {
	r.Helper()
	r.do(person, requestPath(request.ID)+"/decision", d)
}

// want waits for a request's outcome, unless it is to be pending.
func (r *rig) want(id string, status approvals.Status) approvals.Request {
	r.Helper()
	got := r.do(nodtest.Alice, requestPath(id), nil)
	if status != approvals.Pending {
		r.eventually(id+" settles", func() bool {
			got = r.do(nodtest.Alice, requestPath(id)+"?wait=1s", nil)
			return got.Status != approvals.Pending
		})
	}
	if got.Status != status {
		r.Fatalf("%q is %s, want %s", got.Gist, got.Explain(), status)
	}
	return got
}

// enqueue posts an ask, and returns its reply's key.
func (r *rig) enqueue(ask approvals.Ask) string { return r.post(r.patience(), nodtest.Agent, ask) }

// takenUp waits for the request that a queue entry with a key makes.
func (r *rig) takenUp(key string) approvals.Request {
	r.Helper()
	var a answer
	ctx := r.patience()
	r.eventually(key+" is taken up", func() bool {
		a, _ = r.call(ctx, nodtest.Agent, requestPath("key:"+key), nil)
		return a.ID != ""
	})
	return a.Request
}

func (r *rig) wantReply(key string, status approvals.Status) {
	r.Helper()
	if a := r.reply(r.patience(), key); a.Status != status {
		r.Fatalf("the reply is %s %s, want %s", a.Status, a.Error, status)
	}
}

// part waits until a room shows a card, panel or notice.
func (r *rig) part(room *room, id string) chattest.Message {
	r.Helper()
	m, ok := room.await(r.patience(), id)
	if !ok {
		r.Fatalf("%s never showed %s", room.Name(), id)
	}
	return m
}

// tap presses a button as alice, until that is acknowledged.
func (r *rig) tap(room *room, m chattest.Message, part, label string) {
	r.Helper()
	b, ok := button(m, part, label)
	if !ok {
		r.Fatalf("no button %q in %+v", label, m)
	}
	ctx := r.patience()
	r.eventually("the tap is acknowledged", func() bool { return room.Tap(ctx, room.User(1), m, b) == nil })
}

func (r *rig) tapCard(room *room, request approvals.Request, label string) {
	r.Helper()
	r.tap(room, r.part(room, request.ID), request.ID, label)
}

// wantCards waits until each room has exactly one card for a request, with a status.
func (r *rig) wantCards(request approvals.Request, status approvals.Status) {
	r.Helper()
	for _, room := range r.rooms {
		r.eventually(room.Name()+" shows one card that is "+string(status), func() bool {
			return slices.Equal(room.shown()[request.ID], []approvals.Status{status})
		})
	}
}

// approveInChat takes one request all the way.
func (r *rig) approveInChat(ask approvals.Ask) {
	r.Helper()
	request := r.ask(ask)
	r.tapCard(r.rooms[0], request, "Approve")
	r.want(request.ID, approvals.Approved)
}
