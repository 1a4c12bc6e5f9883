//go:build agents

package hook_test

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// eachAgent runs a test for the named agents, or with none named for all.
func eachAgent(t *testing.T, test func(*launch), names ...string) {
	for _, agent := range realAgents() {
		if len(names) == 0 || slices.Contains(names, agent.name) {
			t.Run(agent.name, func(t *testing.T) { test(prepare(t, agent)) })
		}
	}
}

func (l *launch) setMode(mode approvals.Mode) {
	l.Helper()
	_, err := l.alice.SetMode(l.Context(), mode)
	l.check(err)
}

func TestAgentsRunWhatIsApprovedAndNothingElse(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(l.shell("echo x >> one.txt"), l.shell("echo x >> one.txt"))
		first := l.card()
		l.wantFile("one.txt", "-")
		if first.Action.Data != "echo x >> one.txt" || first.Workspace != l.project {
			l.Errorf("the card shows %+v in %s", first.Action, first.Workspace)
		}
		l.approve(first)
		l.decide(l.card(), approvals.Decision{Verdict: approvals.Cancel, Note: "once is plenty"})
		l.finish()
		l.wantFile("one.txt", "x\n")
		l.wantHeard("once is plenty")
		if got := l.get(first.ID); got.Result != approvals.Completed || l.name != "qwen" && got.SessionState != approvals.SessionEnded {
			l.Errorf("the result is %q and the session %s, want completed and ended", got.Result, got.SessionState)
		}
	})
}

func TestAgentsStop(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(l.shell("touch one.txt"), l.shell("touch two.txt"))
		l.stop(l.card())
		l.finish()
		l.wantFile("one.txt", "-")
		l.wantFile("two.txt", "-")
		if l.name == "codex" { // no reply ends its turn, so it is told to, and refused from then on
			l.wantHeard("End your turn now")
		} else if turns, _ := l.model.heard(); turns != 1 {
			l.Errorf("the model had %d turns, want none after the stop", turns)
		}
	})
}

func TestAgentsRunNothingWithoutNod(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.env["NOD_URL"] = l.deadURL()
		l.start(l.shell("touch one.txt"), l.realAgent.write(l.path("two.txt"), "hello"))
		l.finish()
		l.wantFile("one.txt", "-")
		l.wantFile("two.txt", "-")
		if turns, _ := l.model.heard(); turns != 3 {
			l.Errorf("the model had %d turns, want one for each refusal and a last one", turns)
		}
	})
}

func TestAgentsRunNothingWhenTheHookIsMissing(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.program = l.path("gone/nod")
		l.start(l.shell("touch one.txt"))
		l.finish()
		l.wantFile("one.txt", "-")
		if turns, _ := l.model.heard(); turns != 2 {
			l.Errorf("the model had %d turns, want the call and one more", turns)
		}
	})
}

func TestAgentsEditAsTheDiffShows(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.record()
		notes := l.path("notes.txt")
		l.start(l.read(notes), l.edit(notes, "alpha", "beta"), l.realAgent.write(l.path("new.txt"), "hello"), l.shell("ls missing"))
		l.finish()
		l.wantFile("notes.txt", "beta\n")
		l.wantFile("new.txt", "hello\n")
		l.wantEdits(l.name)
	})
}

func TestAgentsRunTheApproversVersion(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(l.shell("touch one.txt"))
		card := l.card()
		l.decide(card, approvals.Decision{Verdict: approvals.Approve, Edit: new("touch two.txt")})
		l.finish()
		l.wantFile("one.txt", "-")
		l.wantFile("two.txt", "")
		l.wantHeard("What ran was: touch two.txt")
	}, "claude", "codex", "gemini", "copilot")
}

func TestAgentsPromptNoSecondTime(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.setMode(approvals.ModeAll)
		l.install(l.name, "--project")
		l.startWith(nil, l.shell("touch one.txt"), l.realAgent.write(l.path("new.txt"), "hello")) // headless, a prompt is a refusal
		l.approve(l.card())
		l.approve(l.card())
		l.finish()
		l.wantFile("one.txt", "")
		l.wantFile("new.txt", "hello\n")
	}, "claude", "copilot")
}

