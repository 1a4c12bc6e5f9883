package hook

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strings"
	"sync"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// exitCodeLine is how the agents that have no failure event for commands end the output of one.
var exitCodeLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^Exit Code: -?[1-9]|completed with exit code -?[1-9]\d*>$`)
})

// report says how a call went, and what the model is about to read.
func (c *call) report() approvals.Report {
	var response struct {
		ForModel   json.RawMessage `json:"llmContent"`
		Error      json.RawMessage `json:"error"`
		IsError    bool            `json:"isError"`
		ResultType string          `json:"resultType"`
	}
	_ = json.Unmarshal(c.Response, &response) // it may as well be text or a list

	output := c.Response
	switch {
	case c.phase == toolFailed:
		output = c.Error
	case c.kind() == risk.KindEdit || c.kind() == risk.KindPlan:
		output = nil // it repeats what the agent wrote
	case response.ForModel != nil && c.Timestamp != nil:
		output = response.ForModel
	}
	r := approvals.Report{Status: approvals.Completed, Output: textIn(output)}

	tail := r.Output[max(0, len(r.Output)-200):]
	if c.phase == toolFailed || response.IsError || response.ResultType == "failure" || bytes.HasPrefix(response.Error, []byte("{")) ||
		c.tool.use == runs && strings.Contains(tail, "xit ") && exitCodeLine().MatchString(tail) {
		r.Status = approvals.Failed
	}
	return r
}

// textIn returns the strings in a JSON value, keys included, a line each.
func textIn(value json.RawMessage) string {
	var text strings.Builder
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	for {
		token, err := decoder.Token()
		if err != nil {
			return text.String()
		}
		if s, ok := token.(string); ok && s != "" {
			text.WriteString(s)
			text.WriteByte('\n')
		}
	}
}
