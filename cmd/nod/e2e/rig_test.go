package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/adapters/discord/discordtest"
	"github.com/nod-approvals/nod/adapters/slack/slacktest"
	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/bot/chattest"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

var program string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "nod-e2e")
	if err == nil {
		program, err = nodtest.Build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// A rig is a running site with one chat.
type rig struct {
	*testing.T
	site   *nodtest.Site
	server *nodtest.Server
	chat   chattest.StandIn
	redis  *redistest.Server // nil on the embedded store
}

// each runs a test on each of the stores with each chat.
func each(t *testing.T, stores []string, test func(*rig)) {
	t.Parallel()
	for _, store := range stores {
		for _, chat := range []string{"slack", "discord"} {
			t.Run(store+"-"+chat, func(t *testing.T) {
				t.Parallel()
				test(newRig(t, store, chat))
			})
		}
	}
}

var bothStores, onlyRedis = []string{"bolt", "redis"}, []string{"redis"}

func newRig(t *testing.T, store, chat string) *rig {
	r := &rig{T: t, site: &nodtest.Site{Program: program, Dir: t.TempDir()}}
	if chat == "slack" {
		r.chat = slacktest.New()
	} else {
		r.chat = discordtest.New(discordtest.Options{})
	}
	r.site.Chats = []chattest.StandIn{r.chat}
	if store == "redis" {
		r.redis = redistest.Start(t)
		r.site.RedisURL = r.redis.URL
	}
	t.Cleanup(func() {
		if refusals := r.chat.Refusals(); len(refusals) > 0 {
			t.Errorf("the chat refused: %v", refusals)
		}
		if r.chat.Close(); t.Failed() {
			t.Logf("the chat shows %+v\nnod logged:\n%s", r.chat.Messages(r.chat.Room(1)), r.site.Log())
		}
	})
	r.server = r.start()
	return r
}

func (r *rig) start() *nodtest.Server {
	server, err := r.site.Start()
	r.must(err)
	r.Cleanup(server.Kill)
	return server
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// cards returns the messages that show a request with some text.
func (r *rig) cards(text string) []chattest.Message {
	return slices.DeleteFunc(r.chat.Messages(r.chat.Room(1)), func(m chattest.Message) bool {
		return len(m.Parts) == 0 || strings.Contains(m.Parts[0], "-") || !strings.Contains(m.Text, text)
	})
}

// card waits for the card with some text, until it also says word.
func (r *rig) card(text, word string) chattest.Message {
	r.Helper()
	approvalstest.Eventually(r.T, fmt.Sprintf("the card %q says %q", text, word), func() bool {
		return slices.ContainsFunc(r.cards(text), func(m chattest.Message) bool { return strings.Contains(m.Text, word) })
	})
	cards := r.cards(text)
	if len(cards) != 1 {
		r.Fatalf("%d cards show %q", len(cards), text)
	}
	return cards[0]
}

func (r *rig) tap(m chattest.Message, label string) {
	r.Helper()
	i := slices.IndexFunc(m.Buttons, func(b chattest.Button) bool { return b.Label == label })
	if i < 0 {
		r.Fatalf("no button %q in %+v", label, m)
	}
	r.must(r.chat.Tap(r.Context(), r.chat.User(1), m, m.Buttons[i]))
}

// A job is a client command that has been started.
type job struct {
	*exec.Cmd
	out, progress bytes.Buffer
}

func (r *rig) launch(cmd *exec.Cmd) *job {
	j := &job{Cmd: cmd}
	cmd.Stdout, cmd.Stderr = &j.out, &j.progress
	r.must(cmd.Start())
	r.Cleanup(func() { _ = cmd.Process.Kill() })
	return j
}

func (r *rig) ask(args ...string) *job {
	return r.launch(r.server.Command(nodtest.Agent, append([]string{"ask"}, args...)...))
}

// exits waits for a job's exit code, and returns its output.
func (r *rig) exits(j *job, code int) string {
	r.Helper()
	if _ = j.Wait(); j.ProcessState.ExitCode() != code {
		r.Fatalf("%v ended with %v, want %d:\n%s%s", j.Args, j.ProcessState, code, &j.out, &j.progress)
	}
	return j.out.String()
}

func (r *rig) redisCLI(args ...string) string {
	r.Helper()
	out, err := exec.Command("redis-cli", append([]string{"-p", r.redis.Port}, args...)...).Output()
	r.must(err)
	return strings.TrimSpace(string(out))
}

// post adds an entry to the queue, and returns its ID.
func (r *rig) post(body string) string {
	return r.redisCLI("XADD", "nod:{ops}:queue:deploy-bot", "*", "json", body)
}

type reply struct {
	approvals.Request
	Error string `json:"error"`
}

// reply waits for the answer to an entry.
func (r *rig) reply(entry string, want approvals.Status) (answer reply) {
	r.Helper()
	out := r.redisCLI("XREAD", "BLOCK", "60000", "STREAMS", "nod:{ops}:reply:deploy-bot:"+entry, "0")
	r.must(json.Unmarshal([]byte(out[strings.LastIndexByte(out, '\n')+1:]), &answer))
	if answer.Status != want {
		r.Fatalf("the reply is %s, want %s", out, want)
	}
	return answer
}
