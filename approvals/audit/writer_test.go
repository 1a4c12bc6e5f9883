package audit_test

import (
	"encoding/csv"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/storetest"
)

func TestFormats(t *testing.T) {
	t.Parallel()
	c := still(t, storetest.Bolt(t))
	fill(t, c, 0, 2)
	for format, want := range map[audit.Format]string{
		audit.Table: "" +
			"TIME                      EVENT              AGENT           SESSION           BY              WHAT\n" +
			"2026-03-01 00:00:01 UTC   approved           deploy-bot      release-42        alice           terraform apply plan-0.out\n",
		audit.CSV: "" +
			"position,at,type,agent,session,session_id,request,kind,class,gist,by,via,note,mode,waited_ms,summary,target,data,data_sha256,reason\n" +
			"1772323201000-0,2026-03-01T00:00:01.000Z,approved,deploy-bot,release-42,k3jd8s7ahq2m4n5b6v7c,00000000000000000000000000," +
			"command,impact,terraform apply plan-0.out,alice,slack,,,1000,,,,,\n",
		audit.JSONLines: string(must(json.Marshal(collect(t, audit.Events(t.Context(), c, audit.Filter{}))[1]))(t)) + "\n",
	} {
		for _, f := range []audit.Filter{{Since: at(1).Time()}, {Person: "alice"}} {
			if got := export(t, c, f, format); got != want {
				t.Errorf("%s: got\n%swant\n%s", format, got, want)
			}
		}
	}
	if _, err := audit.ParseFormat("xml"); approvals.CodeOf(err) != approvals.Invalid {
		t.Errorf("xml: %v", err)
	}
}

func TestAgentsTextStaysText(t *testing.T) {
	t.Parallel()
	c := still(t, storetest.Bolt(t))
	texts := []string{
		"=1+1", "+1", "-1", "@SUM(A1)", " \t=1", "\r=1", "＝1", `a;=1`, `a;"=1"`, "a\n=1", "a\t=1", `",=1`,
		"\x1b[2J", "\u009b2J", "\x1b]0;title\a", "a\u202eb", "a\nforged row", "%s%n",
	}
	for _, text := range texts {
		record(t, c, approvals.Event{
			Type: approvals.EventRequested, Agent: text, Session: text, Request: text, Gist: text, Note: text, By: []string{text},
			Action: &approvals.Action{Summary: text, Target: text, Data: text, Reason: text},
		})
	}
	for format, heading := range map[audit.Format]int{audit.Table: 1, audit.CSV: 1, audit.JSONLines: 0} {
		for _, f := range []audit.Filter{{}, {Type: approvals.EventRequested}} {
			if out := export(t, c, f, format); approvals.Visible(out) != out || strings.Count(out, "\n") != len(texts)+heading {
				t.Errorf("%s: %q", format, out)
			}
		}
	}
	for _, cell := range slices.Concat(must(csv.NewReader(strings.NewReader(export(t, c, audit.Filter{}, audit.CSV))).ReadAll())(t)...) {
		for part := range strings.SplitSeq(cell, ";") {
			if strings.IndexAny(strings.TrimLeft(part, ` "`), "=+-@＝\t\r") == 0 {
				t.Errorf("%q holds a formula", cell)
			}
		}
	}
	wantIntact(t, verifyLines(t, exportLines(t, c), ""), len(texts))
}
