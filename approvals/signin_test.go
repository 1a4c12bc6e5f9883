package approvals_test

import (
	"sync"
	"testing"

	. "github.com/nod-approvals/nod/approvals" //nolint:revive,staticcheck // the package under test
	"github.com/nod-approvals/nod/approvals/approvalstest"
)

func TestSignOutEverywhere(t *testing.T) {
	onEachStore(t, func(r rig) {
		others := must(r.service.SignIn(r.ctx, bob))
		link := must(r.service.NewLink(r.ctx, "alice"))
		secrets := make([]string, 120) // more than one page of the index
		var wg sync.WaitGroup
		for i := range secrets {
			wg.Go(func() { secrets[i] = must(r.service.SignIn(r.ctx, alice)) })
		}
		wg.Wait()
		must(0, r.service.SignOut(r.ctx, secrets[0]))

		r.refused(Forbidden, r.service.SignOutEverywhere(r.ctx, agent))
		must(0, r.service.SignOutEverywhere(r.ctx, viewer)) // who has no sign-ins
		must(0, r.replica().service.SignOutEverywhere(r.ctx, alice))

		for _, secret := range secrets {
			_, err := r.service.Authenticate(r.ctx, secret, "api")
			r.refused(Unauthenticated, err)
		}
		_, err := r.service.Redeem(r.ctx, link)
		r.refused(Unauthenticated, err)
		for _, token := range []string{others, approvalstest.Token(alice), must(r.service.SignIn(r.ctx, alice))} {
			if _, err := r.service.Authenticate(r.ctx, token, "api"); err != nil {
				r.Errorf("a token that should last got %v", err)
			}
		}
	})
}
