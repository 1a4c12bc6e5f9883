package audit

import (
	"context"
	"iter"

	"github.com/nod-approvals/nod/approvals"
)

// A sealedEntry is an entry together with what the stored marks say of it.
type sealedEntry struct {
	approvals.Entry
	seal seal               // zero if it has no mark
	next approvals.Position // of the following mark; zero after the last
}

// A walk goes through a chain's entries and marks side by side, and judges neither.
type walk struct {
	channel *approvals.Channel
	chain   chain

	next   mark // the first that the entries have not passed; zero after the last
	number int  // of the mark after next
	lost   bool // marks that should be there were skipped

	pages     []approvals.Record
	firstPage int
}

func startWalk(ctx context.Context, c *approvals.Channel, ch chain) (*walk, error) {
	w := &walk{channel: c, chain: ch, number: ch.Pruned}
	return w, w.advance(ctx)
}

func (w *walk) advance(ctx context.Context) error {
	for w.next = (mark{}); w.next == (mark{}) && w.number < w.chain.Sealed; w.number++ {
		if w.number/pageMarks >= w.firstPage+len(w.pages) {
			if err := w.readPages(ctx); err != nil {
				return err
			}
		}
		page := w.pages[w.number/pageMarks-w.firstPage].Value
		if at := w.number % pageMarks * markSize; at+markSize <= len(page) {
			w.next = decodeMark(page[at:])
		}
		w.lost = w.lost || w.next == mark{}
	}
	return nil
}

func (w *walk) readPages(ctx context.Context) error {
	keys := make([]string, 16)
	for i := range keys {
		keys[i] = pageKey(w.number + i*pageMarks)
	}
	pages, err := w.channel.Records().Get(ctx, keys...)
	w.pages, w.firstPage = pages, w.number/pageMarks
	return err
}

// entries yields all of the log up to the head, also what should have been pruned.
func (w *walk) entries(ctx context.Context) iter.Seq2[sealedEntry, error] {
	return func(yield func(sealedEntry, error) bool) {
		for entry, err := range scan(ctx, w.channel, approvals.LogRange{Before: justAfter(w.chain.Head.Position)}) {
			e := sealedEntry{Entry: entry}
			for err == nil && w.next != (mark{}) && w.next.position.Compare(e.Position) <= 0 {
				if w.next.position == e.Position {
					e.seal = w.next.seal
				}
				err = w.advance(ctx)
			}
			if e.next = w.next.position; !yield(e, err) || err != nil {
				return
			}
		}
	}
}

// overtaken reports whether the log has been pruned past a position since the walk began.
func (w *walk) overtaken(ctx context.Context, at approvals.Position) (bool, error) {
	now, err := loadChain(ctx, w.channel)
	return now.Pruned > w.chain.Pruned && now.Start.Position.Compare(at) > 0, err
}
