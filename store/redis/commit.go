package redis

import (
	"context"
	_ "embed"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/internal/contract"
)

//go:embed commit.lua
var commitScript string

var commitHash = sync.OnceValue(func() string { return redis.NewScript(commitScript).Hash() })

// The commit script's results. A positive one is the number of a full cap.
const (
	applied     = 0
	conflict    = -1
	badPosition = -2
)

// Commit implements approvals.Store.
func (s *Store) Commit(ctx context.Context, channel string, c approvals.Commit) error {
	if err := contract.CheckCommit(channel, c); err != nil {
		return err
	}
	j := job{channel: channel, bytes: contract.Size(c), commit: commitCommand(channel, c)}
	if _, ok := s.client.(*redis.ClusterClient); ok {
		j.group = channel // a transaction cannot span slots
	}
	result, err := s.submit(ctx, j)
	if err != nil {
		return err
	}
	switch result {
	case applied:
		return nil
	case conflict:
		return approvals.ErrConflict
	case badPosition:
		return contract.ErrPosition
	default:
		return &approvals.FullError{Cap: c.Caps[result-1]}
	}
}

// commitCommand lays a commit out as commit.lua describes.
func commitCommand(channel string, c approvals.Commit) []any {
	var deadline, trim any = "", ""
	if !c.Before.IsZero() {
		deadline = c.Before.UnixMicro()
	}
	if !c.Trim.IsZero() {
		trim = c.Trim.String()
	}
	args := append(make([]any, 0, 64), "EVALSHA", commitHash(), 5,
		key(channel, recordsKey), key(channel, indexesKey), key(channel, logKey),
		key(channel, commitKey+c.ID), key(channel, dumpKey),
		int(contract.RetryWindow.Seconds()), deadline, trim)

	args = append(args, len(c.Checks))
	for _, check := range c.Checks {
		args = append(args, versionField+check.Key)
	}
	args = append(args, len(c.Checks))
	for _, check := range c.Checks {
		args = append(args, check.Version)
	}
	args = append(args, 3*len(c.Caps))
	for _, limit := range c.Caps {
		after, before := lexBounds(approvals.Range{Index: limit.Index})
		args = append(args, after, before, limit.Max)
	}
	args = append(args, 2*len(c.Append))
	for _, entry := range c.Append {
		args = append(args, streamID(entry.Position, "", "*"), entry.Data)
	}
	args = append(args, 4*len(c.Puts))
	for _, put := range c.Puts {
		args = append(args, versionField+put.Key, c.ID, valueField+put.Key, put.Value)
	}
	args = append(args, 2*len(c.Deletes))
	for _, name := range c.Deletes {
		args = append(args, versionField+name, valueField+name)
	}
	args = append(args, len(c.Remove))
	for _, m := range c.Remove {
		args = append(args, contract.MemberKey(m))
	}
	args = append(args, 2*len(c.Add))
	for _, m := range c.Add {
		args = append(args, "0", contract.MemberKey(m))
	}
	return args
}
