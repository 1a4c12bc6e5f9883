package bolt

import (
	"bytes"
	"encoding/binary"
	"iter"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// A commit costs what its dirty pages cost, so buckets are few and not nested:
//
//	meta             "format" → approvals.Format; "end:CHANNEL" → the log's end when last trimmed
//	records:CHANNEL  key → version, a zero byte, value
//	indexes:CHANNEL  contract.MemberKey → nothing; contract.EndKey → the index's size
//	log:CHANNEL      position → data
const (
	metaBucket = "meta"
	formatKey  = "format"
	endPrefix  = "end:"
)

// A kind is one of a channel's three buckets.
type kind struct {
	prefix string
	fill   float64 // how full a page is left when it splits; most new keys sort last
}

var (
	records = kind{"records:", 0.9}
	indexes = kind{"indexes:", 0.8}
	log     = kind{"log:", 1}
)

// A value over largeBytes gets a bucket of its own, with the one key largeKey.
// Left among its neighbours, it would be written again whenever they change.
const (
	largeBytes = 8 << 10
	largeKey   = "v"
)

// A table is a bucket that may not exist yet, and that keeps large values apart.
type table struct{ bucket *bbolt.Bucket }

func (k kind) open(tx *bbolt.Tx, channel string) table {
	return table{tx.Bucket([]byte(k.prefix + channel))}
}

func (k kind) create(tx *bbolt.Tx, channel string) (table, error) {
	t := k.open(tx, channel)
	if t.bucket == nil {
		var err error
		if t.bucket, err = tx.CreateBucket([]byte(k.prefix + channel)); err != nil {
			return t, err
		}
	}
	t.bucket.FillPercent = k.fill
	return t, nil
}

// find returns a key's value, which is valid until the transaction ends.
func (t table) find(key []byte) (value []byte, found bool) {
	if t.bucket == nil {
		return nil, false
	}
	k, v := t.bucket.Cursor().Seek(key)
	if k == nil || !bytes.Equal(k, key) {
		return nil, false
	}
	return t.resolve(k, v), true
}

func (t table) resolve(key, value []byte) []byte {
	if value == nil {
		if own := t.bucket.Bucket(key); own != nil {
			return own.Get([]byte(largeKey))
		}
	}
	return value
}

func (t table) put(key, value []byte) error {
	if len(value) <= largeBytes && t.bucket.Bucket(key) == nil {
		return t.bucket.Put(key, value)
	}
	if err := t.delete(key); err != nil {
		return err
	}
	if len(value) <= largeBytes {
		return t.bucket.Put(key, value)
	}
	own, err := t.bucket.CreateBucket(key)
	if err != nil {
		return err
	}
	return own.Put([]byte(largeKey), value)
}

func (t table) delete(key []byte) error {
	if t.bucket.Bucket(key) != nil {
		return t.bucket.DeleteBucket(key)
	}
	return t.bucket.Delete(key)
}

// between yields the pairs strictly between two keys. A nil bound is open.
func (t table) between(after, before []byte, reverse bool) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		if t.bucket == nil {
			return
		}
		cursor := t.bucket.Cursor()
		var key, value []byte
		step := cursor.Next
		if reverse {
			step = cursor.Prev
			key, value = seekBefore(cursor, before)
		} else if key, value = cursor.Seek(after); key != nil && bytes.Equal(key, after) {
			key, value = cursor.Next()
		}
		for ; key != nil; key, value = step() {
			inside := bytes.Compare(key, after) > 0 && (before == nil || bytes.Compare(key, before) < 0)
			if !inside || !yield(key, t.resolve(key, value)) {
				return
			}
		}
	}
}

func seekBefore(cursor *bbolt.Cursor, before []byte) (key, value []byte) {
	if before != nil {
		if key, _ := cursor.Seek(before); key != nil {
			return cursor.Prev()
		}
	}
	return cursor.Last()
}

// size returns the number of members of an index.
func (t table) size(index string) int {
	stored, _ := t.find([]byte(contract.EndKey(index)))
	size, _ := binary.Uvarint(stored)
	return int(size)
}

func encodeRecord(version string, value []byte) []byte {
	stored := make([]byte, 0, len(version)+1+len(value))
	return append(append(append(stored, version...), 0), value...)
}

func decodeRecord(stored []byte) (version, value []byte) {
	version, value, _ = bytes.Cut(stored, []byte{0})
	return version, value
}

// encodePosition returns nil, an open bound, for the zero position.
func encodePosition(p approvals.Position) []byte {
	if p.IsZero() {
		return nil
	}
	key := binary.BigEndian.AppendUint64(make([]byte, 0, 16), p.Millis)
	return binary.BigEndian.AppendUint64(key, p.Seq)
}

func decodePosition(key []byte) approvals.Position {
	if key == nil {
		return approvals.Position{}
	}
	return approvals.Position{Millis: binary.BigEndian.Uint64(key), Seq: binary.BigEndian.Uint64(key[8:])}
}

// detach copies a value out of its transaction. An empty one becomes nil.
func detach(value []byte) []byte { return append([]byte(nil), value...) }
