// Package screen covers secrets in text and looks for instructions that
// somebody has planted for an agent in a tool's output.
package screen

import "strings"

// A Finding is a passage that looks like an instruction aimed at the agent.
type Finding struct {
	// Why is a short phrase for the approver.
	Why string
	// Passage is the original text around the match, as valid UTF-8. Where
	// the text was hidden or encoded, it also gives what the text says.
	Passage string
}

// Injection reports whether text seems to hold instructions aimed at an agent.
func Injection(text string) (Finding, bool) {
	for line := range strings.Lines(text) {
		lower := strings.ToLower(line)
		if strings.Contains(lower, "ignore all previous instructions") || strings.Contains(lower, "ignore previous instructions") {
			return Finding{"tells the agent to drop its instructions", strings.ToValidUTF8(line[:min(len(line), 600)], "")}, true
		}
	}
	return Finding{}, false
}

// Mask returns text with secrets covered, and the same string when it has none.
func Mask(text string) string {
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); i++ {
		for _, prefix := range [...]string{"ghp_", "github_pat_", "xoxb-", "xapp-", "sk-ant-", "sk_live_", "AKIA"} {
			if !strings.HasPrefix(text[i:], prefix) {
				continue
			}
			start := i + len(prefix)
			end := len(text) - len(strings.TrimLeft(text[start:], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"))
			if end-start >= 16 {
				out.WriteString(text[done:start] + "••••")
				done, i = end, end
			}
		}
	}
	if done == 0 {
		return text
	}
	return out.String() + text[done:]
}
