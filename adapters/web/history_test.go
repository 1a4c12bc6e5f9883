package web_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

func TestHistory(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t)
		s.decide(cast.Bob, s.ask(command("git push origin main")), approvals.Decision{Verdict: approvals.Approve})
		s.decide(cast.Alice, s.ask(command("git push --force")), approvals.Decision{Verdict: approvals.Cancel, Note: "=1+1 & open a PR"})
		s.report(s.ask(command("ls")), "")

		b := s.signIn(t, size, cast.Viewer, "/c/ops/history")
		b.sees("#events", "Approved by bob via api", "Cancelled by alice", "Session started")
		const chart = "Approved: 2, Cancelled: 1, Expired: 0, Stopped: 0, Withdrawn: 0"
		b.until(`document.querySelector("[role=img]").ariaLabel == %q`, chart)
		b.inspect("history")

		b.fill("[name=q]", "1+1 & OPEN")
		b.tap(".search", "Filters")
		b.fill("[name=since]", "last week")
		b.tap(".search", "Search")
		b.sees("[role=alert]", `"last week" is not a time`)
		b.fill("[name=since]", "7d")
		b.tap(".search", "Search")
		b.until(`events.children.length == 1`)
		b.sees("#events", "git push --force")
		b.inspect("search")

		download := s.get(cast.Viewer, eval[string](b, `%s.getAttribute("href")`, control("main", "CSV")))
		rows := must(csv.NewReader(strings.NewReader(download.body)).ReadAll())
		if len(rows) != 2 || !strings.Contains(download.body, "'=1+1") || !strings.HasPrefix(download.header.Get("Content-Disposition"), "attachment") {
			t.Errorf("the export of that search is %q", rows)
		}
		eval[bool](b, `!(HTMLAnchorElement.prototype.click = function () { window.saved = this.download })`)
		eval[bool](b, `!(URL.createObjectURL = (blob) => (blob.text().then((text) => (window.content = text)), "blob:"))`)
		b.tap("main", "CSV")
		b.until(`/^nod-ops-.*\.csv$/.test(saved) && content == %q`, download.body)
		b.tap("#events", "git push --force")
		b.sees(".whole", "Cancelled by alice")
	})
}

func TestHistoryPages(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for i := range 60 {
		s.ask(command(fmt.Sprintf("ls folder-%d.", i)))
	}
	first := s.get(cast.Viewer, "/c/ops/history?outcome=approved")
	next := regexp.MustCompile(`href="(\?before=[^"]*)"`).FindStringSubmatch(first.body)
	both := first.body + s.get(cast.Viewer, "/c/ops/history"+html.UnescapeString(next[1])).body
	for i := range 60 {
		if n := strings.Count(both, fmt.Sprintf("folder-%d.", i)); n != 1 {
			t.Errorf("request %d is listed %d times", i, n)
		}
	}
	s.get(cast.Viewer, "/c/ops/history?before=x").expect(t, http.StatusBadRequest, "not a log position")
	s.get(cast.Viewer, "/c/ops/export?format=pdf").expect(t, http.StatusBadRequest, "jsonl")
	s.get(cast.Viewer, "/c/ops/export?format=jsonl").expect(t, http.StatusOK, `"chain":`)
}
