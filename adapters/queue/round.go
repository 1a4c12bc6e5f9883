package queue

import (
	"context"
	"slices"

	"github.com/nod-approvals/nod/approvals"
)

// round does a page of each kind of work that is waiting, in one write.
func (r *replier) round(ctx context.Context) error {
	calm := r.calm == r.epoch.Load() && len(r.carried)+len(r.stops) == 0
	taken, touched := r.taken, slices.Concat(cutPage(&r.due), cutPage(&r.carried))
	r.taken = nil
	revoked, err := r.nextRevoked(ctx)
	if err != nil {
		return err
	}

	now := newView()
	for _, b := range taken {
		for _, e := range b.entries {
			if r.inDoubt(b, e) {
				now.want(e.request.SessionID, e.request.ID)
			}
		}
	}
	for _, to := range touched {
		if w, ok := r.room.waits[to]; ok && (!calm || w.Paused || !now.recall(r.channel, w.Request)) {
			now.want(w.Session, w.Request)
		}
	}
	if len(r.due)+len(r.carried)+len(r.stops) == 0 {
		r.calm = r.epoch.Load()
	}
	for _, g := range revoked {
		now.want(g.session, g.request)
	}
	if err := now.load(ctx, r.channel); err != nil {
		return err
	}

	w, unhurried := r.next, len(r.next.args)
	for _, to := range touched {
		r.answerWait(w, to, now)
	}
	for _, g := range revoked {
		if request, ok := now.request(g.request); ok && request.Result == "" {
			w.answer(g.to, stoppedReply(request))
		}
	}
	w.dropGrants(revoked)
	for _, b := range taken {
		for _, e := range b.entries {
			r.answerEntry(w, addressOf(b.agent, e.id), e, now)
		}
	}
	if err := r.tidy(ctx, w); err != nil {
		return err
	}

	if len(taken) == 0 && len(w.args) == unhurried && r.unsaved < placeEvery {
		return nil
	}
	r.unsaved, r.next = 0, &write{keys: w.keys}
	return r.ledger.commit(ctx, w, taken, r.safePlace())
}

func cutPage(list *[]address) []address {
	page := (*list)[:min(len(*list), pageSize)]
	*list = (*list)[len(page):]
	return page
}

// inDoubt reports whether an entry's request must be read again: an event that
// changed it may have been noted before the replier knew of the entry.
func (r *replier) inDoubt(b batch, e *entry) bool {
	return e.refusal == nil && e.kind != typeEnd && (b.epoch != r.epoch.Load() ||
		e.request.Status == approvals.Pending || e.request.SessionState == approvals.SessionPaused)
}

// nextRevoked returns a page of the grants that the oldest unfinished stop covers.
func (r *replier) nextRevoked(ctx context.Context) ([]grant, error) {
	if len(r.stops) == 0 {
		return nil, nil
	}
	grants, err := r.stops[0].next(ctx, r.ledger, pageSize)
	if r.stops[0].done {
		r.stops = r.stops[1:]
	}
	return grants, err
}

// tidy drops a page of the grants that have outlived their replies.
func (r *replier) tidy(ctx context.Context, w *write) error {
	if r.tidying.done {
		return nil
	}
	old, err := r.tidying.next(ctx, r.ledger, 500)
	w.dropGrants(old)
	return err
}

// answerEntry gives an entry its first reply, or a wait, or both.
func (r *replier) answerEntry(w *write, to address, e *entry, now *view) {
	// An earlier queue of the same name may have had an entry with this ID.
	w.add("DEL", w.reply(to))
	r.endWait(w, to)

	request := e.request
	if newer, ok := now.request(request.ID); ok {
		request = newer
	}
	switch {
	case e.refusal != nil:
		w.answer(to, invalidReply(e.refusal))
	case e.kind == typeEnd:
		w.answer(to, endedReply(e.ended))
	case request.Status == approvals.Pending:
		r.startWait(w, to, wait{Request: request.ID, Session: request.SessionID})
	case e.kind == typeResult && request.SessionState == approvals.SessionPaused:
		w.answer(to, requestReply(request))
		r.startWait(w, to, wait{request.ID, request.SessionID, true, now.sessions[request.SessionID].Stops})
	default:
		w.settle(to, request)
	}
	if e.refusal == nil && e.kind == typeResult {
		// Its event may have come before the ask of the same batch got its grant.
		w.dropGrantsOf(request.SessionID, request.ID)
	}
}

// answerWait ends a wait if what it waits for has happened.
func (r *replier) answerWait(w *write, to address, now *view) {
	waiting, ok := r.room.waits[to]
	if !ok {
		return
	}
	request, ok := now.request(waiting.Request)
	if ok && waiting.Paused && now.sessions[waiting.Session].Stops > waiting.Stops {
		request.SessionState = approvals.SessionStopped // even if a Resume has followed
	}
	switch {
	case !ok:
		w.answer(to, invalidReply(approvals.Errorf(approvals.NotFound, "request %s is no longer on record", waiting.Request)))
	case request.Status == approvals.Pending, waiting.Paused && request.SessionState == approvals.SessionPaused:
		return
	default:
		w.settle(to, request)
	}
	r.endWait(w, to)
}

// settle answers with a settled request.
func (w *write) settle(to address, r approvals.Request) {
	w.answer(to, requestReply(r))
	if r.Outcome() == approvals.Approved && r.Result == "" {
		w.addGrant(grant{r.SessionID, r.ID, r.DecidedAt, to})
	}
}

func (r *replier) startWait(w *write, to address, waiting wait) {
	r.room.add(to, waiting)
	w.add("HSET", w.waiting(), string(to), encode(waiting))
}

func (r *replier) endWait(w *write, to address) {
	if r.room.remove(to) {
		w.add("HDEL", w.waiting(), string(to))
	}
}
