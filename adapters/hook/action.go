package hook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// A proposal is a call as nod's approvers see it.
type proposal struct {
	approvals.Action
	files []string // that it changes
}

// fingerprint leaves out the agent's own words, which a model rephrases when it tries again.
func (p proposal) fingerprint() string { return digest(string(p.Kind), p.Target, p.Data) }

func (c *call) kind() risk.Kind {
	return [...]risk.Kind{
		other: risk.KindTool, bookkeeping: risk.KindTool, runs: risk.KindCommand, reads: risk.KindRead,
		writes: risk.KindEdit, replaces: risk.KindEdit, patches: risk.KindEdit,
		fetches: risk.KindNetwork, proposes: risk.KindPlan,
	}[c.tool.use]
}

// propose turns a call into an action.
func (d Dialect) propose(c *call, at site) (proposal, error) {
	t := c.tool
	if !c.args.areText(t.place, t.text, t.old) {
		return d.proposeTool(c), nil
	}
	place, text := c.args.text(t.place), c.args.text(t.text)
	p := proposal{Action: approvals.Action{Kind: c.kind()}}
	switch t.use {
	case runs:
		if strings.TrimSpace(text) == "" {
			return p, errors.New("it has no command")
		}
		p.Target, p.Data = at.resolve(place), text
	case reads:
		p.Target = at.searched(place, text)
	case writes, replaces, patches:
		changes, err := c.changes(at)
		if err != nil {
			return p, err
		}
		if p, err = at.proposeEdit(changes); err != nil {
			return p, err
		}
	case fetches:
		p.Target, p.Data = place, text
	case proposes:
		if place != "" { // Gemini CLI names a file among the session's own
			plan := filepath.Join(filepath.Dir(c.Transcript), "..", c.Session, "plans", filepath.Base(place))
			text, _, _ = readText(plan)
		}
		p.Data = text
	}
	if p.Target == "" && p.Data == "" {
		return d.proposeTool(c), nil
	}
	p.Reason = approvals.Line(cmp.Or(c.args.text("description"), c.args.text("instruction")), 500)
	return p, nil
}

// proposeTool shows a call by the tool's name, with all its arguments.
func (d Dialect) proposeTool(c *call) proposal {
	server, name := d.Name, c.Tool
	if c.MCP.Server != "" {
		server, name = c.MCP.Server, c.MCP.Tool
	} else if rest, ok := strings.CutPrefix(name, "mcp__"); ok && strings.Contains(rest, "__") {
		server, name, _ = strings.Cut(rest, "__")
	}
	return proposal{Action: approvals.Action{Kind: risk.KindTool, Target: server + "/" + name, Data: c.args.String()}}
}

// edited returns the call's input with an approver's version of the action in it.
func (c *call) edited(action approvals.Action) (arguments, error) {
	if action.Kind == risk.KindTool {
		args, err := parseArguments([]byte(action.Data))
		if err != nil || !strings.HasPrefix(strings.TrimSpace(action.Data), "{") {
			return nil, fmt.Errorf("the approver's version of the arguments is not a JSON object: %s", approvals.Line(action.Data, 200))
		}
		return args, nil
	}
	return c.with(action.Data), nil
}

// with returns the call's input with another command or plan in it.
func (c *call) with(text string) arguments {
	args := arguments{}
	maps.Copy(args, c.args)
	args[c.tool.text] = encode(text, "")
	return args
}
