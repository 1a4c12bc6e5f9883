package web

import (
	"context"
	"fmt"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

// A card is a request as a page shows it. Its body is sent once and never
// changes, and in the inbox its foot has a fixed height, so no card moves another.
type card struct {
	approvals.Request
	Channel channel
	Run     approvals.Session

	Text    excerpt // of the action's data
	Whole   bool    // it is on the request's own page
	Shown   bool    // the browser has the body, and needs only the foot
	Seen    int     // the revision in that body
	Clipped bool    // that body lacks part of the action
}

// A sighting is what a browser holds of a card. Its script hands these back when it refreshes.
type sighting struct {
	channel, id string
	revision    int
	clipped     bool
}

const sightingFormat = "%s %s %d %t"

// maxSightings is how many cards a page can keep up to date. The script knows it too.
const maxSightings = 100

// Sighting is for the script to hand back.
func (c card) Sighting() string {
	return fmt.Sprintf(sightingFormat, c.Channel.Name, c.ID, c.Seen, c.Clipped)
}

// sightings returns the cards that the browser already shows, by request ID.
func (v *visit) sightings() (map[string]sighting, error) {
	texts := v.r.URL.Query()["shown"]
	if len(texts) > maxSightings {
		return nil, approvals.Errorf(approvals.TooMany, "a page can follow %d cards at most", maxSightings)
	}
	shown := map[string]sighting{}
	for _, text := range texts {
		var s sighting
		_, err := fmt.Sscanf(text, sightingFormat, &s.channel, &s.id, &s.revision, &s.clipped)
		if err != nil || approvals.IDTime(s.id).IsZero() {
			return nil, approvals.Errorf(approvals.Invalid, "shown does not name a card")
		}
		shown[s.id] = s
	}
	return shown, nil
}

// cards makes the cards of some of a channel's requests, without their text.
func (c channel) cards(ctx context.Context, requests []approvals.Request, shown map[string]sighting) ([]card, error) {
	sessions := map[string]approvals.Session{}
	cards := make([]card, len(requests))
	for i, r := range requests {
		if _, ok := sessions[r.SessionID]; !ok {
			session, err := c.engine.Session(ctx, r.SessionID)
			if err != nil && approvals.CodeOf(err) != approvals.NotFound { // it may have been pruned
				return nil, err
			}
			sessions[r.SessionID] = session
		}
		cards[i] = card{Request: r, Channel: c, Run: sessions[r.SessionID], Seen: r.Revision}
		if s, ok := shown[r.ID]; ok {
			cards[i].Shown, cards[i].Seen, cards[i].Clipped = true, s.revision, s.clipped
		}
	}
	return cards, nil
}

// Path is the request's own page.
func (c card) Path() string { return c.Channel.Path("requests", c.ID) }

// SessionPath is the page of the request's session.
func (c card) SessionPath() string { return c.Channel.Path("sessions", c.SessionID) }

// Stale reports whether the action was edited after the browser got its body.
func (c card) Stale() bool { return c.Seen != c.Revision }

// Halted reports whether the request's session is stopped now.
func (c card) Halted() bool { return c.Run.State == approvals.SessionStopped }

// TellsOfStop reports whether the card is one that its session's stop has caught.
func (c card) TellsOfStop() bool {
	return c.Halted() && (c.Status == approvals.Stopped || c.Status == approvals.Pending)
}

// Open reports whether the request can still be decided.
func (c card) Open() bool { return c.Status == approvals.Pending && !c.Halted() }

// Words is the wording that the card shares with those in the chats.
func (c card) Words() bot.Wording { return bot.WordingOf(c.Request) }

// Heading says who wants what, in nod's words.
func (c card) Heading() string { return c.Agent + " " + c.Words().Wish }

// Verdict says what became of the request.
func (c card) Verdict() string {
	switch {
	case c.Status == approvals.Pending:
		return "being stopped"
	case c.Injection && c.Status == approvals.Approved:
		return c.Progress() + " by " + strings.Join(c.DecidedBy, " and ")
	}
	return c.Explain()
}
