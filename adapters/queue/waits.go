package queue

// A wait is an entry that is owed a reply: an ask whose request is pending, or
// a result whose session is paused.
type wait struct {
	Request string `json:"id"`
	Session string `json:"session_id"`
	Paused  bool   `json:"paused,omitempty"`
	Stops   int    `json:"stops,omitempty"` // of the session, when it was paused
}

// topic is the ID of the request or session whose events can end the wait.
func (w wait) topic() string {
	if w.Paused {
		return w.Session
	}
	return w.Request
}

// A waitingRoom is the replier's copy of the stored waits.
type waitingRoom struct {
	waits   map[address]wait
	byTopic map[string]map[address]bool
}

func newWaitingRoom() waitingRoom {
	return waitingRoom{map[address]wait{}, map[string]map[address]bool{}}
}

func (room waitingRoom) add(to address, w wait) {
	if room.byTopic[w.topic()] == nil {
		room.byTopic[w.topic()] = map[address]bool{}
	}
	room.waits[to], room.byTopic[w.topic()][to] = w, true
}

// remove reports whether the address had a wait.
func (room waitingRoom) remove(to address) bool {
	w, ok := room.waits[to]
	delete(room.waits, to)
	if delete(room.byTopic[w.topic()], to); len(room.byTopic[w.topic()]) == 0 {
		delete(room.byTopic, w.topic())
	}
	return ok
}
