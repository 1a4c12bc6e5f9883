package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// via is where people act, as the record names it.
const via = "web"

// cookie returns the sign-in cookie without its value.
func (v *visit) cookie() *http.Cookie {
	cookie := &http.Cookie{
		Name: "nod", Path: "/", HttpOnly: true, MaxAge: int(approvals.SignInLife.Seconds()),
		SameSite: http.SameSiteLaxMode, // a link from a chat must arrive signed in
	}
	if v.https || v.r.TLS != nil {
		cookie.Name, cookie.Secure = "__Host-nod", true // no other subdomain can set this name
	}
	return cookie
}

func (v *visit) secret() string {
	cookie, err := v.r.Cookie(v.cookie().Name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

func (v *visit) authenticate() (err error) {
	if v.person, err = v.service.Authenticate(v.ctx, v.secret(), via); err == nil && v.person.Agent {
		return approvals.Errorf(approvals.Forbidden, "the console is for people, and that is an agent's token")
	}
	return err
}

type signInForm struct{ Code, Next, Problem string }

// signInPage never redeems a code, since link previews fetch it too. The script posts the form.
func signInPage(v *visit) error {
	form := signInForm{Code: v.query("code"), Next: localPath(v.query("next"))}
	return v.write(http.StatusOK, "signin", page[signInForm]{frame{Title: "Sign in"}, form})
}

func signIn(v *visit) error {
	if err := v.parseForm(64 << 10); err != nil {
		return err
	}
	next := localPath(v.field("next"))
	secret, err := v.newSecret()
	switch {
	case err == nil:
		cookie := v.cookie()
		cookie.Value = secret
		http.SetCookie(v.w, cookie)
		return v.redirect(next)
	case approvals.CodeOf(err) == approvals.Unavailable:
		return err
	case v.field("code") != "" && v.authenticate() == nil: // the same link, opened again
		return v.redirect(next)
	}
	status, _ := describe(err)
	return v.write(status, "signin", page[signInForm]{frame{Title: "Sign in"}, signInForm{Next: next, Problem: err.Error()}})
}

func (v *visit) newSecret() (string, error) {
	if code := v.field("code"); code != "" {
		return v.service.Redeem(v.ctx, code)
	}
	person, err := v.service.Authenticate(v.ctx, strings.TrimSpace(v.field("token")), via)
	if err != nil {
		return "", err
	}
	return v.service.SignIn(v.ctx, person)
}

// localPath returns path if it stays on this site, and otherwise the inbox's.
func localPath(path string) string {
	// Browsers read a backslash as a slash. Parse refuses the control characters that they drop.
	_, err := url.Parse(path)
	if err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return "/"
	}
	return path
}

func signOut(v *visit) error {
	if err := v.service.SignOut(v.ctx, v.secret()); err != nil {
		return err
	}
	cookie := v.cookie()
	cookie.MaxAge = -1
	http.SetCookie(v.w, cookie)
	return v.redirect("/signin")
}

type terminal struct{ URL, Secret string }

func accountPage(v *visit) error { return showAccount(v, terminal{}) }

func terminalPage(v *visit) error {
	secret, err := v.service.SignIn(v.ctx, v.person)
	if err != nil {
		return err
	}
	return showAccount(v, terminal{cmp.Or(v.URL, "http://"+v.r.Host), secret})
}

func showAccount(v *visit, t terminal) error {
	return show(v, "account", func(f *frame) (terminal, error) {
		f.Title, f.Still = "Account", true
		return t, nil
	})
}
