package hook

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tailscale/hujson"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
)

const codexReview = "Start codex and trust the new hooks when it asks, or under /hooks. Until then it skips them without a word, and nod guards nothing."

// Checkups checks the hooks that are installed for a user and in a project. With none, it returns none.
func Checkups(home, project string) []bot.Checkup {
	return checkups(Places{Home: home, Project: project, Getenv: os.Getenv})
}

func checkups(at Places) (all []bot.Checkup) {
	for _, d := range Dialects() {
		all = append(all, d.checkups(at, User)...)
		if at.Project != "" && d.File(at, Project) != d.File(at, User) {
			all = append(all, d.checkups(at, Project)...)
		}
	}
	return all
}

func (d Dialect) checkups(at Places, scope Scope) []bot.Checkup {
	file := d.File(at, scope)
	if text, _ := os.ReadFile(file); !strings.Contains(string(text), "nod") || !strings.Contains(string(text), d.Name) {
		return nil
	}
	check := bot.Checkup{What: d.Title + "'s hook in " + file}
	doc, err := d.readSettings(file)
	if err != nil {
		check.Err, check.Fix = err, "Repair the file: the agent may be running without its hooks."
		return []bot.Checkup{check}
	}
	var present bool
	for _, event := range d.events {
		present = present || len(d.installed(doc, event)) > 0
	}
	if !present {
		return nil
	}
	if check.Err = d.fault(doc); check.Err != nil {
		check.Fix = "Run: nod hook install " + d.Name + [...]string{Project: " --project"}[scope]
	} else if name := switchedOff(doc); name != "" {
		check.Err, check.Fix = errors.New("hooks are switched off"), "Remove "+name+" from the file."
	}
	if d.Name != "codex" {
		return []bot.Checkup{check}
	}
	review := bot.Checkup{What: "Codex's review of that hook"}
	if config, _ := os.ReadFile(filepath.Join(d.layout.userDir(at), "config.toml")); !reviewed(string(config), file) {
		review.Err, review.Fix = errors.New("the hook has not been reviewed"), codexReview
	}
	return []bot.Checkup{check, review}
}

// fault returns the first thing that is wrong with an installed hook.
func (d Dialect) fault(doc *document) error {
	for p, event := range d.events {
		found := d.installed(doc, event)
		if event != "" && len(found) == 0 {
			return fmt.Errorf("it is missing from the event %s", event)
		}
		for _, h := range found {
			program, _ := d.program(h.handler)
			if _, err := exec.LookPath(program); err != nil {
				return fmt.Errorf("it runs %s, which is not there", program)
			}
			if phase(p) != beforeTool {
				continue
			}
			want := d.handler(program, beforeTool)
			switch timeout := d.timeout(h.handler); {
			case h.matcher != "":
				return fmt.Errorf("it sees only the tools that match %q", h.matcher)
			case d.maxTimeout == 0 && timeout < approvals.DefaultTimeout, timeout < time.Minute:
				return fmt.Errorf("its timeout gives people less than %s to answer", approvals.Brief(timeout))
			case h.OnFailure != want.OnFailure, h.OnError != want.OnError,
				strings.Contains(want.Command, "exit 2") && !strings.Contains(h.Command, "exit 2"):
				return errors.New("actions would run if it crashed")
			}
		}
	}
	return nil
}

// switchedOff names the setting that turns all of an agent's hooks off, if it does.
func switchedOff(doc *document) string {
	for path, off := range map[string]string{"/disableAllHooks": "true", "/hooksConfig/enabled": "false", "/hooks/enabled": "false"} {
		if value := doc.tree.Find(path); value != nil {
			if text, _ := value.Value.(hujson.Literal); string(text) == off {
				return strings.ReplaceAll(path[1:], "/", ".")
			}
		}
	}
	return ""
}

// reviewed reports whether Codex's configuration has a trusted hash for a pre-tool hook in that file.
func reviewed(config, file string) bool {
	for table := range strings.SplitSeq(config, "\n[") {
		header, body, _ := strings.Cut(table, "\n")
		if strings.Contains(strings.ReplaceAll(header, `\\`, `\`), file+":pre_tool_use:") && strings.Contains(body, "trusted_hash") {
			return !strings.Contains(body, "enabled = false")
		}
	}
	return false
}
