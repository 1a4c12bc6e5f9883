//go:build agents

package hook_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
)

// A step is a tool call that the scripted model makes. Its input is JSON, or
// else the text for a tool that takes text.
type step struct{ tool, input string }

// planFile stands for the file in which the agent has told the model to draft its plan.
const planFile = "$PLAN"

// A model plays a script in the formats of four vendors. Each request that
// offers tools gets the next step, and after the last one a few words.
type model struct {
	mu     sync.Mutex
	script []step
	turns  []string // the requests that offered tools
}

func (m *model) heard() (turns int, last string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.turns) == 0 {
		return 0, ""
	}
	return len(m.turns), m.turns[len(m.turns)-1]
}

func (m *model) next(request []byte) (s step, id string) {
	var offer struct{ Tools []json.RawMessage }
	_ = json.Unmarshal(request, &offer)
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(offer.Tools) == 0 && !strings.Contains(string(request), `"additional_tools"`) {
		return s, "aside"
	}
	if m.turns = append(m.turns, string(request)); len(m.turns) <= len(m.script) {
		s = m.script[len(m.turns)-1]
		s.input = strings.ReplaceAll(s.input, planFile, string(regexp.MustCompile(`/[\w/.-]+/plans/[\w-]+\.md`).Find(request)))
	}
	return s, fmt.Sprint("turn", len(m.turns))
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request, _ := io.ReadAll(r.Body)
	var speak func(io.Writer, step, string)
	switch endpoint := path.Base(r.URL.Path); {
	case endpoint == "messages":
		speak = speakMessages
	case endpoint == "responses":
		speak = speakResponses
	case endpoint == "completions":
		speak = speakChat
	case strings.HasSuffix(endpoint, ":streamGenerateContent"):
		speak = speakGemini
	default:
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	s, id := m.next(request)
	speak(w, s, id)
}

func event(w io.Writer, kind, fields string, args ...any) {
	fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q%s}\n\n", kind, kind, fmt.Sprintf(fields, args...))
}

func speakMessages(w io.Writer, s step, id string) {
	block, delta, end := `{"type":"text","text":""}`, `{"type":"text_delta","text":"Finished."}`, "end_turn"
	if s.tool != "" {
		block = fmt.Sprintf(`{"type":"tool_use","id":"toolu_%s","name":%q,"input":{}}`, id, s.tool)
		delta, end = `{"type":"input_json_delta","partial_json":`+quote(s.input)+`}`, "tool_use"
	}
	event(w, "message_start", `,"message":{"id":%q,"type":"message","role":"assistant","model":"scripted","content":[],"usage":{"input_tokens":9,"output_tokens":0}}`, id)
	event(w, "content_block_start", `,"index":0,"content_block":%s`, block)
	event(w, "content_block_delta", `,"index":0,"delta":%s`, delta)
	event(w, "content_block_stop", `,"index":0`)
	event(w, "message_delta", `,"delta":{"stop_reason":%q},"usage":{"output_tokens":9}`, end)
	event(w, "message_stop", "")
}

func speakResponses(w io.Writer, s step, id string) {
	item := `"type":"message","role":"assistant","content":[{"type":"output_text","text":"Finished."}]`
	if json.Valid([]byte(s.input)) {
		item = fmt.Sprintf(`"type":"function_call","call_id":%q,"name":%q,"arguments":%s`, id, s.tool, quote(s.input))
	} else if s.tool != "" {
		item = fmt.Sprintf(`"type":"custom_tool_call","call_id":%q,"name":%q,"input":%s`, id, s.tool, quote(s.input))
	}
	event(w, "response.created", `,"response":{"id":%q}`, id)
	event(w, "response.output_item.done", `,"item":{%s}`, item)
	event(w, "response.completed", `,"response":{"id":%q}`, id)
}

func speakChat(w io.Writer, s step, id string) {
	delta, end := `"content":"Finished."`, "stop"
	if s.tool != "" {
		delta = fmt.Sprintf(`"tool_calls":[{"index":0,"id":%q,"type":"function","function":{"name":%q,"arguments":%s}}]`, id, s.tool, quote(s.input))
		end = "tool_calls"
	}
	for _, choice := range []string{`"delta":{"role":"assistant",` + delta + `}`, `"delta":{},"finish_reason":"` + end + `"`} {
		fmt.Fprintf(w, `data: {"id":%q,"object":"chat.completion.chunk","created":1,"model":"scripted","choices":[{"index":0,%s}]}`+"\n\n", id, choice)
	}
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func speakGemini(w io.Writer, s step, _ string) {
	part := `{"text":"Finished."}`
	if s.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, s.tool, s.input)
	}
	fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}]}`+"\n\n", part)
}
