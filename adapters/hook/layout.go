package hook

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// installedTimeout is how long agents are told to wait for people.
const installedTimeout = 24 * time.Hour

// Places says where agents keep their settings.
type Places struct {
	Home    string
	Project string
	Getenv  func(string) string // for the variables that move an agent's directory
}

// A Scope says whose settings a hook is in.
type Scope int

// The scopes.
const (
	User Scope = iota
	Project
)

// A layout describes an agent's settings files.
type layout struct {
	dir, dirVar   string // the user's directory, under the home unless the variable is set
	homeVar       string // a variable that replaces the home
	user, project string // the files, from that directory and from the project's root
	comments      bool   // the agent allows them

	shape        shape
	guard        guard
	unit         time.Duration // of timeouts
	secondsBelow float64       // smaller timeouts are taken as seconds
}

// A shape is how handlers are written.
type shape int

const (
	grouped shape = iota // hooks.EVENT[].hooks[], each with a shell command
	flat                 // hooks.EVENT[], as in Copilot
	process              // hooks.events.EVENT[].hooks[], each with a program and arguments
)

// A guard makes an agent refuse when the hook is missing or crashes.
type guard int

const (
	builtIn guard = iota
	onFailureBlock
	onErrorDeny
	exitTwo
)

const exitTwoSuffix = ` || { echo "nod's hook failed, so this did not run" >&2; exit 2; }`

func (l layout) userDir(at Places) string {
	return cmp.Or(at.Getenv(l.dirVar), filepath.Join(cmp.Or(at.Getenv(l.homeVar), at.Home), l.dir))
}

// File returns the settings file that holds the agent's hooks.
func (d Dialect) File(at Places, scope Scope) string {
	if scope == Project {
		return filepath.Join(at.Project, d.layout.project)
	}
	return filepath.Join(d.layout.userDir(at), d.layout.user)
}

// events is the path to the object that has a list for each event.
func (l layout) events() []string {
	if l.shape == process {
		return []string{"hooks", "events"}
	}
	return []string{"hooks"}
}

// A handler is one hook in a settings file, with the fields of every layout.
type handler struct {
	Type       string   `json:"type"`
	Command    string   `json:"command,omitempty"`
	Args       []string `json:"args,omitempty"`
	Bash       string   `json:"bash,omitempty"`
	PowerShell string   `json:"powershell,omitempty"`
	Timeout    float64  `json:"timeout,omitempty"`
	TimeoutSec float64  `json:"timeoutSec,omitempty"`
	TimeoutMs  float64  `json:"timeoutMs,omitempty"`
	OnFailure  string   `json:"onFailure,omitempty"`
	OnError    string   `json:"onError,omitempty"`
}

// A group is the handlers for the tools that its matcher picks, or with none for all.
type group struct {
	Hooks []handler `json:"hooks"`
}

// handler returns what Install writes for a phase.
func (d Dialect) handler(program string, p phase) handler {
	l := d.layout
	h := handler{Type: "command", Command: shellWord(program) + " hook " + d.Name}
	if runtime.GOOS == "windows" && d.Name != "claude" && h.Command[0] == '\'' {
		h.Command = "& " + h.Command // PowerShell
	}
	timeout := float64(installedTimeout / l.unit)
	if p > toolFailed {
		timeout = 0 // these wait for nobody, and the agent's own limit will do
	}
	if p == beforeTool {
		switch {
		case l.guard == onFailureBlock:
			h.OnFailure = "block"
		case l.guard == onErrorDeny:
			h.OnError = "deny"
		case l.guard == exitTwo && runtime.GOOS != "windows":
			h.Command += exitTwoSuffix
		}
	}
	switch {
	case l.shape == process:
		h.Type, h.Command, h.Args, h.TimeoutMs = "process", program, []string{"hook", d.Name}, timeout
	case l.shape == grouped:
		h.Timeout = timeout
	case runtime.GOOS == "windows":
		h.PowerShell, h.Command, h.TimeoutSec = h.Command, "", timeout
	default:
		h.Bash, h.Command, h.TimeoutSec = h.Command, "", timeout
	}
	return h
}

// timeout returns how long the agent waits for a handler.
func (d Dialect) timeout(h handler) time.Duration {
	n := [...]float64{grouped: h.Timeout, flat: h.TimeoutSec, process: h.TimeoutMs}[d.layout.shape]
	unit := d.layout.unit
	switch {
	case n <= 0:
		return d.defaultTimeout
	case n < d.layout.secondsBelow:
		unit = time.Second
	}
	return time.Duration(min(n*float64(unit), float64(20*installedTimeout)))
}

// program returns the program of a handler that runs nod's hook for this agent.
func (d Dialect) program(h handler) (program string, ours bool) {
	if len(h.Args) > 0 {
		program, ours = h.Command, len(h.Args) > 1 && h.Args[0] == "hook" && h.Args[1] == d.Name
	} else {
		program, _, ours = strings.Cut(h.Command+h.Bash+h.PowerShell+" ", " hook "+d.Name+" ")
		if program = strings.TrimPrefix(program, "& "); strings.HasPrefix(program, "'") || strings.HasPrefix(program, `"`) {
			program = strings.ReplaceAll(strings.Trim(program, program[:1]), `'\''`, "'")
		}
	}
	return program, ours && isNod(program)
}

// isNod reports whether a program is called nod, or a name like nod.exe or nod-1.2.
func isNod(program string) bool {
	rest, ok := strings.CutPrefix(filepath.Base(program), "nod")
	return ok && (rest == "" || strings.ContainsAny(rest[:1], ".-_") && !strings.Contains(rest, " "))
}

func shellWord(path string) string {
	path = filepath.ToSlash(path)
	if strings.Trim(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/:._-") == "" {
		return path
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
