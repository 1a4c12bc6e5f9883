//go:build agents

package hook_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
)

var recording = flag.Bool("record", false, "write what the agents send to testdata")

// record has the hook's input copied to testdata/AGENT.jsonl, by a program that stands in front of nod.
func (l *launch) record() {
	if !*recording {
		return
	}
	dir := l.TempDir()
	log, tap := filepath.Join(dir, "log"), filepath.Join(dir, "nod")
	l.check(os.WriteFile(tap, []byte("#!/bin/sh\ntee -a "+log+" | "+l.nod().Path+` "$@"`+"\n"), 0o700))
	l.program = tap
	l.Cleanup(func() {
		text, err := os.ReadFile(log)
		l.check(err)
		var lines bytes.Buffer
		for decoder := json.NewDecoder(bytes.NewReader(text)); decoder.More(); {
			var payload json.RawMessage
			l.check(decoder.Decode(&payload))
			l.check(json.Compact(&lines, payload))
			lines.WriteByte('\n')
		}
		scrub := strings.NewReplacer(l.project, recordedProject, l.home, recordedHome, strings.ReplaceAll(l.project, "/", "-"), "-project")
		l.check(os.WriteFile(filepath.Join("testdata", l.name+".jsonl"), []byte(scrub.Replace(lines.String())), 0o644))
	})
}
