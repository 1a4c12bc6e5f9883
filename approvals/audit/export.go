package audit

import (
	"bufio"
	"context"
	"io"

	"github.com/nod-approvals/nod/approvals"
)

// Export writes the events that a filter selects, oldest first, in constant
// memory. With the zero Filter and JSONLines it first seals the log, and what it
// writes can be checked by [VerifyExport].
func Export(ctx context.Context, w io.Writer, c *approvals.Channel, f Filter, format Format) error {
	out, err := NewWriter(w, format, c.Settings().Location)
	if err != nil {
		return err
	}
	switch {
	case out.format == JSONLines && f.IsZero():
		err = exportSealed(ctx, out.buffer, c)
	case out.format == JSONLines && f.periodOnly():
		err = exportRaw(ctx, out.buffer, c, f.period())
	default:
		err = out.writeAll(Events(ctx, c, f))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

// Stream is Export, but goes on with new events until ctx or the filter's period
// ends, which is no error. It writes no seals. Whenever it has caught up, it
// calls the Flush method of w, if that has one as http.Flusher does.
func Stream(ctx context.Context, w io.Writer, c *approvals.Channel, f Filter, format Format) error {
	out, err := NewWriter(w, format, c.Settings().Location)
	if err != nil {
		return err
	}
	return out.writeAll(f.follow(ctx, c, func() error {
		err := out.Flush()
		if flusher, ok := w.(interface{ Flush() }); ok {
			flusher.Flush()
		}
		return err
	}))
}

func exportRaw(ctx context.Context, out *bufio.Writer, c *approvals.Channel, r approvals.LogRange) error {
	for entry, err := range scan(ctx, c, r) {
		if err == nil {
			_, err = out.Write(appendLine(out.AvailableBuffer(), entry, nil))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// exportSealed writes the seals as they are stored, so that what fails in the store fails in its export.
func exportSealed(ctx context.Context, out *bufio.Writer, c *approvals.Channel) error {
	if _, err := sealAll(ctx, c); err != nil {
		if ctx.Err() != nil {
			return err
		}
		// A store that is full or tampered with must still give up its history.
		c.Log().Warn("could not seal the log, so its export has no seals", "error", err)
		return exportRaw(ctx, out, c, approvals.LogRange{})
	}
	ch, err := loadChain(ctx, c)
	if err != nil {
		return err
	}
	w, err := startWalk(ctx, c, ch)
	if err != nil {
		return err
	}
	p := proof{Start: &ch.Start, First: w.next.position, Next: w.next.position, Head: ch.Head}
	last := ch.Start.Position
	for e, err := range w.entries(ctx) {
		if err == nil && e.Position != p.Next {
			err = w.explainGap(ctx, last)
		}
		if err != nil {
			return err
		}
		p.Seal, p.Next = e.seal, e.next
		if _, err := out.Write(appendLine(out.AvailableBuffer(), e.Entry, &p)); err != nil {
			return err
		}
		p.Start, last = nil, e.Position
	}
	if !p.Next.IsZero() {
		return w.explainGap(ctx, last)
	}
	return nil
}

// explainGap keeps a gap that retention has just made from looking like tampering.
func (w *walk) explainGap(ctx context.Context, after approvals.Position) error {
	pruned, err := w.overtaken(ctx, after)
	if pruned {
		return approvals.Errorf(approvals.Conflict, "old events were pruned during the export; try again")
	}
	return err
}
