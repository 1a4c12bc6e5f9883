package web_test

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/web"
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

		b.tap("main", "Sign out")
		b.sees("main", "Your token")
		b.open("/")
		b.sees("main", "Your token")
		if who, err := s.service.Authenticate(t.Context(), secret, "api"); who.Name != "alice" {
			t.Errorf("the terminal's token belongs to %q: %v", who.Name, err)
		}
	})
}

func cookieOf(t *testing.T, header http.Header) *http.Cookie {
	t.Helper()
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	if err != nil {
		t.Fatal(err)
	}
	return cookie
}

func TestLinkWorksOnceAndSurvivesPreviews(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	code := must(s.service.NewLink(t.Context(), "alice"))
	for range 2 {
		if preview := s.send(s.request("", "/signin?code="+code, nil)); preview.status != http.StatusOK || preview.header.Get("Set-Cookie") != "" {
			t.Fatalf("a preview got %d %v", preview.status, preview.header)
		}
	}
	form := url.Values{"code": {code}}
	secret := cookieOf(t, s.send(s.request("", "/signin", form)).header).Value
	s.send(s.request(secret, "/", nil)).expect(t, http.StatusOK, "alice")
	s.send(s.request("", "/signin", form)).expect(t, http.StatusUnauthorized, "has been used")
	s.send(s.request(secret, "/signin", form)).expect(t, http.StatusSeeOther)

	s.send(s.request(secret, "/signout", url.Values{})).expect(t, http.StatusSeeOther)
	s.send(s.request(secret, "/", nil)).expect(t, http.StatusSeeOther)
}

func TestSignInStaysOnTheSite(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for next, want := range map[string]string{
		"/c/ops/history?q=a": "/c/ops/history?q=a",
		"":                   "/",
		"https://a.example":  "/",
		"//a.example":        "/",
		`/\a.example`:        "/",
		`/x/../\a.example`:   "/",
		"/\t/a.example":      "/",
	} {
		got := s.send(s.request("", "/signin", url.Values{"token": {cast.Token(cast.Alice)}, "next": {next}}))
		if got := got.header.Get("Location"); got != want {
			t.Errorf("next %q leads to %q, want %q", next, got, want)
		}
	}
}

func TestCookie(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for public, secure := range map[string]bool{"http://nod.example": false, "https://nod.example/": true} {
		// As a proxy passes it on, with another Host.
		r, w := s.request("", "/signin", url.Values{"token": {cast.Token(cast.Alice)}}), httptest.NewRecorder()
		r.Header.Set("Origin", strings.TrimSuffix(public, "/"))
		web.New(s.service, web.Options{URL: public, Log: slog.Default()}).ServeHTTP(w, r)
		cookie := cookieOf(t, w.Header())
		if !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode || cookie.Secure != secure || cookie.Value == cast.Token(cast.Alice) {
			t.Errorf("%s sets the cookie %s", public, cookie)
		}
	}
}
