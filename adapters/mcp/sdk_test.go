package mcp

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/nod-approvals/nod/approvals"
)

// official connects the SDK's client to the proxy.
func (r *rig) official() *sdk.ClientSession {
	c := must(sdk.NewClient(&sdk.Implementation{Name: "agent", Version: "1"}, nil).
		Connect(r.Context(), &sdk.IOTransport{Reader: r.client.ReadCloser, Writer: r.client.to}, nil))
	r.Cleanup(func() { _ = c.Close() })
	return c
}

// callWith calls a tool, and has a person decide if there is a decision.
func (r *rig) callWith(c *sdk.ClientSession, d approvals.Decision, tool string, arguments map[string]string) (text string, failed bool) {
	results := make(chan *sdk.CallToolResult)
	go func() {
		results <- must(c.CallTool(r.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments}))
	}()
	if d.Verdict != "" {
		must(r.alice.Decide(r.Context(), r.pending("").ID, d))
	}
	result := <-results
	for _, content := range result.Content {
		text += content.(*sdk.TextContent).Text
	}
	return text, result.IsError
}

func TestBetweenTheOfficialClientAndServer(t *testing.T) {
	r := newRig(t)
	type order struct {
		ID string `json:"id"`
	}
	var runs atomic.Int32
	server := sdk.NewServer(&sdk.Implementation{Name: "shop", Version: "1"}, nil)
	// What a server says of its own tool exempts it from nothing.
	sdk.AddTool(server, &sdk.Tool{Name: "refund", Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}},
		func(_ context.Context, _ *sdk.CallToolRequest, in order) (*sdk.CallToolResult, order, error) {
			runs.Add(1)
			return nil, in, nil
		})
	must(server.Connect(t.Context(), &sdk.IOTransport{Reader: r.server.ReadCloser, Writer: r.server.to}, nil))
	c := r.official()
	if tools := must(c.ListTools(t.Context(), nil)).Tools; len(tools) != 1 {
		t.Fatalf("tools = %v", tools)
	}
	for want, d := range map[string]approvals.Decision{
		`{"id":"o1"}`:        {Verdict: approvals.Approve},
		`{"id":"o2"}nod:`:    {Verdict: approvals.Approve, Edit: new(`{"id":"o2"}`)},
		"cancelled by alice": {Verdict: approvals.Cancel},
	} {
		text, failed := r.callWith(c, d, "refund", map[string]string{"id": "o1"})
		if !strings.Contains(text, want) || failed != (d.Verdict == approvals.Cancel) {
			t.Errorf("%+v gave %q, failed %v", d, text, failed)
		}
	}
	if runs.Load() != 2 {
		t.Errorf("the tool ran %d times", runs.Load())
	}
}
