package bolt

import (
	"encoding/binary"
	"math"
	"time"

	"go.etcd.io/bbolt"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

// A change is one commit inside the writer's transaction.
type change struct {
	tx      *bbolt.Tx
	channel string
	now     time.Time
	approvals.Commit
}

// check returns the first condition that does not hold. It writes nothing.
func (c *change) check() error {
	// Round(0) drops the monotonic reading, so that deadlines go by the wall clock.
	if !c.Before.IsZero() && !c.now.Round(0).Before(c.Before) {
		return approvals.ErrConflict
	}
	t := records.open(c.tx, c.channel)
	for _, check := range c.Checks {
		stored, _ := t.find([]byte(check.Key))
		if version, _ := decodeRecord(stored); string(version) != check.Version {
			return approvals.ErrConflict
		}
	}
	for _, limit := range c.Caps {
		if indexes.open(c.tx, c.channel).size(limit.Index) >= limit.Max {
			return &approvals.FullError{Cap: limit}
		}
	}
	if len(c.Append) > 0 {
		if first := c.Append[0].Position; !first.IsZero() && first.Compare(c.logEnd()) <= 0 {
			return contract.ErrPosition
		}
	}
	return nil
}

func (c *change) apply() error {
	for _, step := range []func() error{c.writeRecords, c.writeIndexes, c.appendLog, c.trimLog} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) writeRecords() error {
	if len(c.Puts)+len(c.Deletes) == 0 {
		return nil
	}
	t, err := records.create(c.tx, c.channel)
	if err != nil {
		return err
	}
	for _, put := range c.Puts {
		if err := t.put([]byte(put.Key), encodeRecord(c.ID, put.Value)); err != nil {
			return err
		}
	}
	for _, key := range c.Deletes {
		if err := t.delete([]byte(key)); err != nil {
			return err
		}
	}
	return nil
}

func (c *change) writeIndexes() error {
	if len(c.Remove)+len(c.Add) == 0 {
		return nil
	}
	t, err := indexes.create(c.tx, c.channel)
	if err != nil {
		return err
	}
	growth := map[string]int{}
	for _, m := range c.Remove {
		if key := []byte(contract.MemberKey(m)); t.bucket.Get(key) != nil {
			growth[m.Index]--
			if err := t.bucket.Delete(key); err != nil {
				return err
			}
		}
	}
	for _, m := range c.Add {
		if key := []byte(contract.MemberKey(m)); t.bucket.Get(key) == nil {
			growth[m.Index]++
			if err := t.bucket.Put(key, []byte{}); err != nil {
				return err
			}
		}
	}
	for index, n := range growth {
		key := []byte(contract.EndKey(index))
		if size := t.size(index) + n; size == 0 {
			err = t.bucket.Delete(key)
		} else {
			err = t.bucket.Put(key, binary.AppendUvarint(nil, uint64(size)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *change) appendLog() error {
	if len(c.Append) == 0 {
		return nil
	}
	t, err := log.create(c.tx, c.channel)
	if err != nil {
		return err
	}
	end := c.logEnd()
	for _, entry := range c.Append {
		if entry.Position.IsZero() {
			entry.Position = next(end, c.now)
		}
		end = entry.Position
		if err := t.put(encodePosition(end), entry.Data); err != nil {
			return err
		}
	}
	return nil
}

// next returns the position that follows end, even if the clock has fallen.
func next(end approvals.Position, now time.Time) approvals.Position {
	switch p := approvals.PositionAt(now); {
	case p.Compare(end) > 0:
		return p
	case end.Seq == math.MaxUint64:
		return approvals.Position{Millis: end.Millis + 1}
	}
	return approvals.Position{Millis: end.Millis, Seq: end.Seq + 1}
}

func (c *change) trimLog() error {
	if c.Trim.IsZero() {
		return nil
	}
	t := log.open(c.tx, c.channel)
	var keys [][]byte // deleting under a cursor would skip keys
	for key := range t.between(nil, encodePosition(c.Trim), false) {
		keys = append(keys, key)
	}
	if len(keys) == 0 {
		return nil
	}
	end := c.logEnd()
	for _, key := range keys {
		if err := t.delete(key); err != nil {
			return err
		}
	}
	if end.Compare(c.Trim) >= 0 {
		return nil
	}
	// Nothing is left. A cursor cannot find the last of a bucket whose pages
	// were all emptied in this transaction, so the bucket goes too.
	if err := c.tx.DeleteBucket([]byte(log.prefix + c.channel)); err != nil {
		return err
	}
	return c.tx.Bucket([]byte(metaBucket)).Put([]byte(endPrefix+c.channel), encodePosition(end))
}

// logEnd returns the last position ever written.
func (c *change) logEnd() approvals.Position {
	for key := range log.open(c.tx, c.channel).between(nil, nil, true) {
		return decodePosition(key)
	}
	return decodePosition(c.tx.Bucket([]byte(metaBucket)).Get([]byte(endPrefix + c.channel)))
}
