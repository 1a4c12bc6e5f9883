package hook

import "github.com/nod-approvals/nod/approvals/risk"

// A verdict is what the hook wants of the agent, in no dialect.
type verdict int

const (
	pass     verdict = iota // no opinion: the agent's own settings apply
	allow                   // run it, with no prompt
	handOver                // prompt in the terminal
	deny
	stop // deny, and end the run
)

// An answer is a verdict with its details.
type answer struct {
	verdict verdict
	text    string    // for the model: why not, or what it should know of a call that ran
	input   arguments // if set, what must run in place of the call's own
}

func (a answer) refuses() bool { return a.verdict >= deny }

// A reply has the fields of every dialect. Each sets only its own, since some
// agents run the action when a refusal has a field that they do not know.
type reply struct {
	Continue   *bool    `json:"continue,omitempty"`
	StopReason string   `json:"stopReason,omitempty"`
	Decision   string   `json:"decision,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Specific   specific `json:"hookSpecificOutput,omitzero"`

	// Copilot has these at the top.
	toolDecision
	promptDecision
	ModifiedArgs arguments `json:"modifiedArgs,omitempty"`
	Context      string    `json:"additionalContext,omitempty"`
}

type specific struct {
	Event string `json:"hookEventName"`
	toolDecision
	Decision     promptDecision `json:"decision,omitzero"`
	UpdatedInput arguments      `json:"updatedInput,omitempty"`
	ToolInput    arguments      `json:"tool_input,omitempty"`
	Context      string         `json:"additionalContext,omitempty"`
}

type toolDecision struct {
	Permission string `json:"permissionDecision,omitempty"`
	Why        string `json:"permissionDecisionReason,omitempty"`
}

type promptDecision struct {
	Behavior     string    `json:"behavior,omitempty"`
	Message      string    `json:"message,omitempty"`
	Interrupt    bool      `json:"interrupt,omitempty"`
	UpdatedInput arguments `json:"updatedInput,omitempty"`
}

func (a answer) forTool() toolDecision {
	return toolDecision{[...]string{allow: "allow", handOver: "ask", deny: "deny", stop: "deny"}[a.verdict], a.text}
}

func (a answer) forPrompt(canInterrupt bool) promptDecision {
	switch {
	case a.refuses():
		return promptDecision{Behavior: "deny", Message: a.text, Interrupt: canInterrupt && a.verdict == stop}
	case a.verdict == allow:
		return promptDecision{Behavior: "allow"}
	}
	return promptDecision{}
}

// stopping adds what ends the turn in Claude Code and Gemini CLI.
func (r reply) stopping(a answer) reply {
	if a.verdict == stop {
		r.Continue, r.StopReason = new(false), a.text
	}
	return r
}

// commonReply is what the agents that follow Claude Code's format all accept.
func commonReply(c *call, a answer) (r reply) {
	switch {
	case c.phase == beforeTool && a.verdict != pass:
		r.Specific = specific{Event: "PreToolUse", toolDecision: a.forTool(), UpdatedInput: a.input}
	case c.phase == permission && a.verdict != pass && a.verdict != handOver:
		r.Specific = specific{Event: c.Event, Decision: a.forPrompt(false)}
	case c.phase > permission && a.refuses():
		r.Decision, r.Reason = "block", a.text
	case c.phase > permission && a.text != "":
		r.Specific = specific{Event: c.Event, Context: a.text}
	}
	return r
}

func claudeReply(c *call, a answer) reply {
	if a.verdict == allow && a.input == nil && c.kind() == risk.KindPlan {
		a.input = c.args // a bare allow leaves the plan's dialog open
	}
	r := commonReply(c, a)
	if c.phase != permission {
		return r.stopping(a)
	}
	r.Specific.Decision = a.forPrompt(true)
	r.Specific.Decision.UpdatedInput = a.input
	return r
}

// codexReply never says stop, which would void the denial, nor a bare allow, which is an error there.
func codexReply(c *call, a answer) reply {
	if c.phase == beforeTool && a.verdict == allow && a.input == nil {
		return reply{}
	}
	return commonReply(c, a)
}

// qwenReply ends a run through the prompt event that follows each tool's result.
func qwenReply(c *call, a answer) reply { return codexReply(c, a) }

func geminiReply(c *call, a answer) (r reply) {
	switch {
	case a.refuses():
		r.Decision, r.Reason = "deny", a.text
	case a.input != nil:
		r.Decision, r.Specific = "allow", specific{Event: c.Event, ToolInput: a.input}
	case a.text != "":
		r.Specific = specific{Event: c.Event, Context: a.text}
	}
	return r.stopping(a)
}

func copilotReply(c *call, a answer) reply {
	switch {
	case c.phase == beforeTool && a.verdict == stop && c.tool.use == runs:
		// Only the permission event can end the run, and a denial here would skip
		// it. So the call goes on that far, with a command that does nothing.
		return reply{ModifiedArgs: c.with("echo '" + a.text + "'")}
	case c.phase == beforeTool:
		return reply{toolDecision: a.forTool(), ModifiedArgs: a.input}
	case c.phase == permission:
		return reply{promptDecision: a.forPrompt(true)}
	}
	return reply{Context: a.text}
}
