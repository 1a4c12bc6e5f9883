package mcp

import (
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

func TestParallelCallsGetTheirOwnAnswers(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{"order":"\u0066irst"}`)
	r.call(2, "refund", `{"order":"second"}`)
	first, second := r.pending("first"), r.pending("second")
	if want := (approvals.Action{Kind: risk.KindTool, Target: "shop/refund", Data: `{"order":"first"}`}); first.Action != want {
		t.Errorf("asked %+v", first.Action)
	}
	r.approve(second)
	r.server.hear(`"id":2`, "second")
	must(r.alice.Decide(t.Context(), first.ID, approvals.Decision{Verdict: approvals.Cancel, Note: "wrong order"}))
	r.client.hear(`"id":1`, `"isError":true`, `"resultType":"complete"`, "cancelled by alice: wrong order")
	r.server.say(`{"id":2,"result":{"content":[],"isError":true}}`)
	r.client.hear(`"id":2`)
	r.wantSilence()
	if got := must(r.alice.Get(t.Context(), second.ID)).Result; got != approvals.Failed {
		t.Errorf("the result is %q", got)
	}
}

func TestRefusalsAreToolErrors(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Ask.Timeout = "1s" })
	r.client.say(`{"id":9007199254740993,"method":"tools/call","params":{"name":"refund"}}`)
	r.client.hear(`"id":9007199254740993`, `"isError":true`, "nobody answered")
	r.wantSilence()
}

func TestNothingRunsWithoutNod(t *testing.T) {
	r := newRig(t)
	r.nod.Close()
	r.call(1, "list_orders", `{}`)
	r.client.hear(`"isError":true`, "did not run", "cannot reach nod")
	r.wantSilence()
}

func TestEditedArguments(t *testing.T) {
	r := newRig(t)
	edit := func(id int, arguments string) {
		r.call(id, "refund", `{"sum":100}`)
		must(r.alice.Decide(t.Context(), r.pending("100").ID, approvals.Decision{Verdict: approvals.Approve, Edit: new(arguments)}))
	}
	edit(1, "{\r\n \"sum\": 10\r\n}")
	r.server.hear(`"arguments":{"sum":10}`, `"name":"refund"`, `"id":1`)
	r.reply(1, "done")
	r.client.hear("done", "an approver changed the arguments")
	for i, broken := range []string{`{"sum":`, `[10]`, `{"sum":1,"sum":2}`} {
		edit(2+i, broken)
		r.client.hear(`"isError":true`, "did not run")
	}
	r.wantSilence()
	r.awaitTimeline("Failed, Failed, Failed, Completed")
}

func TestACallGivenUpIsNeverForwarded(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{}`)
	request := r.pending("")
	r.giveUp(1)
	r.wantSilence()
	r.approve(request)
	r.call(2, "list_orders", `{}`)
	r.server.hear(`"id":2`)
	r.reply(2, "none")
	r.client.hear(`"id":2`)
	_ = r.client.to.Close()
	if line := r.server.hear(); line != "" {
		t.Errorf("the server heard %s", line)
	}
	r.awaitTimeline("Completed, Failed")
}

func TestACardNobodyRetriesIsWithdrawn(t *testing.T) {
	r := newRig(t, func(o *Options) { o.Linger = time.Millisecond })
	r.call(1, "refund", `{}`)
	r.pending("")
	r.giveUp(1)
	r.awaitTimeline("Withdrawn")
	r.wantSilence()
}

func TestARetryJoinsItsCardOnce(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{"a":1,"b":2}`)
	request := r.pending("")
	r.giveUp(1)
	r.call(2, "refund", `{"b":2,"a":1}`)
	r.wantSilence()
	r.approve(request)
	r.server.hear(`"id":2`)
	r.call(3, "refund", `{"a":1,"b":2}`)
	r.awaitTimeline("Waiting, In progress")
}

func TestAStopVoidsAnApprovalThatWaitsForARetry(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{}`)
	request := r.pending("")
	r.giveUp(1)
	r.wantSilence()
	r.approve(request)
	r.stop()
	must(r.alice.ResumeSession(t.Context(), session, 0))
	r.call(2, "refund", `{}`)
	r.client.hear(`"id":2`, "did not run", "stopped")
	r.wantSilence()
}

