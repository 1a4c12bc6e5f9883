package bot

import (
	"slices"
	"sync"
	"time"
)

// doubts are the places where a post may have arrived without being noted: its
// answer was lost, or the last courier died just after it.
type doubts struct {
	mu       sync.Mutex
	since    map[string]time.Time // by session for its thread; "" for the room
	lastLost []*task              // the tasks of the last post whose answer was lost
	failures int                  // of searches, in a row
}

func (t *task) placeKey() string {
	if t.thread {
		return t.session
	}
	return ""
}

// add notes tasks that an earlier courier may have done. It may have posted
// the panel that a task needs, too.
func (d *doubts) add(tasks ...task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, t := range tasks {
		d.since[""] = earliest(d.since[""], t.at)
		d.since[t.placeKey()] = earliest(d.since[t.placeKey()], t.at)
	}
}

// lost notes the tasks of a post whose answer did not come.
func (d *doubts) lost(tasks []*task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	key := tasks[0].placeKey()
	d.since[key], d.lastLost = earliest(d.since[key], time.Now()), tasks
}

// sentWith returns the tasks that shared t's lost post.
func (d *doubts) sentWith(t *task) []*task {
	d.mu.Lock()
	defer d.mu.Unlock()
	if slices.Contains(d.lastLost, t) {
		return d.lastLost
	}
	return nil
}

// chatSkew allows for a call's own time, and for the chat's clock.
const chatSkew = 2 * time.Minute

// about returns from when on the place of a task must be searched, if it must.
func (d *doubts) about(t *task) (time.Time, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	since, doubtful := d.since[t.placeKey()]
	return since.Add(-chatSkew), doubtful
}

// settle notes that the place of a task is known again.
func (d *doubts) settle(t *task) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.since, t.placeKey())
	d.failures = 0
}

// giveUp notes a failed search, and reports whether to post without one.
func (d *doubts) giveUp(err error) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	if failed(err, Limited) {
		return false
	}
	d.failures++
	return !failed(err, Unsure) || d.failures > 5
}
