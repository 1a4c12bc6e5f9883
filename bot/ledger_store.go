package bot

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/nod-approvals/nod/approvals"
)

// open reads the stored ledger, and returns its tasks. fresh is set if there is none.
func (l *ledger) open(ctx context.Context, v voice) (tasks []task, fresh bool, err error) {
	if l.mark, l.check, err = load[bookmark](ctx, v.channel, v.bookmarkKey()); err != nil {
		return nil, false, err
	}
	l.savedMark = l.mark
	for page := (approvals.Range{Index: v.tasksIndex(), Limit: 1000}); ; {
		members, err := v.channel.Records().Range(ctx, page)
		if err != nil || len(members) == 0 {
			return tasks, l.check.Version == "", err
		}
		for _, member := range members {
			t := parseTask(member)
			if list := l.lists[t.chore]; list != nil && list.tasks[t.part] == nil {
				list.add(t)
				tasks = append(tasks, *t)
			} else {
				l.toggle(member, false)
			}
			page.After = member
		}
	}
}

// save writes what has changed. After an error the ledger must not be used.
func (l *ledger) save(ctx context.Context, v voice) error {
	for _, commit := range l.unsaved(v) {
		commit.ID, commit.Checks = approvals.NewID(), []approvals.Check{l.check}
		if err := v.channel.Records().Commit(ctx, commit); err != nil {
			return err
		}
		if n := len(commit.Puts); n > 0 && commit.Puts[n-1].Key == l.check.Key {
			l.check.Version = commit.ID
		}
	}
	return nil
}

// unsaved returns the commits of a save, in an order that is safe to cut short:
// new tasks, then posts with the bookmark, then finished tasks. Nearly always that is one commit.
func (l *ledger) unsaved(v voice) []approvals.Commit {
	const most, remembered = 1000, 4096
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.unsavedPosts)+len(l.unsavedTasks) == 0 && l.mark == l.savedMark && l.check.Version != "" {
		return nil
	}

	var add, remove []approvals.Member
	for member, present := range l.unsavedTasks {
		if m := (approvals.Member{Index: v.tasksIndex(), Value: member}); present {
			add = append(add, m)
		} else {
			remove = append(remove, m)
		}
	}
	var main approvals.Commit
	for part := range l.unsavedPosts {
		p := l.posts[part]
		if p.ID == "" {
			main.Deletes = append(main.Deletes, v.postKey(part))
			continue
		}
		main.Puts = append(main.Puts, approvals.PutJSON(v.postKey(part), p))
		if session, ok := strings.CutPrefix(part, panelPart); ok {
			main.Puts = append(main.Puts, approvals.PutJSON(v.threadKey(p.ID), session))
		}
	}
	main.Puts = append(main.Puts, approvals.PutJSON(v.bookmarkKey(), l.mark))

	if len(l.posts) > remembered {
		maps.DeleteFunc(l.posts, func(part string, _ post) bool { return !l.unsavedPosts[part] })
	}
	l.unsavedPosts, l.unsavedTasks, l.savedMark = map[string]bool{}, map[string]bool{}, l.mark

	if len(add)+len(remove) <= most {
		main.Add, main.Remove = add, remove
		return []approvals.Commit{main}
	}
	var commits []approvals.Commit
	for chunk := range slices.Chunk(add, most) {
		commits = append(commits, approvals.Commit{Add: chunk})
	}
	commits = append(commits, main)
	for chunk := range slices.Chunk(remove, most) {
		commits = append(commits, approvals.Commit{Remove: chunk})
	}
	return commits
}