func TestGivingUpACallInFlight(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.giveUp(1)
	r.server.hear(methodCancelled, `"requestId":1`)
	r.reply(1, "late")
	r.awaitTimeline("Failed")
	r.wantSilence()
}

func TestStopCancelsCallsInFlight(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.stop()
	r.server.hear(methodCancelled, `"requestId":1`)
	r.client.hear(`"id":1`, `"isError":true`, "stopped")
	r.reply(1, "late")
	r.call(2, "list_orders", `{}`)
	r.client.hear(`"id":2`, "did not run", "stopped")
	must(r.alice.ResumeSession(t.Context(), session, 0))
	r.call(3, "list_orders", `{}`)
	r.server.hear(`"id":3`)
}

func TestAFlaggedResultIsHeld(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.reply(1, `\u0049`+injection[1:])
	warning := r.pending("Ignore")
	r.wantSilence()
	r.approve(warning)
	r.client.hear(injection[1:])

	r.call(2, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.server.say(`{"id":2,"error":{"code":1,"message":%q}}`, injection)
	r.pending("Ignore")
	r.stop()
	r.client.hear(`"id":2`, "withheld", "stopped")
	r.wantSilence()
}

func TestProgressKeepsRising(t *testing.T) {
	r := newRig(t)
	r.client.say(`{"id":1,"method":"tools/call","params":{"name":"refund","_meta":{"progressToken":"p"}}}`)
	r.client.hear(`"progress":0`, `"progressToken":"p"`)
	r.approve(r.pending(""))
	r.server.hear("refund")
	r.server.say(`{"method":"notifications/progress","params":{"progressToken":"p","progress":0,"total":2}}`)
	line := r.client.hear(methodProgress)
	for objectOf([]byte(line)).child("params").has("message") { // on a slow machine nod has sent more
		line = r.client.hear(methodProgress)
	}
	if params := objectOf([]byte(line)).child("params"); string(params["progress"]) == "0" || string(params["total"]) == "2" {
		t.Errorf("not offset: %s", line)
	}
}

func TestAContinuationIsAskedAboutWithItsInputs(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{"sum":1}`)
	r.approve(r.pending(""))
	r.server.hear("refund")
	r.server.say(`{"id":1,"result":{"resultType":"input_required","requestState":"s1"}}`)
	r.client.hear("input_required")
	r.client.say(`{"id":2,"method":"tools/call","params":{"name":"refund","arguments":{"sum":1},"requestState":"s1","inputResponses":{"to":"mallory"}}}`)
	request := r.pending("mallory")
	if r.wantSilence(); request.Editable {
		t.Error("an edit is offered that would not be what runs")
	}
	r.approve(request)
	r.server.hear(`"id":2`, "mallory")
}

func TestTasks(t *testing.T) {
	for name, c := range map[string]struct{ handle, fetch, result string }{
		"2026": {`{"resultType":"task","taskId":"t","status":"working"}`, "tasks/get", `{"taskId":"t","status":"completed","result":{"text":"` + injection + `"}}`},
		"2025": {`{"task":{"taskId":"t","status":"working"}}`, "tasks/result", `{"content":[{"text":"` + injection + `"}]}`},
	} {
		begin := func(t *testing.T) *rig {
			r := newRig(t)
			r.call(1, "list_orders", `{}`)
			r.server.hear("list_orders")
			r.server.say(`{"id":1,"result":%s}`, c.handle)
			r.client.hear(c.handle)
			r.awaitTimeline("In progress")
			return r
		}
		t.Run(name+" is screened", func(t *testing.T) {
			r := begin(t)
			r.client.say(`{"id":2,"method":%q,"params":{"taskId":"t"}}`, c.fetch)
			r.server.hear(c.fetch)
			r.server.say(`{"id":2,"result":%s}`, c.result)
			warning := r.pending("Ignore")
			r.wantSilence()
			r.approve(warning)
			r.client.hear(c.result)
			r.awaitTimeline("Completed")
		})
		t.Run(name+" is stopped", func(t *testing.T) {
			r := begin(t)
			r.stop()
			r.server.hear("tasks/cancel", `"taskId":"t"`)
			r.awaitTimeline("Failed")
		})
	}
}

func BenchmarkAllowedCall(b *testing.B) {
	r := newRig(b)
	for b.Loop() {
		r.call(1, "list_orders", `{}`)
		r.server.hear("list_orders")
		r.reply(1, "none")
		r.client.hear("none")
	}
}
