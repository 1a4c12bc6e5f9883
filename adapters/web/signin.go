package web

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// via is where people act, as the record names it.
const via = "web"

// keyHeader carries the secret of a sign-in, which the script keeps in localStorage. A cookie
// would not do: browsers send it to every port of a host, an agent's development server included.
// Nor would Authorization, which a proxy in front of nod may need for itself.
const keyHeader = "Nod-Key"

func (v *visit) key() string { return v.r.Header.Get(keyHeader) }

func (v *visit) authenticate() (err error) {
	if v.person, err = v.service.Authenticate(v.ctx, v.key(), via); err == nil && v.person.Agent {
		return approvals.Errorf(approvals.Forbidden, "the console is for people, and that is an agent's token")
	}
	return err
}

// door is what a browser gets first at any address. Its script fetches the real page, or signs
// the person in. It never redeems a link's code itself, since link previews fetch it too.
func door(v *visit) error {
	return v.write(http.StatusOK, "door", frame{})
}

// signIn answers a link's code or a person's token with a new key.
func signIn(v *visit) error {
	if err := v.parseForm(64 << 10); err != nil {
		return err
	}
	key, err := v.newKey()
	if err == nil {
		v.send(http.StatusOK, key)
	}
	return err
}

func (v *visit) newKey() (string, error) {
	if code := v.field("code"); code != "" {
		return v.service.Redeem(v.ctx, code)
	}
	person, err := v.service.Authenticate(v.ctx, strings.TrimSpace(v.field("token")), via)
	if err != nil {
		return "", err
	}
	return v.service.SignIn(v.ctx, person)
}

func signOut(v *visit) error { return v.confirm("signed out", v.service.SignOut(v.ctx, v.key())) }

func signOutEverywhere(v *visit) error {
	return v.confirm("signed out everywhere", v.service.SignOutEverywhere(v.ctx, v.person))
}

// terminalToken answers with the lines that sign a terminal in.
func terminalToken(v *visit) error {
	token, err := v.service.SignIn(v.ctx, v.person)
	if err == nil {
		v.send(http.StatusOK, fmt.Sprintf("export NOD_URL=%s\nexport NOD_TOKEN=%s", cmp.Or(v.URL, "http://"+v.r.Host), token))
	}
	return err
}

func accountPage(v *visit) error {
	return show(v, "account", func(f *frame) ([]channel, error) {
		f.Title, f.Still = "Account", true
		return f.Channels, nil
	})
}
