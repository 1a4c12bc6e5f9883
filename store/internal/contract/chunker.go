package contract

import "github.com/nod-approvals/nod/approvals"

// A dump's commit is closed once it reaches either limit.
const (
	ChunkItems = 1000
	ChunkBytes = 1 << 20
)

// A Chunker packs the items of a dump into commits of bounded size.
type Chunker struct {
	Emit func(approvals.Commit) error

	commit       approvals.Commit
	items, bytes int
}

// Put adds a record.
func (c *Chunker) Put(key string, value []byte) error {
	c.commit.Puts = append(c.commit.Puts, approvals.Put{Key: key, Value: value})
	return c.grow(len(key) + len(value))
}

// Add adds the member of an index that has the given MemberKey, and ignores an EndKey.
func (c *Chunker) Add(key string) error {
	m, ok := ParseMemberKey(key)
	if !ok {
		return nil
	}
	c.commit.Add = append(c.commit.Add, m)
	return c.grow(len(key))
}

// Append adds an entry of the log.
func (c *Chunker) Append(e approvals.Entry) error {
	c.commit.Append = append(c.commit.Append, e)
	return c.grow(len(e.Data))
}

// Flush emits what has been added, if anything.
func (c *Chunker) Flush() error {
	if c.items == 0 {
		return nil
	}
	commit := c.commit
	*c = Chunker{Emit: c.Emit}
	return c.Emit(commit)
}

func (c *Chunker) grow(bytes int) error {
	c.items++
	c.bytes += bytes
	if c.items < ChunkItems && c.bytes < ChunkBytes {
		return nil
	}
	return c.Flush()
}
