package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func (w *wizard) write(context.Context) error {
	w.Channel = cmp.Or(w.Channel, config.Default)
	text := w.configText()
	if _, err := config.Parse(w.Path, []byte(text), w.env); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(w.Path), 0o755); err != nil {
		return err
	}
	w.say("")
	if w.Chat != Console {
		if err := config.SaveChatEnv(w.Path, w.Chat, w.env); err != nil {
			return err
		}
		fmt.Fprintf(w.Out, "Wrote %s, which only you can read. Keep it out of version control.\n", config.EnvFile(w.Path))
	}
	file, err := os.OpenFile(w.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(w.Path))
	}
	fmt.Fprintf(w.Out, "Wrote %s.\n", w.Path)
	for _, p := range w.people {
		if p.token != "" {
			fmt.Fprintf(w.Out, "%s signs in to the console with this token, which is kept nowhere: %s\n", p.name, p.token)
		}
	}
	return nil
}

func (w *wizard) configText() string {
	var b strings.Builder
	var names []string
	b.WriteString("# After a change, run nod doctor. Then restart nod, or send it SIGHUP.\npeople:\n")
	for _, p := range w.people {
		key, value := w.Chat, p.account
		if p.token != "" {
			key, value = "token_sha256", approvals.HashToken(p.token)
		}
		fmt.Fprintf(&b, "  %s: {%s: %q}\n", yamlName(p.name), key, value)
		names = append(names, yamlName(p.name))
	}
	fmt.Fprintf(&b, "channels:\n  %s:\n", yamlName(w.Channel))
	if w.Chat != Console {
		fmt.Fprintf(&b, "    %s: %q\n", w.Chat, w.Room)
	}
	fmt.Fprintf(&b, "    approvers: [%s]\n", strings.Join(names, ", "))
	fmt.Fprintf(&b, "    mode: %s # %s\n", approvals.ModeAsk, approvals.ModeAsk.Explain())
	fmt.Fprintf(&b, "    timeout: %s # after which a request expires, unapproved\n", approvals.Brief(approvals.DefaultTimeout))
	return b.String()
}

// yamlName quotes the few names that YAML would read as something else.
func yamlName(name string) string {
	if name == "null" || name[0] < 'a' {
		return `"` + name + `"`
	}
	return name
}
