package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
)

const (
	methodCall      = "tools/call"
	methodCancelled = "notifications/cancelled"
	methodProgress  = "notifications/progress"

	codeInvalidRequest = -32600
)

// A message is one line of JSON-RPC, with the parts that the proxy routes on.
type message struct {
	line   []byte // as it came
	fields object
	method string // empty in a response
	key    key    // empty without a usable ID
}

// A key is an ID or a progress token, the same however it was written.
type key string

// keyOf returns "" for anything but a string or a whole number. Numbers pass
// through float64, as they do in many servers.
func keyOf(raw json.RawMessage) key {
	var text string
	if bytes.HasPrefix(raw, []byte(`"`)) && json.Unmarshal(raw, &text) == nil {
		return key(`"` + text)
	}
	if n, err := strconv.ParseFloat(string(raw), 64); err == nil && n == math.Trunc(n) {
		return key(strconv.FormatFloat(n, 'g', -1, 64))
	}
	return ""
}

// parse returns as much of the message as it could read, also with an error.
func parse(line []byte) (message, error) {
	m := message{line: line, fields: objectOf(line)}
	m.method, m.key = m.fields.text("method"), keyOf(m.fields["id"])
	switch {
	case m.fields == nil:
		return m, errors.New("a line must hold exactly one JSON object, and no batch")
	case bytes.ContainsRune(bytes.TrimSpace(line), '\r'):
		return m, errors.New("it holds a carriage return, at which some readers would start a new message")
	case m.fields.has("method") && (m.method == "" || m.fields.has("result") || m.fields.has("error")):
		return m, errors.New("it is neither a request nor a response")
	}
	return m, m.fields.checkSpelling("jsonrpc", "id", "method", "params", "result", "error")
}

// parseStrictly is for the client's messages: the server must read the same call as nod.
func parseStrictly(line []byte) (message, error) {
	m, err := parse(line)
	switch {
	case err != nil:
		return m, err
	case lookalike(m.method, methodCall):
		return m, fmt.Errorf("the method must be written %q", methodCall)
	case m.method != "" && m.key == "" && (m.fields.has("id") || m.method == methodCall):
		return m, errors.New("it needs an id, which is a string or a whole number")
	}
	return m, checkUnambiguous(line)
}

func (m message) params() object { return m.fields.child("params") }

// with returns the message's line with one field replaced.
func (m message) with(field string, value object) []byte {
	fields := maps.Clone(m.fields)
	fields[field] = encode(value)
	return encode(fields)
}

func envelope(fields object) []byte {
	fields["jsonrpc"] = encode("2.0")
	return encode(fields)
}

func notification(method string, params object) []byte {
	return envelope(object{"method": encode(method), "params": encode(params)})
}

// protocolError answers a line that was not relayed.
func (m message) protocolError(cause error) []byte {
	id := json.RawMessage("null")
	if m.key != "" && m.method != "" {
		id = m.fields["id"]
	}
	return envelope(object{"id": id, "error": encode(object{
		"code": encode(codeInvalidRequest), "message": encode("nod did not relay this message: " + cause.Error()),
	})})
}

// toolError answers a call with a failure that the model can read.
func (m message) toolError(text string) []byte {
	return envelope(object{"id": m.fields["id"], "result": encode(object{
		"content": encode([]object{textContent(text)}), "isError": encode(true), "resultType": encode("complete"),
	})})
}

func textContent(text string) object { return object{"type": encode("text"), "text": encode(text)} }

// withNote returns a tool's result with a text added to its content, if it has any.
func (m message) withNote(text string) []byte {
	result := m.fields.child("result")
	var content []json.RawMessage
	if json.Unmarshal(result["content"], &content) != nil {
		return m.line
	}
	result["content"] = encode(append(content, encode(textContent(text))))
	return m.with("result", result)
}

// body returns what a response or notification has to say.
func (m message) body() object {
	if m.method != "" {
		return m.params()
	}
	return m.fields.child("result")
}

// failed reports whether a tool's result, or a task's, is a failure.
func (m message) failed() bool {
	body := m.body()
	if m.fields.has("error") || string(body["isError"]) == "true" {
		return true
	}
	return body.has("taskId") && (body.text("status") != "completed" || string(body.child("result")["isError"]) == "true")
}
