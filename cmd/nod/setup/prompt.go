package setup

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/screen"
	"github.com/nod-approvals/nod/bot"
)

// A prompter asks a person, or reads a script's answers.
type prompter struct {
	lines    *bufio.Reader
	terminal *os.File // nil unless a person is typing
	out      io.Writer
}

func newPrompter(in io.Reader, out io.Writer) prompter {
	p := prompter{lines: bufio.NewReader(in), out: out}
	if file, ok := in.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		p.terminal = file
	}
	return p
}

func (p prompter) say(format string, args ...any) {
	fmt.Fprintln(p.out, approvals.Visible(fmt.Sprintf(format, args...)))
}

// A question is asked until its answer will do.
type question struct {
	text    string
	instead string // the flag or variable that answers it
	given   string // that answer, which is tried first
	secret  bool
	accept  func(answer string) error
}

func (p prompter) ask(q question) error {
	var refusal error
	if q.given != "" {
		if refusal = q.accept(q.given); refusal == nil {
			return nil
		}
		if p.terminal == nil {
			return fmt.Errorf("%s: %w", q.instead, refusal)
		}
	}
	for {
		if refusal != nil {
			p.say("  %v", refusal)
		}
		answer, err := p.read(q)
		if err != nil {
			return fmt.Errorf("stopped, with nothing written: answer the question, or give %s", q.instead)
		}
		if refusal = q.accept(answer); refusal == nil {
			return nil
		}
	}
}

func (p prompter) read(q question) (string, error) {
	fmt.Fprint(p.out, q.text, ": ")
	if q.secret && p.terminal != nil {
		defer fmt.Fprintln(p.out)
		line, err := term.ReadPassword(int(p.terminal.Fd()))
		return tidy(string(line)), err
	}
	line, err := p.lines.ReadString('\n')
	if p.terminal == nil || err != nil {
		fmt.Fprintln(p.out)
	}
	if line != "" {
		err = nil // the last line may have no end
	}
	return tidy(line), err
}

// tidy drops the spaces and quotes that come along when something is pasted.
func tidy(answer string) string { return strings.Trim(answer, " \t\r\n\"'") }

// list numbers the first few choices. The others can still be picked by name.
func (p prompter) list(choices []bot.Named) {
	const shown = 30
	for i, choice := range choices[:min(len(choices), shown)] {
		p.say("  %2d  %s  (%s)", i+1, approvals.Line(choice.Name, 60), choice.ID)
	}
	if len(choices) > shown {
		p.say("      and %d more", len(choices)-shown)
	}
}

// pick returns the choice with a number, ID or name. Any other well-formed ID stands for itself.
func pick(choices []bot.Named, answer string, isID func(string) bool) (bot.Named, error) {
	// Discord's IDs are numbers too, but long ones.
	if n, err := strconv.ParseUint(answer, 10, 16); err == nil {
		if n < 1 || int(n) > len(choices) {
			return bot.Named{}, fmt.Errorf("there is no number %d in the list", n)
		}
		return choices[n-1], nil
	}
	var named []bot.Named
	for _, choice := range choices {
		if strings.EqualFold(choice.ID, answer) {
			return choice, nil
		}
		if strings.EqualFold(choice.Name, strings.TrimLeft(answer, "#@")) {
			named = append(named, choice)
		}
	}
	switch {
	case len(named) == 1:
		return named[0], nil
	case len(named) > 1:
		return bot.Named{}, fmt.Errorf("%d are called %q: give the number or the ID", len(named), answer)
	case isID(answer):
		return bot.Named{ID: answer}, nil
	}
	return bot.Named{}, fmt.Errorf("%q is not in the list: give a number, a name or an ID", approvals.Line(screen.Mask(answer), 60))
}
