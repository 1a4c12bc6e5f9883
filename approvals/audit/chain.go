package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// A Link stands for the whole log up to and including one event. The zero Link
// comes before the first. As text it is POSITION:HASH.
type Link struct {
	Position approvals.Position
	Hash     [sha256.Size]byte
}

// parseLink reads a head as a digest shows it.
func parseLink(text string) (Link, error) {
	position, hash, _ := strings.Cut(strings.Trim(text, " \t\r\n`"), ":")
	at, errPosition := approvals.ParsePosition(position)
	sum, errHash := hex.DecodeString(hash)
	if errPosition != nil || errHash != nil || len(sum) != sha256.Size {
		return Link{}, approvals.Errorf(approvals.Invalid,
			"%q is not a head: copy all of it from a digest, as in 1798761600000-0: and 64 hex digits", approvals.Line(text, 100))
	}
	return Link{at, [sha256.Size]byte(sum)}, nil
}

func (l Link) String() string { return l.Position.String() + ":" + hex.EncodeToString(l.Hash[:]) }

// MarshalText implements encoding.TextMarshaler.
func (l Link) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Link) UnmarshalText(text []byte) (err error) {
	*l, err = parseLink(string(text))
	return err
}

// then returns the link for the entry that follows l.
func (l Link) then(e approvals.Entry) Link {
	var before [sha256.Size + positionSize]byte
	h := sha256.New()
	h.Write(appendPosition(append(before[:0], l.Hash[:]...), e.Position))
	h.Write(e.Data)
	next := Link{Position: e.Position}
	h.Sum(next.Hash[:0])
	return next
}

// A seal is the start of a link's hash. One is kept for each event, to tell
// where a chain breaks; that it holds is shown by the whole hash at its end.
type seal [8]byte

func (l Link) seal() seal { return seal(l.Hash[:]) }

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *seal) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(s)) {
		return hex.ErrLength
	}
	_, err := hex.Decode(s[:], text)
	return err
}

// A mark is an event's position and seal, as stored.
type mark struct {
	position approvals.Position
	seal     seal
}

const (
	positionSize = 16
	markSize     = positionSize + len(seal{})
)

func appendPosition(b []byte, p approvals.Position) []byte {
	return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(b, p.Millis), p.Seq)
}

func appendMark(b []byte, l Link) []byte {
	return append(appendPosition(b, l.Position), l.Hash[:len(seal{})]...)
}

func decodeMark(b []byte) mark {
	at := approvals.Position{Millis: binary.BigEndian.Uint64(b), Seq: binary.BigEndian.Uint64(b[8:])}
	return mark{at, seal(b[positionSize:])}
}

// justAfter makes an exclusive upper bound include p.
func justAfter(p approvals.Position) approvals.Position {
	return approvals.Position{Millis: p.Millis, Seq: p.Seq + 1}
}
