package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
)

const (
	maxLineBytes = 64 << 20
	outboxLines  = 256
)

// readLines passes on each line that is not blank, until the end or a line that is too long.
func readLines(r io.Reader, each func(line []byte)) error {
	reader := bufio.NewReaderSize(r, 64<<10)
	for line := []byte(nil); ; {
		part, err := reader.ReadSlice('\n')
		if line = append(line, bytes.TrimSuffix(part, []byte("\n"))...); len(line) > maxLineBytes {
			return fmt.Errorf("a message is larger than the limit of %d MiB", maxLineBytes>>20)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(bytes.TrimSpace(line)) > 0 {
			each(line)
		}
		if err != nil {
			return nil //nolint:nilerr // however a pipe ends, its writer has gone
		}
		line = nil
	}
}

// An outbox writes whole lines in order, so that a peer which is slow to read
// does not keep the proxy from hearing a cancellation.
type outbox struct {
	ctx   context.Context
	queue chan func(io.Writer)
}

func newOutbox(ctx context.Context, w io.Writer) *outbox {
	o := &outbox{ctx, make(chan func(io.Writer), outboxLines)}
	go func() {
		for {
			select {
			case write := <-o.queue:
				write(w)
			case <-ctx.Done():
				return
			}
		}
	}()
	return o
}

func (o *outbox) enqueue(write func(io.Writer)) {
	select {
	case o.queue <- write:
	case <-o.ctx.Done():
	}
}

func (o *outbox) send(line []byte) { o.sendIf(line, func() bool { return true }) }

// sendIf asks at the last moment whether the line is still wanted.
func (o *outbox) sendIf(line []byte, wanted func() bool) {
	o.enqueue(func(w io.Writer) {
		if wanted() {
			_, _ = w.Write(append(line, '\n')) // the reading side notices a peer that has gone
		}
	})
}

// flush waits until all that was sent has been written.
func (o *outbox) flush() {
	flushed := make(chan struct{})
	o.enqueue(func(io.Writer) { close(flushed) })
	select {
	case <-flushed:
	case <-o.ctx.Done():
	}
}