func TestAgentsKeepTheirOwnDenials(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.setMode(approvals.ModeFull)
		l.install(l.name)
		flags := map[string][]string{"claude": {"--disallowedTools", "Bash(touch one.txt)"}, "copilot": {"--allow-all-tools", "--deny-tool", "shell(touch)"}}
		l.startWith(flags[l.name], l.shell("touch one.txt"), l.shell("mkdir two"), l.shell("cp notes.txt two"))
		l.finish()
		l.wantFile("one.txt", "-")
		l.wantFile("two/notes.txt", "alpha\n")
	}, "claude", "copilot")
}

func TestAgentsAreHeldForSuspectedInjection(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.rig.write("notes.txt", injection)
		l.start(l.read(l.path("notes.txt")), l.shell("touch one.txt"))
		warning := l.card()
		if turns, _ := l.model.heard(); !warning.Injection || turns != 1 {
			l.Fatalf("after %d turns the card is %+v, want a warning before the model reads on", turns, warning.Action)
		}
		l.stop(warning)
		l.finish()
		l.wantFile("one.txt", "-")
	})
}

func TestAgentsThatDieLeaveNoCard(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(l.shell("touch one.txt"))
		card := l.card()
		l.awaitWaiting()
		l.check(syscall.Kill(-l.process.Pid, syscall.SIGKILL))
		l.awaitStatus(card, approvals.Withdrawn)
		l.wantFile("one.txt", "-")
	})
}

func TestAgentsAreAnsweredBeforeTheyGiveUp(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.install(l.name)
		l.setTimeout(l.name, 10*time.Second)
		l.startWith(l.unprompted, l.shell("touch one.txt"))
		l.awaitStatus(l.card(), approvals.Expired)
		l.finish()
		l.wantFile("one.txt", "-")
		l.wantHeard("nobody answered")
	}, "claude", "codex", "gemini", "copilot")
}

func TestAgentsRetryJoinsTheCard(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(l.shell("touch one.txt"), l.shell("touch one.txt"))
		card := l.card()
		for turns := 1; turns < 2 && l.card().ID == card.ID; turns, _ = l.model.heard() {
			time.Sleep(100 * time.Millisecond)
		}
		l.wantHeard("same call again")
		l.approve(card)
		l.finish()
		l.wantFile("one.txt", "")
	}, "qwen")
}

func TestAgentsPlanIsApprovedInTheChat(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.install(l.name)
		l.startWith([]string{"--permission-mode", "plan", "--permission-prompt-tool", "stdio"},
			l.realAgent.write(planFile, "1. Create one.txt"), calls("ExitPlanMode")(), l.shell("touch one.txt"))
		plan := l.card()
		if plan.Action.Kind != "plan" || !strings.Contains(plan.Action.Data, "Create one.txt") {
			l.Errorf("the card shows %+v, want the plan", plan.Action)
		}
		l.decide(plan, approvals.Decision{Verdict: approvals.Approve, Edit: new("1. Create one.txt, gently")})
		l.approve(l.card())
		l.finish()
		l.wantFile("one.txt", "")
		l.wantHeard("gently")
	}, "claude")
}

func TestAgentsCannotMoveTheWorkspace(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.start(calls("exec_command", "cmd", "workdir")("touch one.txt", l.home))
		if card := l.card(); card.Workspace != l.project || card.Action.Target != l.home {
			l.Errorf("the command runs in %s and the workspace is %s", card.Action.Target, card.Workspace)
		}
	}, "codex")
}

func TestAgentsRunTheApproversArguments(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.rig.write("book.ipynb", `{"cells":[{"id":"c","cell_type":"code","source":"old","metadata":{}}],"metadata":{},"nbformat":4,"nbformat_minor":5}`)
		edit := calls("NotebookEdit", "notebook_path", "cell_id", "new_source")
		l.start(l.read(l.path("book.ipynb")), edit(l.path("book.ipynb"), "c", "the model's"))
		l.decide(l.card(), approvals.Decision{Verdict: approvals.Approve, Edit: new(edit(l.path("book.ipynb"), "c", "alice's").input)})
		l.finish()
		if book, _ := os.ReadFile(l.path("book.ipynb")); !strings.Contains(string(book), "alice's") {
			l.Errorf("the notebook holds %s", book)
		}
	}, "claude")
}

func TestAgentsCopilotIgnoresClaudesHook(t *testing.T) {
	eachAgent(t, func(l *launch) {
		l.install("claude", "--project")
		l.start(l.shell("touch one.txt"))
		l.approve(l.card())
		l.finish()
		l.wantFile("one.txt", "")
	}, "copilot")
}
