package audit

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/nod-approvals/nod/approvals"
)

// maxLineBytes is far above the size of any event.
const maxLineBytes = 16 << 20

// VerifyExport is [Verify] for an unfiltered export in JSON Lines, and needs no
// server. It forgives CRLF, a byte order mark and empty lines.
func VerifyExport(r io.Reader, head string) (Verification, error) {
	anchor, err := parseAnchor(head)
	if err != nil {
		return Verification{}, err
	}
	x := exportVerifier{verifier: &verifier{anchor: anchor}}
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 256<<10), maxLineBytes)
	number := 0
	for lines.Scan() {
		number++
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if err := x.addLine(line); err != nil {
			if fault, ok := errors.AsType[*Fault](err); ok {
				fault.Line = number
			}
			return x.report(err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return Verification{}, approvals.Errorf(approvals.TooLarge, "line %d of the export is longer than %d MiB, so it is no event", number+1, maxLineBytes>>20)
	case err != nil:
		return Verification{}, fmt.Errorf("read the export: %w", err)
	case x.events == 0:
		return Verification{}, approvals.Errorf(approvals.Invalid, "the export is empty")
	}
	if err := x.end(x.head); err != nil {
		return x.report(err)
	}
	return x.report(x.checkAnchor())
}

type exportVerifier struct {
	*verifier
	head Link   // as the latest line claims it
	data []byte // reused from line to line
}

func (x *exportVerifier) addLine(line []byte) error {
	entry, proof, ok := parseLine(x.data[:0], line)
	switch first := x.events == 0; {
	case !ok && first:
		return approvals.Errorf(approvals.Invalid,
			"the first line carries no seal; only an unfiltered export in JSON Lines, saved unchanged as UTF-8, can be verified")
	case !ok && x.expected.IsZero():
		return faultAt(Inserted, x.expected, "a line was added after the last event")
	case !ok:
		return faultAt(Changed, x.expected, "event %s was changed or cut short, or a line was inserted before it", x.expected)
	case first && proof.Start == nil:
		return faultAt(CutOff, entry.Position, "the start was cut off: the events before %s were removed or moved", entry.Position)
	case first:
		x.verifier = newVerifier(*proof.Start, proof.First, x.anchor)
	}
	x.data, x.head = entry.Data, proof.Head
	return x.add(sealedEntry{entry, proof.Seal, proof.Next})
}
