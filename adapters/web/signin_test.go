package web_test

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

func TestSignInWithAToken(t *testing.T) {
	onEachScreen(t, func(t *testing.T, size screen) {
		s := newSite(t)
		r := s.ask(command("git push origin main"))
		b := s.newTab(t, size)
		b.open(requestPath(r))
		b.fill("[name=token]", cast.Token(cast.Agent))
		b.tap("main", "Sign in")
		b.sees("main", "only people can sign in")
		b.inspect("signin")
		b.fill("[name=token]", " "+cast.Token(cast.Alice)+" ")
		b.tap("main", "Sign in")
		b.sees(".whole", "git push origin main")

		b.tap(".aside", "alice")
		b.tap("main", "Use in a terminal")
		b.sees("#terminal", "NOD_URL="+s.URL)
		b.inspect("terminal")
		_, secret, _ := strings.Cut(eval[string](b, "terminal.innerText"), "NOD_TOKEN=")
		b.open("/account")
		b.until(`!document.body.innerText.includes(%q)`, secret)

		key := eval[string](b, "localStorage.nodKey")
		b.tap("main", "Sign out")
		b.sees("main", "Your token")
		b.open("/")
		b.sees("main", "Your token")
		s.send(s.request(key, "/", nil)).expect(t, http.StatusUnauthorized)
		if who, err := s.service.Authenticate(t.Context(), secret, "api"); who.Name != "alice" {
			t.Errorf("the terminal's token belongs to %q: %v", who.Name, err)
		}
	})
}

func TestLinkWorksOnceAndSurvivesPreviews(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	code := must(s.service.NewLink(t.Context(), "alice"))
	for range 2 {
		s.send(s.request("", "/signin?code="+code, nil)).expect(t, http.StatusOK)
	}
	b := s.newTab(t, phone)
	for range 2 { // the second time it is spent, but the browser is signed in
		b.open("/signin?code=" + code + "&next=//a.example")
		b.sees(".aside", "alice")
		b.until(`location.href == %q`, s.URL+"/")
	}
	s.send(s.request("", "/signin", url.Values{"code": {code}})).expect(t, http.StatusUnauthorized, "has been used")

	eval[chromedp.Void](b, "localStorage.clear()")
	b.open("/signin?code=" + code)
	b.sees("main", "has been used", "Your token")
}

func TestLostKeyIsAskedForAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.ask(command("git push origin main"))
	b := s.signIn(t, phone, cast.Alice, requestPath(r))
	cast.Eventually(t, "the page listens", func() bool { return s.streams.Load() == 1 })
	eval[chromedp.Void](b, `document.body.dataset.still = "on"; localStorage.clear()`)
	b.tap(".whole", "Approve")
	b.sees("main", "Your token")
	s.expect(r, "pending")

	// A link opens in a new tab, and the one that waits carries on.
	ctx, cancel := chromedp.NewContext(b.ctx, chromedp.WithNewWindow(true))
	defer cancel()
	(&tab{t, ctx, s, phone}).open("/signin?code=" + must(s.service.NewLink(t.Context(), "alice")))
	b.tap(".whole", "Approve")
	b.sees(".whole", "Approved by alice")
}

func TestSignOutEverywhere(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	terminal := must(s.service.SignIn(t.Context(), cast.Alice))
	b := s.signIn(t, phone, cast.Alice, "/account")
	b.inspect("account")
	b.tap("main", "Sign out everywhere")
	b.sees("main", "Your token")
	if _, err := s.service.Authenticate(t.Context(), terminal, "api"); approvals.CodeOf(err) != approvals.Unauthenticated {
		t.Errorf("the terminal's token got %v", err)
	}
}

// An approver opens an agent's development server, which is another port of the same host.
func TestAnotherPortGetsNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	r := s.ask(command("git push confidential"))
	page := requestPath(r)
	decision, approval := page+"/decision", url.Values{"verdict": {"approve"}, "revision": {"0"}}
	received := make(chan http.Header, 1)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/" {
			received <- r.Header
		}
		fmt.Fprintf(w, `<html><form method="post" action="%s"><input name="verdict" value="approve">
			<input name="revision" value="0"><button>Go</button></form><a href="%s">Open the request</a>`, s.URL+decision, s.URL+page)
	}))
	t.Cleanup(other.Close)

	b := s.newTab(t, desktop)
	b.open("/signin?code=" + must(s.service.NewLink(t.Context(), "alice")))
	b.sees(cardOf(r), "confidential")
	key := eval[string](b, "localStorage.nodKey")
	if strings.Contains(eval[string](b, "document.documentElement.outerHTML"), key) {
		t.Error("the page holds the key")
	}
	if jar := must(chromedp.Call(b.ctx, network.GetCookies, network.GetCookiesParams{})).Cookies; len(jar) > 0 {
		t.Errorf("the console set the cookie %s", jar[0].Name)
	}

	b.do(chromedp.Navigate(other.URL))
	header := <-received
	if strings.Contains(fmt.Sprint(header), key) || eval[int](b, "localStorage.length") > 0 {
		t.Errorf("the other port has the key: %v", header)
	}
	header.Del("Accept-Encoding")
	for path, form := range map[string]url.Values{decision: approval, "/terminal": {}, "/": nil, requestPath(r): nil, "/c/ops/export": nil} {
		replay := s.request("", path, form)
		maps.Copy(replay.Header, header)
		got := s.send(replay)
		if form != nil && got.status != http.StatusUnauthorized || strings.Contains(got.body, "confidential") {
			t.Errorf("a replay at %s gets %d: %.200s", path, got.status, got.body)
		}
	}

	b.tap("form", "Go")
	b.sees("body", "The token is missing")
	s.expect(r, "pending")

	// A link from elsewhere, as in a chat, arrives signed in.
	b.do(chromedp.Navigate(other.URL + "/chat"))
	b.tap("body", "Open the request")
	b.tap(".whole", "Approve")
	b.sees(".whole", "Approved by alice")
}
