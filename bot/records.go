package bot

import (
	"context"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// This file is the bot's stored format. Each route has its own records, named
// for its room, so a channel that moves to another room gets its cards anew.

const (
	tallyKey     = "digest" // a tally, which all routes share
	bookmarkName = "bookmark"
)

func (v voice) prefix() string { return "chat/" + v.name() + "/" + v.room + "/" }

func (v voice) bookmarkKey() string             { return v.prefix() + bookmarkName }
func (v voice) postKey(part string) string      { return v.prefix() + "post/" + part }
func (v voice) threadKey(message string) string { return v.prefix() + "thread/" + message } // holds a session's ID
func (v voice) tasksIndex() string              { return v.prefix() + "tasks" }

// WrittenAtStart reports whether a bot writes a record merely by starting.
func WrittenAtStart(put approvals.Put) bool {
	return put.Key == tallyKey || strings.HasSuffix(put.Key, "/"+bookmarkName)
}

// A bookmark is how far delivery has read. All that the log up to there calls
// for is either done or among the stored tasks.
type bookmark struct {
	Read    approvals.Position `json:"read"`
	Trouble string             `json:"trouble,omitempty"` // why the last post failed, if it did
}

// A post is the message in which a part is shown. The zero post is none.
type post struct {
	Place Place    `json:"place"`
	ID    string   `json:"id"`
	Parts []string `json:"parts"`
	Shown string   `json:"shown,omitempty"` // of a single part: a hash of what it shows
}

// posts returns the post of each part.
func (v voice) posts(ctx context.Context, parts ...string) ([]post, error) {
	posts := make([]post, len(parts))
	var keys []string
	var places []int
	c, leading := v.courier()
	for i, part := range parts {
		known := false
		if leading {
			posts[i], known = c.ledger.recall(part)
		}
		if !known {
			keys, places = append(keys, v.postKey(part)), append(places, i)
		}
	}
	if len(keys) == 0 {
		return posts, nil
	}
	records, err := v.channel.Records().Get(ctx, keys...)
	if err != nil {
		return nil, err
	}
	for i, record := range records {
		if posts[places[i]], err = approvals.FromJSON[post](record); err != nil {
			return nil, err
		}
	}
	return posts, nil
}

// post returns the post of one part.
func (v voice) post(ctx context.Context, part string) (post, error) {
	posts, err := v.posts(ctx, part)
	if err != nil {
		return post{}, err
	}
	return posts[0], nil
}

// load reads one record, which is the zero value if it is missing.
func load[T any](ctx context.Context, channel *approvals.Channel, key string) (v T, _ approvals.Check, _ error) {
	records, err := channel.Records().Get(ctx, key)
	if err != nil {
		return v, approvals.Check{}, err
	}
	v, err = approvals.FromJSON[T](records[0])
	return v, approvals.Check{Key: key, Version: records[0].Version}, err
}
