// Package backup copies a whole store to a file, and such a file into a store of either kind.
//
// The file is JSON Lines: a header, the chunks of each channel, and the SHA-256
// of all the lines before it.
package backup

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

const (
	fileFormat   = 1
	maxLineBytes = 64 << 20 // far above any chunk that a store dumps
)

type header struct {
	FileFormat  int       `json:"nod_backup"`
	StoreFormat int       `json:"store_format"`
	MadeAt      time.Time `json:"made_at"`
}

type chunk struct {
	Channel string      `json:"channel"`
	Events  []event     `json:"events,omitempty"`
	Records []record    `json:"records,omitempty"`
	Members [][2]string `json:"members,omitempty"` // index and value
}

type event struct {
	Position approvals.Position `json:"position"`
	Data     []byte             `json:"data"` // byte for byte, or the audit chain would break
}

type record struct {
	Key   string `json:"key"`
	Value []byte `json:"value"`
}

func endMarker(sum hash.Hash) string { return fmt.Sprintf(`{"end_sha256":"%x"}`, sum.Sum(nil)) }

func chunkOf(channel string, commit approvals.Commit) chunk {
	c := chunk{Channel: channel}
	for _, entry := range commit.Append {
		c.Events = append(c.Events, event(entry))
	}
	for _, put := range commit.Puts {
		c.Records = append(c.Records, record(put))
	}
	for _, member := range commit.Add {
		c.Members = append(c.Members, [2]string{member.Index, member.Value})
	}
	return c
}

func (c chunk) commit() approvals.Commit {
	commit := approvals.Commit{ID: approvals.NewID()}
	for _, e := range c.Events {
		commit.Append = append(commit.Append, approvals.Entry(e))
	}
	for _, r := range c.Records {
		commit.Puts = append(commit.Puts, approvals.Put(r))
	}
	for _, m := range c.Members {
		commit.Add = append(commit.Add, approvals.Member{Index: m[0], Value: m[1]})
	}
	return commit
}

// Write copies a store, which may be in use. Each channel is as it was at one instant.
func Write(ctx context.Context, w io.Writer, store *storage.Store) error {
	if err := store.CheckWhole(ctx); err != nil {
		return err
	}
	channels, err := store.Channels(ctx)
	if err != nil {
		return err
	}
	if len(channels) == 0 {
		return errors.New("it is empty: set NOD_REDIS_URL and NOD_DATA_DIR as the server has them")
	}
	sum := sha256.New()
	lines := json.NewEncoder(io.MultiWriter(w, sum))
	if err := lines.Encode(header{fileFormat, approvals.Format, time.Now().UTC()}); err != nil {
		return err
	}
	for _, channel := range channels {
		if err := store.Dump(ctx, channel, func(c approvals.Commit) error { return lines.Encode(chunkOf(channel, c)) }); err != nil {
			return fmt.Errorf("channel %s: %w", channel, err)
		}
	}
	_, err = fmt.Fprintln(w, endMarker(sum))
	return err
}

// A Summary says what a backup holds.
type Summary struct {
	MadeAt   time.Time
	Channels []string
	Events   int
}

// Check reads a backup to its end, and reports whether it is whole.
func Check(r io.Reader) (Summary, error) { return read(r, func(chunk) error { return nil }) }

// read calls each for every chunk. Only the end tells whether they were sound.
func read(r io.Reader, each func(chunk) error) (Summary, error) {
	lines := bufio.NewScanner(r) // which forgives a copy whose line ends became CRLF
	lines.Buffer(nil, maxLineBytes)
	sum := sha256.New()
	add := func() { _, _ = sum.Write(append(slices.Clip(lines.Bytes()), '\n')) }

	var head header
	if !lines.Scan() || json.Unmarshal(lines.Bytes(), &head) != nil || head.FileFormat < 1 {
		return Summary{}, errors.Join(errors.New("this is not a backup made by nod backup, or it is still compressed"), lines.Err())
	}
	if head.FileFormat > fileFormat || head.StoreFormat > approvals.Format {
		return Summary{}, fmt.Errorf("the backup has format %d.%d, and this nod reads up to %d.%d: use a newer nod",
			head.FileFormat, head.StoreFormat, fileFormat, approvals.Format)
	}
	summary := Summary{MadeAt: head.MadeAt}
	for add(); lines.Scan(); add() {
		if string(lines.Bytes()) == endMarker(sum) {
			if lines.Scan() {
				return Summary{}, errors.New("the backup is damaged: more follows its end")
			}
			return summary, lines.Err()
		}
		var c chunk
		if json.Unmarshal(lines.Bytes(), &c) != nil || c.Channel == "" {
			return Summary{}, errors.Join(errors.New("the backup is damaged or cut short: it does not match its checksum"), lines.Err())
		}
		if summary.Events += len(c.Events); c.Channel != approvals.OwnChannel && !slices.Contains(summary.Channels, c.Channel) {
			summary.Channels = append(summary.Channels, c.Channel)
		}
		if err := each(c); err != nil {
			return Summary{}, err
		}
	}
	return Summary{}, errors.Join(errors.New("the backup is cut short: its end marker is missing"), lines.Err())
}
