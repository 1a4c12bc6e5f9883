package bot

import (
	"container/list"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// A chore is a kind of task. Its name is stored.
type chore string

const (
	postStop     chore = "stop"
	postCard     chore = "card"
	postReminder chore = "reminder"
	postPanel    chore = "panel"
	postDigest   chore = "digest"

	editState    chore = "state"    // a panel or a stop's notice, after something that people must see
	editCard     chore = "outcome"  // or a vote
	editActivity chore = "activity" // a panel, after anything else
)

// A task is a part that the chat does not show as it should. It says nothing of
// what changed: the part is drawn afresh when its turn comes, so an update that
// has been superseded is never sent.
type task struct {
	chore   chore
	part    string
	agent   string // whose turn it uses
	session string // and which of that agent's turns
	thread  bool   // it belongs in that session's thread
	at      time.Time

	pristine bool // it is a new request's card, and no later event has concerned it
	changed  bool // since it was taken up
	refused  int  // how often the chat has refused its content
	threads  int  // how many threads have closed before it was posted
	element  *list.Element
}

// panel returns the task that posts the panel of a task's session.
func (t *task) panel() task {
	return task{chore: postPanel, part: panelPart + t.session, agent: t.agent, session: t.session, at: t.at}
}

// member encodes a task for the index, in the order of arrival.
func (t *task) member() string {
	return fmt.Sprintf("%013d/%s/%s/%s/%t/%s", t.at.UnixMilli(), t.part, t.chore, t.session, t.thread, t.agent)
}

func parseTask(member string) *task {
	fields := arguments(strings.Split(member, "/"))
	millis, _ := strconv.ParseInt(fields.text(0), 10, 64)
	return &task{
		at: time.UnixMilli(millis), part: fields.text(1), chore: chore(fields.text(2)),
		session: fields.text(3), thread: fields.text(4) == "true", agent: fields.text(5),
	}
}

// A worklist holds the tasks of one chore. Agents take turns, and so do the
// sessions of each, so that one which floods delays the others by one message at most.
type worklist struct {
	tasks    map[string]*task // by part
	sessions map[string]*turn
	agents   map[string]*rota
	rotas    list.List
}

// A rota is the turns of one agent's sessions.
type rota struct {
	agent   string
	turns   list.List
	element *list.Element
}

type turn struct {
	tasks   list.List
	rota    *rota
	element *list.Element
	resting time.Time // its tasks wait until then
}

func newWorklist() *worklist {
	return &worklist{tasks: map[string]*task{}, sessions: map[string]*turn{}, agents: map[string]*rota{}}
}

func (w *worklist) add(t *task) {
	own := w.sessions[t.session]
	if own == nil {
		r := w.agents[t.agent]
		if r == nil {
			r = &rota{agent: t.agent}
			r.element, w.agents[t.agent] = w.rotas.PushBack(r), r
		}
		own = &turn{rota: r}
		own.element, w.sessions[t.session] = r.turns.PushBack(own), own
	}
	t.element, w.tasks[t.part] = own.tasks.PushBack(t), t
}

func (w *worklist) remove(t *task) {
	own := w.sessions[t.session]
	own.tasks.Remove(t.element)
	delete(w.tasks, t.part)
	if own.tasks.Len() == 0 {
		own.rota.turns.Remove(own.element)
		delete(w.sessions, t.session)
	}
	if own.rota.turns.Len() == 0 {
		w.rotas.Remove(own.rota.element)
		delete(w.agents, own.rota.agent)
	}
}

// turns yields the sessions' turns, the next one first.
func (w *worklist) turns(yield func(*turn) bool) {
	for r := w.rotas.Front(); r != nil; r = r.Next() {
		for e := r.Value.(*rota).turns.Front(); e != nil; e = e.Next() {
			if !yield(e.Value.(*turn)) {
				return
			}
		}
	}
}

// promote lets a session go next.
func (w *worklist) promote(session string) {
	if own := w.sessions[session]; own != nil {
		own.rota.turns.MoveToFront(own.element)
		w.rotas.MoveToFront(own.rota.element)
	}
}

// rest keeps a session's tasks waiting until a time.
func (w *worklist) rest(session string, until time.Time) {
	if own := w.sessions[session]; own != nil {
		own.resting = until
	}
}

// next returns up to n tasks for one place, oldest first, of the session whose
// turn it is; they stay on the list. With none ready it returns when there will be.
func (w *worklist) next(now time.Time, n int) (tasks []*task, ready time.Time) {
	for own := range w.turns {
		if own.resting.After(now) {
			ready = earliest(ready, own.resting)
			continue
		}
		first := own.tasks.Front()
		// Standing sessions share the room, and so may share a message.
		if len(tasks) > 0 && (len(tasks) == n || tasks[0].thread || first.Value.(*task).thread) {
			break
		}
		for t := first; t != nil && len(tasks) < n; t = t.Next() {
			tasks = append(tasks, t.Value.(*task))
		}
	}
	if len(tasks) > 0 {
		own := w.sessions[tasks[0].session]
		own.rota.turns.MoveToBack(own.element)
		w.rotas.MoveToBack(own.rota.element)
	}
	return tasks, ready
}

// oldest returns when the task that has waited longest arrived.
func (w *worklist) oldest() (at time.Time) {
	for _, own := range w.sessions {
		at = earliest(at, own.tasks.Front().Value.(*task).at)
	}
	return at
}

// earliest returns the earlier of two times, where the zero time is none.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
