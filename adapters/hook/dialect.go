package hook

import (
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// A phase is the point in an agent's work at which it runs the hook.
type phase int

const (
	beforeTool phase = iota
	permission       // the agent is about to prompt in its terminal
	afterTool
	toolFailed
	prompt
	turnEnd
	sessionEnd
	phases
)

// A Dialect describes how one agent calls its hooks, and what it makes of their replies.
type Dialect struct {
	Name  string // as in "nod hook claude"
	Title string
	Steps []string // what is left for the user to do after Install

	events  [phases]string // the agent's name for each phase that nod hooks
	tool    func(name string) tool
	reply   func(*call, answer) reply
	rootVar string // the variable that holds the project's root, unless hooks start there

	editable     []risk.Kind // for these, the agent is known to run a changed input
	handsOver    bool        // "ask" is known to reach a person or else to deny
	asksFirst    bool        // its permission event comes before its pre-tool event
	promptsEarly bool        // its permission event comes before its own deny rules, so an allow overrides them
	plans        string      // a pattern for the plans that it drafts, in its own directory

	defaultTimeout time.Duration
	maxTimeout     time.Duration // if set, the agent stops waiting then, whatever its settings say
	layout         layout
}

// Dialects lists the agents that nod can hook.
func Dialects() []Dialect {
	return []Dialect{claude(), codex(), gemini(), qwen(), copilot(), qoder(), zcode()}
}

// Names lists the names of the Dialects.
func Names() (names []string) {
	for _, d := range Dialects() {
		names = append(names, d.Name)
	}
	return names
}

// Lookup finds a dialect by its name.
func Lookup(name string) (Dialect, error) {
	for _, d := range Dialects() {
		if strings.EqualFold(d.Name, name) {
			return d, nil
		}
	}
	return Dialect{}, approvals.Errorf(approvals.Invalid, "there is no hook for %q; choose one of %s", name, strings.Join(Names(), ", "))
}

func claudeEvents() [phases]string {
	return [phases]string{
		beforeTool: "PreToolUse", permission: "PermissionRequest",
		afterTool: "PostToolUse", toolFailed: "PostToolUseFailure", sessionEnd: "SessionEnd",
	}
}

func claude() Dialect {
	return Dialect{
		Name: "claude", Title: "Claude Code",
		events: claudeEvents(), tool: claudeTool, reply: claudeReply, rootVar: "CLAUDE_PROJECT_DIR",
		editable:  []risk.Kind{risk.KindCommand, risk.KindPlan, risk.KindTool},
		handsOver: true, plans: "plans/*.md",
		defaultTimeout: 10 * time.Minute,
		layout: layout{
			dir: ".claude", dirVar: "CLAUDE_CONFIG_DIR", user: "settings.json", project: ".claude/settings.json",
			unit: time.Second, guard: onFailureBlock,
		},
	}
}

func codex() Dialect {
	return Dialect{
		Name: "codex", Title: "Codex",
		Steps: []string{codexReview},
		events: [phases]string{
			beforeTool: "PreToolUse", permission: "PermissionRequest", afterTool: "PostToolUse",
			prompt: "UserPromptSubmit", sessionEnd: "SessionEnd",
		},
		tool: codexTool, reply: codexReply,
		editable:       []risk.Kind{risk.KindCommand},
		defaultTimeout: 10 * time.Minute,
		layout: layout{
			dir: ".codex", dirVar: "CODEX_HOME", user: "hooks.json", project: ".codex/hooks.json",
			unit: time.Second, guard: exitTwo,
		},
	}
}

func gemini() Dialect {
	return Dialect{
		Name: "gemini", Title: "Gemini CLI",
		Steps:  []string{"Start it as `gemini --yolo`, or it prompts in the terminal as well: a hook cannot answer that prompt."},
		events: [phases]string{beforeTool: "BeforeTool", afterTool: "AfterTool", sessionEnd: "SessionEnd"},
		tool:   geminiTool, reply: geminiReply, rootVar: "GEMINI_PROJECT_DIR",
		editable: []risk.Kind{risk.KindCommand}, plans: "tmp/*/*/plans/*.md",
		defaultTimeout: time.Minute,
		layout: layout{
			dir: ".gemini", homeVar: "GEMINI_CLI_HOME", user: "settings.json", project: ".gemini/settings.json",
			unit: time.Millisecond, guard: exitTwo, comments: true,
		},
	}
}

func qwen() Dialect {
	events := claudeEvents()
	events[prompt], events[turnEnd] = "UserPromptSubmit", "Stop"
	return Dialect{
		Name: "qwen", Title: "Qwen Code",
		Steps:  []string{"For a headless run add --yolo, or it refuses commands before nod is asked."},
		events: events, tool: qwenTool, reply: qwenReply, rootVar: "QWEN_PROJECT_DIR",
		handsOver: true, asksFirst: true,
		defaultTimeout: time.Minute, maxTimeout: time.Minute,
		layout: layout{
			dir: ".qwen", dirVar: "QWEN_HOME", user: "settings.json", project: ".qwen/settings.json",
			unit: time.Millisecond, secondsBelow: 1000, guard: exitTwo, comments: true,
		},
	}
}

func copilot() Dialect {
	return Dialect{
		Name: "copilot", Title: "Copilot CLI",
		Steps: []string{"Start it with --allow-all-tools, or it prompts in the terminal for what nod's mode lets through."},
		events: [phases]string{
			beforeTool: "preToolUse", permission: "permissionRequest",
			afterTool: "postToolUse", toolFailed: "postToolUseFailure", sessionEnd: "sessionEnd",
		},
		tool: copilotTool, reply: copilotReply, rootVar: "CLAUDE_PROJECT_DIR",
		editable:  []risk.Kind{risk.KindCommand},
		handsOver: true, promptsEarly: true,
		defaultTimeout: 30 * time.Second,
		layout: layout{
			dir: ".copilot", dirVar: "COPILOT_HOME", user: "hooks/nod.json", project: ".github/hooks/nod.json",
			unit: time.Second, shape: flat,
		},
	}
}

func qoder() Dialect {
	return Dialect{
		Name: "qoder", Title: "Qoder CLI",
		events: claudeEvents(), tool: claudeTool, reply: claudeReply, rootVar: "CLAUDE_PROJECT_DIR",
		defaultTimeout: 10 * time.Minute,
		layout: layout{
			dir: ".qoder", user: "settings.json", project: ".qoder/settings.json",
			unit: time.Second, guard: exitTwo,
		},
	}
}

func zcode() Dialect {
	events := claudeEvents()
	events[sessionEnd], events[prompt] = "", "UserPromptSubmit"
	return Dialect{
		Name: "zcode", Title: "ZCode",
		events: events, tool: claudeTool, reply: claudeReply, rootVar: "ZCODE_PROJECT_DIR",
		defaultTimeout: time.Minute,
		layout: layout{
			dir: ".zcode", user: "cli/config.json", project: ".zcode/config.json",
			unit: time.Millisecond, guard: onErrorDeny, shape: process,
		},
	}
}
