package bot

import (
	"slices"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A ledger is what a courier has done and has yet to do. It lives in memory and
// is saved shortly after each change, off the path of any card. A crash loses
// only the last moments, which the next courier redoes: edits are harmless to
// repeat, and it looks in the chat before it repeats a post.
type ledger struct {
	mu    sync.Mutex
	mark  bookmark
	lists map[chore]*worklist
	posts map[string]post // recent ones, by part

	// What the next save writes.
	unsavedPosts map[string]bool
	unsavedTasks map[string]bool // by member: true to add, false to remove
	savedMark    bookmark
	check        approvals.Check // fails once another courier has saved

	toSave, toPost, toEdit chan struct{}
}

func newLedger() *ledger {
	l := &ledger{
		lists: map[chore]*worklist{}, posts: map[string]post{},
		unsavedPosts: map[string]bool{}, unsavedTasks: map[string]bool{},
		toSave: make(chan struct{}, 1), toPost: make(chan struct{}, 1), toEdit: make(chan struct{}, 1),
	}
	for _, chore := range slices.Concat(postChores(), editChores()) {
		l.lists[chore] = newWorklist()
	}
	return l
}

// Each of a courier's two lanes has its chores, the most pressing first.
func postChores() []chore { return []chore{postStop, postCard, postReminder, postPanel, postDigest} }
func editChores() []chore { return []chore{editState, editCard, editActivity} }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

// add notes tasks. An edit of a part that is not yet posted follows that post.
func (l *ledger) add(tasks ...task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range tasks {
		l.addLocked(t)
	}
}

func (l *ledger) addLocked(t task) {
	lists, lane := []chore{t.chore}, l.toEdit
	switch t.chore {
	case editCard:
		lists = append(lists, postCard)
	case editState:
		lists = append(lists, postStop)
	case editActivity:
		lists = append(lists, postPanel)
	default:
		lane = l.toPost
	}
	for _, chore := range lists {
		if known := l.lists[chore].tasks[t.part]; known != nil {
			known.changed, known.pristine = true, false
			return
		}
	}
	t.changed, t.refused = false, 0
	l.lists[t.chore].add(&t)
	l.toggle(t.member(), true)
	if t.chore == postReminder && l.lists[postReminder].sessions[t.session].tasks.Len() == 1 {
		l.lists[postReminder].rest(t.session, time.Now().Add(reminderGathering))
	}
	signal(lane)
}

// reminderGathering lets the reminders of a burst of requests share a message.
const reminderGathering = 300 * time.Millisecond

// toggle notes that a task has come or gone. One that does both between saves is never written.
func (l *ledger) toggle(member string, present bool) {
	if was, unsaved := l.unsavedTasks[member]; unsaved && was != present {
		delete(l.unsavedTasks, member)
	} else {
		l.unsavedTasks[member] = present
	}
	signal(l.toSave)
}

// next returns the first ready tasks of a chore, or else when there will be some.
func (l *ledger) next(chore chore, n int) ([]*task, time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	tasks, ready := l.lists[chore].next(time.Now(), n)
	for _, t := range tasks {
		t.changed = false
	}
	return tasks, ready
}

// pristine reports whether all of the tasks are.
func (l *ledger) pristine(tasks []*task) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return !slices.ContainsFunc(tasks, func(t *task) bool { return !t.pristine })
}

// claim takes up those of the parts that have a task of a chore.
func (l *ledger) claim(chore chore, parts []string) (tasks []*task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, part := range parts {
		if t := l.lists[chore].tasks[part]; t != nil {
			t.changed, tasks = false, append(tasks, t)
		}
	}
	return tasks
}

// finish drops tasks. Those whose parts changed meanwhile, or all if stale is set, get an edit.
func (l *ledger) finish(stale bool, tasks ...*task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range tasks {
		if l.lists[t.chore].tasks[t.part] != t {
			continue
		}
		l.lists[t.chore].remove(t)
		l.toggle(t.member(), false)
		if edit, ok := t.asEdit(); ok && (stale || t.changed) {
			l.addLocked(edit)
		}
	}
}

// asEdit returns the task that brings the same part up to date, if it can change.
func (t task) asEdit() (task, bool) {
	switch t.chore {
	case postCard:
		t.chore = editCard
	case postStop:
		t.chore = editState
	case postPanel:
		t.chore = editActivity
	case postReminder, postDigest:
		return t, false
	}
	return t, true
}

func (l *ledger) rest(t *task, until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lists[t.chore].rest(t.session, until)
}

// threadClosed notes that tasks found their thread closed. If a new one is
// closed too, they move to the room, so that panels are not posted without end.
func (l *ledger) threadClosed(tasks []*task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range tasks {
		if t.threads++; t.threads == 2 {
			l.toggle(t.member(), false)
			t.thread = false
			l.toggle(t.member(), true)
		}
	}
}

// record notes where parts are shown; with the zero post, that they no longer are.
func (l *ledger) record(p post, parts ...string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, part := range parts {
		l.posts[part], l.unsavedPosts[part] = p, true
	}
	signal(l.toSave)
}

// presumeUnposted notes that a part has no post, unless one is known.
func (l *ledger) presumeUnposted(part string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.posts[part]; !known {
		l.posts[part] = post{}
	}
}

// recall returns a part's post if it is recent, which all unsaved ones are.
func (l *ledger) recall(part string) (post, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	p, ok := l.posts[part]
	return p, ok
}

// advance moves the bookmark, and adds the tasks that the log up to there calls for.
func (l *ledger) advance(read approvals.Position, tasks []task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, t := range tasks {
		l.addLocked(t)
	}
	l.mark.Read = read
	signal(l.toSave)
}

// setTrouble notes why posts fail, or that they no longer do, and reports whether that is news.
func (l *ledger) setTrouble(trouble string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.mark.Trouble == trouble {
		return false
	}
	l.mark.Trouble = trouble
	signal(l.toSave)
	return true
}

// keepTurn lets a task's session go next again, so that a card follows the panel that was posted for it.
func (l *ledger) keepTurn(t *task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lists[t.chore].promote(t.session)
}
