package web_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

func (s *site) bench(b *testing.B, name, path string) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			s.get(cast.Alice, path).expect(b, http.StatusOK)
		}
	})
}

func BenchmarkMany(b *testing.B) {
	for _, n := range []int{1_000, approvals.MaxChannelPending} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s := newSite(b)
			const sessions = 100
			var wg sync.WaitGroup
			for session := range sessions {
				wg.Go(func() {
					settled, pending := command("ls"), command("git push origin main")
					settled.Session, pending.Session = fmt.Sprint(session), fmt.Sprint(session)
					for range n / sessions {
						s.ask(settled)
						s.ask(pending)
					}
				})
			}
			wg.Wait()
			s.bench(b, "inbox", "/")
			s.bench(b, "history", "/c/ops/history")
			s.bench(b, "session", "/c/ops/sessions/"+approvals.SessionID(cast.Agent.Name, "0"))
		})
	}
}

func BenchmarkLargeDiffs(b *testing.B) {
	s := newSite(b)
	const lines = "-timeout = 30 seconds\n+timeout = 30 minutes\n keep this line as it is\n"
	var r approvals.Request
	shown := url.Values{}
	for range 20 {
		r = s.ask(edit("/etc/app.conf", strings.Repeat(lines, approvals.MaxDataBytes/len(lines))))
		shown.Add("shown", "ops "+r.ID+" 0 true")
	}
	s.bench(b, "inbox", "/")
	s.bench(b, "refresh", "/?"+shown.Encode())
	s.bench(b, "request", requestPath(r))
}
