package web

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/nod-approvals/nod/approvals"
)

// inboxCards is how many waiting requests one page of the inbox holds.
const inboxCards = 20

type inbox struct {
	Cards  []card
	Tests  []channel // where the person may send a test request
	After  string
	Next   string // the After of the following page
	Others int    // requests that wait on other pages
}

func inboxPage(v *visit) error {
	shown, err := v.sightings()
	if err != nil {
		return err
	}
	return show(v, "inbox", func(f *frame) (inbox, error) {
		f.Title, f.Tab = "Inbox", "inbox"
		in := inbox{After: v.query("after")}

		waiting := map[string]string{} // channels by request ID
		for _, c := range f.Channels {
			ids, err := c.engine.PendingIDs(v.ctx, approvals.Page{After: in.After, Limit: inboxCards + 1})
			if err != nil {
				return in, err
			}
			for _, id := range ids {
				waiting[id] = c.Name
			}
			if c.Approver {
				in.Tests = append(in.Tests, c)
			}
		}
		oldest := slices.Sorted(maps.Keys(waiting))
		if len(oldest) > inboxCards {
			oldest, in.Next = oldest[:inboxCards], oldest[inboxCards-1]
			in.Others = f.Waiting - inboxCards
		}

		for _, c := range f.Channels {
			fresh := slices.DeleteFunc(slices.Clone(oldest), func(id string) bool {
				return waiting[id] != c.Name || shown[id].channel == c.Name
			})
			cards, err := c.inbox(v.ctx, fresh, shown)
			if err != nil {
				return in, err
			}
			in.Cards = append(in.Cards, cards...)
		}
		slices.SortFunc(in.Cards, func(a, b card) int { return cmp.Compare(a.ID, b.ID) })
		return in, nil
	})
}

// inbox returns whole cards for fresh requests, and feet for the channel's cards that are shown.
func (c channel) inbox(ctx context.Context, fresh []string, shown map[string]sighting) ([]card, error) {
	var known []string
	for id, s := range shown {
		if s.channel == c.Name {
			known = append(known, id)
		}
	}
	old, err := c.engine.Requests(ctx, known, false)
	if err != nil {
		return nil, err
	}
	arrived, err := c.engine.Requests(ctx, fresh, true)
	if err != nil {
		return nil, err
	}
	cards, err := c.cards(ctx, append(old, arrived...), shown)
	for i := range cards {
		if card := &cards[i]; !card.Shown {
			card.Text = clipped(card.Action)
			card.Clipped = card.Text.Missing > 0
		}
	}
	return cards, err
}

func sendTest(v *visit) (string, error) {
	r, err := v.channel.AskTest(v.ctx, v.person)
	if err == nil && r.Status != approvals.Pending {
		err = approvals.Errorf(approvals.Conflict,
			"the test request was at once %s. Look under Sessions for a stop to resume, or under Rules", r.Explain())
	}
	return "test request sent", err
}
