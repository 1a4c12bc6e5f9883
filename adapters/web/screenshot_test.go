package web_test

import (
	"os"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
)

// TestScreenshot writes the README's picture if NOD_SCREENSHOT names a file.
func TestScreenshot(t *testing.T) {
	t.Parallel()
	s := newSite(t, func(s *approvals.Settings) { s.Channels["ops"].Mode = approvals.ModeChanges })
	scale, push := edit("/srv/shop/config/prod.yaml", smallDiff), command("git push --force origin main")
	push.Action.Reason = "The release branch was rebased, so a plain push is refused."
	s.ask(push)
	last := s.ask(scale)

	b := s.signIn(t, screen{"readme", 860, 930}, cast.Alice, "/")
	b.sees(cardOf(last), "replicas: 6", "Approve")
	b.inspect("light")
	if file := os.Getenv("NOD_SCREENSHOT"); file != "" {
		b.screenshot(file)
	}

	const background = `getComputedStyle(document.documentElement).backgroundColor`
	light := eval[string](b, background)
	b.prefer("dark")
	b.until(background+" != %q", light)
	b.inspect("dark")
}
