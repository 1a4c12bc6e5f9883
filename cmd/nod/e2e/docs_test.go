package e2e

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

const root = "../../.."

var (
	fence      = regexp.MustCompile("(?s)```(\\w*)\n(.*?)\n *```")
	inlineCode = regexp.MustCompile("`([^`\n]+)`")
)

// A page is one file of the manual.
type page struct{ path, text string }

func readPage(t *testing.T, path string) page {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return page{path, string(text)}
}

func manual(t *testing.T) (pages []page) {
	paths, _ := filepath.Glob(root + "/docs/*.md") // the pattern is well formed
	for _, path := range append(paths, root+"/README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

// blocks returns the fenced code in a language.
func (p page) blocks(language string) (blocks []string) {
	for _, m := range fence.FindAllStringSubmatch(p.text, -1) {
		if m[1] == language {
			blocks = append(blocks, m[2])
		}
	}
	return blocks
}

func (p page) prose() string { return fence.ReplaceAllString(p.text, "") }

// anchors returns the names that GitHub gives the headings.
func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose(), -1) {
		anchors = append(anchors, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`\]\(([^):]+)\)`)
	readme := readPage(t, root+"/README.md")
	for _, p := range manual(t) {
		if p != readme && !strings.Contains(readme.text, "(docs/"+filepath.Base(p.path)+")") {
			t.Errorf("the README does not list %s", p.path)
		}
		for _, m := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(p.prose(), ""), -1) {
			target := p.path
			file, anchor, _ := strings.Cut(m[1], "#")
			if file != "" {
				target = filepath.Join(filepath.Dir(p.path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(readPage(t, target).anchors(), anchor) {
				t.Errorf("%s: the link %s leads nowhere", p.path, m[1])
			}
		}
	}
}

func TestDocsConfigurationsLoad(t *testing.T) {
	t.Parallel()
	env := config.Env{SlackBotToken: "xoxb-1", SlackAppToken: "xapp-1", DiscordToken: "a.b.c"}
	found := 0
	for _, p := range manual(t) {
		for _, block := range p.blocks("yaml") {
			found++
			if cfg, err := config.Parse(p.path, []byte(block), env); err != nil {
				t.Error(err)
			} else if len(cfg.Warnings) > 0 {
				t.Error(cfg.Warnings)
			}
		}
	}
	if found == 0 {
		t.Error("found no configuration")
	}
}

// invocations returns the arguments of each use of nod in the page's shell blocks and inline code.
func (p page) invocations() (calls [][]string) {
	code := p.blocks("sh")
	for _, m := range inlineCode.FindAllStringSubmatch(p.prose(), -1) {
		if !strings.HasPrefix(m[1], "nod is ") { // what the server prints
			code = append(code, m[1])
		}
	}
	quoted := regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'`)
	call := regexp.MustCompile(`(?m)(?:^|[|&(]|-u nod|exec nod|env) *(?:[A-Z_]+=\S+ +)*nod +([^|&)>#\n]+)`)
	for _, m := range call.FindAllStringSubmatch(quoted.ReplaceAllString(strings.Join(code, "\n"), "TEXT"), -1) {
		own, _, _ := strings.Cut(m[1], " -- ")
		calls = append(calls, strings.Fields(own))
	}
	return calls
}

func TestDocsNameRealCommands(t *testing.T) {
	t.Parallel()
	site := &nodtest.Site{Program: program, Dir: t.TempDir()}
	helps, found := map[string]string{}, 0
	help := func(command string) string {
		if helps[command] == "" {
			out, err := site.Command(nil, strings.Fields(command+" --help")...).Output()
			if err != nil {
				t.Fatalf("nod %s --help: %v", command, err)
			}
			helps[command] = string(out)
		}
		return helps[command]
	}
	for _, p := range manual(t) {
		for _, args := range p.invocations() {
			found++
			command, rest := "", args
			for len(rest) > 0 && strings.Contains(help(command), "\n  "+rest[0]+"  ") {
				command, rest = command+" "+rest[0], rest[1:]
			}
			if command == "" {
				t.Errorf("%s: nod %s is no command", p.path, args[0])
			}
			for _, arg := range rest {
				flag, _, _ := strings.Cut(arg, "=")
				if len(flag) > 1 && flag[0] == '-' && !regexp.MustCompile(`(?m)^ +(-\w, )?`+regexp.QuoteMeta(flag)+`[, ]`).MatchString(help(command)) {
					t.Errorf("%s: nod%s has no flag %s", p.path, command, flag)
				}
			}
		}
	}
	if found < 100 {
		t.Errorf("found only %d commands", found)
	}
}

func TestDocsRedisExamples(t *testing.T) {
	t.Parallel()
	// The names are those of a server with no configuration, but somebody needs a token to decide.
	readme := "people: {alice: {token_sha256: " + approvals.HashToken(nodtest.Token(nodtest.Alice)) + "}}\nchannels: {default: {approvers: [alice]}}"
	for path, configuration := range map[string]string{"README.md": readme, "docs/queue.md": ""} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			r := &rig{T: t, redis: redistest.Start(t)}
			r.site = &nodtest.Site{Program: program, Dir: t.TempDir(), RedisURL: r.redis.URL}
			r.server = r.start()
			if configuration != "" {
				r.server.Kill()
				r.must(os.WriteFile(filepath.Join(r.site.Dir, config.FileName), []byte(configuration), 0o600))
				r.must(r.server.Restart())
			}
			typed := regexp.MustCompile(`> (XADD .*)\n"(.*)"\n> (XREAD .*)`).FindStringSubmatch(readPage(t, filepath.Join(root, path)).text)
			if typed == nil {
				t.Fatal("found no example")
			}
			enter := func(line string) string {
				words, err := shell.Fields(line, nil)
				r.must(err)
				return r.redisCLI(words...)
			}
			entry := enter(typed[1])
			r.approveThePending()
			approvalstest.Eventually(t, "the XREAD answers", func() bool {
				return strings.Contains(enter(strings.ReplaceAll(typed[3], typed[2], entry)), `"status":"approved"`)
			})
		})
	}
}

func TestDocsCurlExample(t *testing.T) {
	t.Parallel()
	r := newRig(t, "bolt", "slack")
	curl := exec.Command("sh", "-c", readPage(t, root+"/docs/http.md").blocks("sh")[0])
	curl.Env = []string{"PATH=" + os.Getenv("PATH"), "NOD_URL=" + r.server.URL, "NOD_TOKEN=" + nodtest.Token(nodtest.Agent)}
	asking := r.launch(curl)
	r.approveThePending()
	if out := r.exits(asking, 0); !strings.Contains(out, `"status":"approved"`) {
		t.Errorf("the answer is %s", out)
	}
}

// approveThePending waits for a request, and approves it from the command line.
func (r *rig) approveThePending() {
	r.Helper()
	var pending struct{ ID string }
	approvalstest.Eventually(r.T, "a request is pending", func() bool {
		return json.Unmarshal([]byte(r.exits(r.launch(r.server.Command(nodtest.Alice, "list", "--json")), 0)), &pending) == nil
	})
	r.exits(r.launch(r.server.Command(nodtest.Alice, "approve", pending.ID)), 0)
}
