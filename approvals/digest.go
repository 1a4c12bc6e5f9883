package approvals

import "time"

// A Digest sums up a period of a channel's life.
type Digest struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`

	Outcomes map[Status]int `json:"outcomes,omitempty"`
	Agents   map[string]int `json:"agents,omitempty"`  // requests made, by agent
	Unasked  int            `json:"unasked,omitempty"` // approved by a mode or rule
	Stops    int            `json:"stops,omitempty"`
	Expired  []string       `json:"expired,omitempty"` // the gists of the first few

	Answered      int   `json:"answered,omitempty"` // by people
	WaitedMillis  int64 `json:"waited_ms,omitempty"`
	LongestMillis int64 `json:"longest_ms,omitempty"`

	Waiting int    `json:"waiting,omitempty"` // at the end of the period
	Head    string `json:"head,omitempty"`    // of the audit chain
}

// Add counts an event.
func (d *Digest) Add(e Event) {
	const examples = 5
	switch e.Type {
	case EventRequested:
		increase(&d.Agents, e.Agent)
	case EventSessionStopped, EventChannelStopped:
		d.Stops++
	case EventExpired:
		if len(d.Expired) < examples {
			d.Expired = append(d.Expired, e.Gist)
		}
	case EventApproved, EventCancelled:
		if e.Via != "" {
			d.Answered++
			d.WaitedMillis += e.WaitedMillis
			d.LongestMillis = max(d.LongestMillis, e.WaitedMillis)
		} else if e.Type == EventApproved {
			d.Unasked++
		}
	}
	if outcome, ok := e.Outcome(); ok {
		increase(&d.Outcomes, outcome)
	}
}

func increase[K comparable](counts *map[K]int, key K) {
	if *counts == nil {
		*counts = map[K]int{}
	}
	(*counts)[key]++
}

// Quiet reports whether nothing worth telling happened.
func (d *Digest) Quiet() bool { return len(d.Agents) == 0 && len(d.Outcomes) == 0 && d.Stops == 0 }

// MeanWait returns how long people took to answer, on average.
func (d *Digest) MeanWait() time.Duration {
	return time.Duration(d.WaitedMillis/int64(max(d.Answered, 1))) * time.Millisecond
}
