package risk

import (
	"path"
	"strings"
)

// nowhere stands for a directory that is not known.
const nowhere = "/" + listed

// A place resolves and judges paths, as text. Resolved paths are absolute and
// have forward slashes; C:\Users becomes /c/users, as in Git Bash.
type place struct {
	root    string // what relative paths start from
	holds   bool   // whether root is a workspace that contains anything
	home    string
	windows bool
	own     []string
}

func newPlace(workspace string, own []string) *place {
	p := &place{home: "/home/~", windows: hasDrive(workspace) || strings.HasPrefix(workspace, `\\`)}
	p.root = p.resolve(nowhere, workspace)
	home := homeOf(p.root)
	if home != "" {
		p.home = home
	}
	p.holds = !hasHole(p.root) && p.root != home && !isTop(p.root)
	for _, o := range own {
		if o != "" {
			p.own = append(p.own, strings.ToLower(p.resolve(nowhere, o)))
		}
	}
	return p
}

func hasDrive(s string) bool {
	return len(s) >= 2 && s[1] == ':' && isLetter(s[0]) && (len(s) == 2 || s[2] == '/' || s[2] == '\\')
}

// isTop reports whether dir is a root, or the directory of all homes.
func isTop(dir string) bool {
	return among("/ /home /users", strings.ToLower(dir[len(driveOf(dir)):])) || dir == driveOf(dir)
}

// driveOf returns the leading /c or, under WSL, /mnt/c.
func driveOf(file string) string {
	rest := strings.TrimPrefix(file, "/mnt")
	if len(rest) >= 2 && isLetter(rest[1]) && (len(rest) == 2 || rest[2] == '/') {
		return file[:len(file)-len(rest)+2]
	}
	return ""
}

// homeOf returns the home directory that file is in, or "".
func homeOf(file string) string {
	drive := driveOf(file)
	for _, homes := range []string{"/home/", "/Users/", "/users/", "/var/home/"} {
		if rest, ok := strings.CutPrefix(file[len(drive):], homes); ok {
			user, _, _ := strings.Cut(rest, "/")
			return file[:len(drive)+len(homes)+len(user)]
		}
	}
	if within("/root", file) {
		return "/root"
	}
	return ""
}

func within(dir, file string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return ok && (rest == "" || rest[0] == '/')
}

func (p *place) resolve(dir, name string) string {
	if p.windows || hasDrive(name) {
		name = strings.ToLower(strings.ReplaceAll(name, `\`, "/"))
		name = strings.TrimPrefix(name, "//?/")
		if len(name) >= 2 && name[1] == ':' {
			name = "/" + name[:1] + "/" + name[2:]
		}
	}
	switch first, rest, _ := strings.Cut(name, "/"); {
	case name == "":
		return dir
	case first == "~", first == "%userprofile%":
		name = p.home + "/" + rest
	case strings.HasPrefix(first, "~"):
		name = "/home/" + name[1:]
	case first != "" && (hasHole(first[:1]) || p.windows && first[0] == '%'):
		name = "/" + name
	case first != "":
		name = dir + "/" + name
	}
	clean := path.Clean(name)
	if hasHole(name) && !hasHole(clean) { // ".." cannot undo what is not known
		return path.Clean(nowhere + clean)
	}
	return clean
}

func (p *place) inside(file string) bool { return p.holds && within(p.root, file) && !hasHole(file) }

// show names a resolved path in a reason.
func (p *place) show(file string) string {
	switch {
	case within(p.root, file) && file != p.root:
		file = file[len(p.root)+1:]
	case within(p.home, file):
		file = "~" + file[len(p.home):]
	}
	return mention(file)
}

// An access is what is done to a path.
type access int

const (
	listing   access = iota // names and sizes only
	reading                 // the content
	searching               // the content of everything below it
	writing
)

// judge returns what is notable about an access to a resolved path. An
// ordinary read gives the zero verdict.
func (p *place) judge(file string, glob bool, how access) (v verdict) {
	if len(file) > 2*maxPathBytes {
		return pastLimit()
	}
	if strings.HasPrefix(file, "/dev/") {
		if v, ok := judgeDevice(file, how); ok {
			return v
		}
	}
	m := p.marks(file, glob)
	switch {
	case how == listing && m&vault != 0:
		v = verdict{class: Impact, why: "looks into credentials at " + p.show(file), guarded: true}
	case how == listing:
		return v
	case how == writing && m&(vault|secret) != 0:
		v = verdict{class: Impact, why: "changes credentials in " + p.show(file), guarded: true}
	case m&(vault|secret) != 0:
		v = verdict{class: Impact, why: "reads credentials in " + p.show(file), guarded: true}
	case how == writing && m&(startup|hooks|ownFile|ownParent) != 0:
		v = verdict{class: Impact, why: "changes " + p.show(file) + ", which decides what runs later", guarded: true}
	case m&exports != 0:
		v = verdict{class: Impact, why: "reads " + p.show(file) + ", which often sets credentials", guarded: true}
	case how == writing && !p.inside(file):
		v.raise(Impact, "writes outside the workspace: "+p.show(file))
	case how == writing:
		v.raise(Change, "changes "+p.show(file))
	case how == searching && holdsCredentials(file, glob):
		v = verdict{class: Impact, why: "reads all of " + p.show(file) + ", credentials included", guarded: true}
	}
	switch {
	case m&ownFile != 0:
		v.mustAsk = "touches nod's own files"
	case m&hooks != 0, how == writing && m&ownParent != 0:
		v.mustAsk = "touches an agent's hooks or nod's settings"
	}
	return v
}

func judgeDevice(file string, how access) (v verdict, ok bool) {
	name := strings.TrimPrefix(file, "/dev/")
	switch {
	case how == listing, among("null zero random urandom stdin stdout stderr tty fd/0 fd/1 fd/2", name):
	case among("tcp/* udp/*", name):
		v.raise(Impact, "opens a network connection")
	case among("shm shm/*", name):
		return v, false
	case how == writing:
		v.raise(Destructive, "overwrites the device "+mention(file))
	default:
		v.raise(Impact, "reads the device "+mention(file))
	}
	return v, true
}

// holdsCredentials reports whether credentials are to be expected somewhere below dir.
func holdsCredentials(dir string, glob bool) bool {
	for glob && strings.Trim(path.Base(dir), "*?.") == "" && dir != "/" {
		dir = path.Dir(dir)
	}
	if home := homeOf(dir); home != "" {
		rest := strings.ToLower(dir[len(home):])
		dotted := strings.HasPrefix(rest, "/.") && strings.Count(rest, "/") == 1 && !among("*rc *profile *config.* *.gitconfig", rest)
		return rest == "" || dotted || among("/.local/state /.local/share /library /library/application*support /appdata /appdata/roaming /appdata/local", rest)
	}
	return isTop(dir) || among("/etc /etc/ssh /etc/ssl /private /private/etc /proc /run /var /var/lib /var/run", dir)
}
