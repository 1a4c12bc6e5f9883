// Package setup helps a person to set nod up, and to find out what is wrong with it.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/chats"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// Console is the choice of no chat at all.
const Console = "console"

// Options holds the answers that flags gave. Init asks for the others.
type Options struct {
	Path      string // of the configuration to write
	Chat      string
	Room      string
	Approvers []string // each a number, name or ID, perhaps after "NAME="
	Channel   string
	Wait      time.Duration // for a tap on the test card; negative to wait only if a person is there

	Program  string // how a shell starts nod
	In       io.Reader
	Out, Err io.Writer // for results, and for the dialogue
}

// A wizard is one run of Init.
type wizard struct {
	Options
	prompter
	env    config.Env
	chat   chats.Chat // nil for the console
	people []person
}

// A person is an approver to be. One in the console has a token in place of an account.
type person struct{ name, account, token string }

// Init leads through a first set-up, writes its files and sends a test card.
func Init(ctx context.Context, opts Options) (err error) {
	if _, err := os.Lstat(opts.Path); err == nil {
		return fmt.Errorf("%s exists: edit it and run nod doctor, or name a new file with --config", opts.Path)
	}
	if err := checkWritable(filepath.Dir(opts.Path)); err != nil {
		return fmt.Errorf("cannot write %s: %w", opts.Path, err)
	}
	w := &wizard{Options: opts, prompter: newPrompter(opts.In, opts.Err)}
	if w.env, err = config.LoadEnv(opts.Path); err != nil {
		return err
	}
	if err := w.chooseChat(); err != nil {
		return err
	}
	steps := []func(context.Context) error{w.connect, w.chooseRoom, w.chooseApprovers, w.write, w.testCard}
	if w.Chat == Console {
		steps = []func(context.Context) error{w.nameApprovers, w.write}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	serve := w.Program + " serve"
	if w.Path != config.FileName {
		serve += " --config " + w.Path
	}
	w.say("\nNext, start nod:\n\n  %s\n\nand in another terminal on this account:\n\n  %s ask \"Deploy v42?\"", serve, w.Program)
	return nil
}

func (w *wizard) chooseChat() error {
	return w.ask(question{
		text: "Where should approvals go? slack, discord or console", instead: "--chat", given: w.Chat,
		accept: func(answer string) (err error) {
			w.Chat, err = approvals.OneOf("the choice", answer, append(config.Chats(), Console))
			return err
		},
	})
}

func (w *wizard) nameApprovers(context.Context) error {
	return w.askApprovers("Who may approve? Names, with commas between", func(answer string) (person, error) {
		name := strings.ToLower(answer)
		return person{name: name, token: approvals.NewToken()}, config.CheckName(name)
	})
}

func (w *wizard) askApprovers(text string, find func(answer string) (person, error)) error {
	return w.ask(question{
		text: text, instead: "--approver", given: strings.Join(w.Approvers, ","),
		accept: func(answers string) error {
			w.people = nil
			for _, answer := range split(answers) {
				p, err := find(answer)
				if err != nil {
					return err
				}
				w.add(p)
			}
			if len(w.people) == 0 {
				return errors.New("name at least one approver")
			}
			return nil
		},
	})
}

// split parts answers at commas, and numbers also at spaces, since names may hold those.
func split(answers string) (parts []string) {
	if strings.Trim(answers, "0123456789, ") == "" {
		answers = strings.ReplaceAll(answers, " ", ",")
	}
	for part := range strings.SplitSeq(answers, ",") {
		if part = tidy(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// add keeps each person once, and numbers namesakes.
func (w *wizard) add(p person) {
	if slices.ContainsFunc(w.people, func(q person) bool { return q.account == p.account && (p.account != "" || q.name == p.name) }) {
		return
	}
	for base, n := p.name, 2; slices.ContainsFunc(w.people, func(q person) bool { return q.name == p.name }); n++ {
		p.name = fmt.Sprintf("%s-%d", base, n)
	}
	w.people = append(w.people, p)
}
