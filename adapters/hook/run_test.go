package hook_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/hook"
)

// An agent sends events to its hook.
type agent struct {
	*rig
	name    string
	timeout time.Duration
}

func (r *rig) agent(name string) agent { return agent{rig: r, name: name, timeout: 10 * time.Minute} }

// An output gives the hook's reply, once it has ended.
type output func() string

func (a agent) sendUntil(ctx context.Context, payload string) output {
	h := hook.Hook{
		Dialect: a.dialect(a.name), DataDir: a.data, Home: a.home, WorkDir: a.project, Getenv: a.getenv, Timeout: a.timeout, Log: a.Output(),
		Connect: func() (*client.Client, error) {
			return client.New(client.Options{URL: a.env["NOD_URL"], Token: a.env["NOD_TOKEN"]})
		},
	}
	var out bytes.Buffer
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = h.Run(ctx, strings.NewReader(payload), &out)
	}()
	a.Cleanup(func() { <-done })
	return func() string {
		a.Helper()
		select {
		case <-done:
		case <-time.After(time.Minute):
			a.Fatalf("the hook has not answered; these cards wait: %+v", a.pending())
		}
		a.check(err)
		return strings.TrimSpace(out.String())
	}
}

func (a agent) send(payload string) output { return a.sendUntil(a.Context(), payload) }

// event returns a payload in the usual format, with further fields.
func (a agent) event(name, fields string) string {
	return fmt.Sprintf(`{"session_id":"s1","cwd":%s,"hook_event_name":%q%s}`, quote(a.project), name, fields)
}

// call returns the payload of a call that is about to run, in the agent's format.
func (a agent) call(id, tool, input string) string {
	switch a.name {
	case "copilot":
		return fmt.Sprintf(`{"sessionId":"s1","cwd":%s,"toolName":%q,"toolArgs":%s}`, quote(a.project), tool, input)
	case "gemini":
		return a.event("BeforeTool", fmt.Sprintf(`,"tool_name":%q,"tool_input":%s`, tool, input))
	}
	return a.event("PreToolUse", fmt.Sprintf(`,"tool_name":%q,"tool_input":%s,"tool_use_id":%q`, tool, input, id))
}

func (a agent) shellTool() string {
	switch a.name {
	case "gemini", "qwen":
		return "run_shell_command"
	case "copilot":
		return "bash"
	}
	return "Bash"
}

func (a agent) command(id, command string) string {
	return a.call(id, a.shellTool(), `{"command":`+quote(command)+`}`)
}

// permission is the event for a command that the agent would prompt for.
func (a agent) permission(command string) string {
	return a.event("PermissionRequest", fmt.Sprintf(`,"tool_name":%q,"tool_input":{"command":%s,"description":"Why"}`, a.shellTool(), quote(command)))
}

// result turns a call's payload into that of its result.
func result(call, text string) string {
	call = strings.NewReplacer(`"PreToolUse"`, `"PostToolUse"`, `"BeforeTool"`, `"AfterTool"`).Replace(strings.TrimSuffix(call, "}"))
	if strings.Contains(call, `"toolArgs"`) {
		return call + `,"toolResult":{"textResultForLlm":` + quote(text) + "}}"
	}
	return call + `,"tool_response":` + quote(text) + "}"
}

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// wantReply compares a reply with a pattern, in which … stands for any text.
func (r *rig) wantReply(got, pattern string) {
	r.Helper()
	parts := strings.Split(pattern, "…")
	rest, ok := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		_, after, found := strings.Cut(rest, part)
		rest, ok = after, ok && found
	}
	if !ok || rest != "" && !strings.HasSuffix(pattern, "…") {
		r.Errorf("the reply is\n%s\nwant\n%s", got, pattern)
	}
}
