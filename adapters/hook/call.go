package hook

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

// maxPayloadBytes leaves room for a result that repeats a large file.
const maxPayloadBytes = 64 << 20

// A payload is what an agent writes to the hook.
type payload struct {
	Event      string          `json:"hook_event_name"`
	Session    string          `json:"session_id"`
	Dir        string          `json:"cwd"`
	Transcript string          `json:"transcript_path"`
	CallID     string          `json:"tool_use_id"`
	Tool       string          `json:"tool_name"`
	Input      json.RawMessage `json:"tool_input"`
	Response   json.RawMessage `json:"tool_response"`
	Error      json.RawMessage `json:"error"`
	Timestamp  json.RawMessage `json:"timestamp"`
	Prompting  string          `json:"permission_mode"`
	Cursor     string          `json:"cursor_version"`
	MCP        struct {
		Server string `json:"server_name"`
		Tool   string `json:"tool_name"`
	} `json:"mcp_context"`
	copilotPayload
}

// copilotPayload holds Copilot's names for the same things.
type copilotPayload struct {
	HookName  string          `json:"hookName"`
	SessionID string          `json:"sessionId"`
	ToolName  string          `json:"toolName"`
	ToolArgs  json.RawMessage `json:"toolArgs"`
	ToolInput json.RawMessage `json:"toolInput"`
	Result    json.RawMessage `json:"toolResult"`
	Reason    string          `json:"reason"`
}

// fromCopilot fills in the usual fields. Most of Copilot's events do not name themselves.
func (p *payload) fromCopilot() {
	p.Session, p.Tool, p.Input, p.Response = p.SessionID, p.ToolName, p.ToolArgs, p.Result
	switch {
	case p.HookName != "":
		p.Event, p.Input, p.Tool = p.HookName, p.ToolInput, strings.Replace(p.Tool, "/", "-", 1)
	case p.Result != nil:
		p.Event = "postToolUse"
	case p.Tool != "" && p.Error != nil:
		p.Event = "postToolUseFailure"
	case p.Tool != "":
		p.Event = "preToolUse"
	case p.Reason != "":
		p.Event = "sessionEnd"
	default:
		p.Event = cmp.Or(p.Event, "notification")
	}
}

// A call is one run of the hook.
type call struct {
	payload
	phase phase // phases, for an event that nod has no use for
	tool  tool
	args  arguments
}

// read reads a call. If that fails, the call it returns is one that a refusal can be worded for.
func (d Dialect) read(r io.Reader) (*call, error) {
	c := &call{}
	data, err := io.ReadAll(io.LimitReader(r, maxPayloadBytes+1))
	if err == nil && len(data) > maxPayloadBytes {
		err = fmt.Errorf("it is larger than %d MiB", maxPayloadBytes>>20)
	}
	if err == nil {
		err = json.Unmarshal(bytes.TrimPrefix(data, []byte(bom)), &c.payload)
	}
	if err != nil {
		return c, err
	}
	if d.layout.shape == flat && c.SessionID != "" {
		c.fromCopilot()
	}
	switch i := slices.Index(d.events[:], c.Event); {
	case c.Event == "":
		return c, errors.New("it names no event")
	case i >= 0:
		c.phase = phase(i)
	case c.Tool != "" && c.Response == nil && c.Error == nil && c.Event != "PermissionDenied":
		return c, fmt.Errorf("%s has no event %q; is this another agent?", d.Title, c.Event)
	default:
		c.phase = phases
		return c, nil
	}
	if c.Session == "" {
		return c, errors.New("it names no session")
	}
	if c.phase > toolFailed {
		return c, nil
	}
	if c.Tool == "" {
		return c, errors.New("it names no tool")
	}
	if c.MCP.Server == "" {
		c.tool = d.tool(c.Tool)
	}
	c.args, err = parseArguments(c.Input)
	return c, err
}

// identity is the same for all events of a call, and for another call that does the same.
func (c *call) identity() string {
	switch t := c.tool; t.use {
	case other:
		return digest(c.Tool, c.args.String())
	case proposes: // the agent rereads the plan between events
		return digest(c.Tool)
	default:
		return digest(c.Tool, c.args.text(t.place), c.args.text(t.old), c.args.text(t.text))
	}
}

// digest hashes a list of texts into a name for a file or a key.
func digest(texts ...string) string {
	h := sha256.New()
	for _, text := range texts {
		_, _ = io.WriteString(h, strconv.Itoa(len(text))+":"+text)
	}
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// arguments are a tool's input. They are a map because a struct would also
// match "Command" to "command", which agents do not.
type arguments map[string]json.RawMessage

// bareArgument names the input of a tool that takes plain text.
const bareArgument = "input"

func parseArguments(input json.RawMessage) (arguments, error) {
	var text string
	if len(input) > 0 && input[0] == '"' && json.Unmarshal(input, &text) == nil {
		if !strings.HasPrefix(text, "{") {
			return arguments{bareArgument: input}, nil
		}
		input = []byte(text)
	}
	args := arguments{}
	if len(input) > 0 && json.Unmarshal(input, &args) != nil {
		return nil, errors.New("the tool's input is not a JSON object")
	}
	return args, nil
}

// text returns an argument, or "" if it is missing or no string.
func (a arguments) text(name string) (text string) {
	if raw := a[name]; name != "" && raw != nil {
		_ = json.Unmarshal(raw, &text)
	}
	return text
}

// areText reports whether each of these arguments is a string, if it is given at all.
func (a arguments) areText(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		raw := a[name]
		return name != "" && len(raw) > 0 && raw[0] != '"' && string(raw) != "null"
	})
}

func (a arguments) String() string { return strings.TrimSpace(string(encode(a, "  "))) }

// encode writes JSON in which "&&" and "<" stay readable.
func encode[T any](value T, indent string) []byte {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // only plain data and JSON that was parsed before come here
	return buf.Bytes()
}
