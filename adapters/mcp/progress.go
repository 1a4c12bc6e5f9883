package mcp

import (
	"encoding/json"
	"strconv"
	"time"
)

const progressEvery = 10 * time.Second

// progress is what nod has told the client of a call that waits for people.
type progress struct {
	token json.RawMessage // nil if the client wants no progress
	sent  int
}

// reportWaiting keeps clients waiting that restart their timer on progress.
func (c *call) reportWaiting() {
	token, p := keyOf(c.progress.token), c.proxy
	if token == "" {
		return
	}
	p.toClient.send(notification(methodProgress, object{
		"progressToken": c.progress.token, "progress": encode(c.progress.sent), "message": encode("Waiting for approval"),
	}))
	c.progress.sent++
	p.mu.Lock()
	defer p.mu.Unlock()
	p.offsets[token] = c.progress.sent
}

// offsetProgress lifts the server's progress above nod's, because it must rise each time.
func (p *proxy) offsetProgress(m message) []byte {
	params := m.params()
	p.mu.Lock()
	offset := p.offsets[keyOf(params["progressToken"])]
	p.mu.Unlock()
	if offset == 0 {
		return m.line
	}
	for _, field := range []string{"progress", "total"} {
		if n, err := strconv.ParseFloat(string(params[field]), 64); err == nil {
			params[field] = encode(n + float64(offset))
		}
	}
	return m.with("params", params)
}
