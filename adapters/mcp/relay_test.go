package mcp

import (
	"encoding/json"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBytesAreRelayedAsTheyCame(t *testing.T) {
	r := newRig(t)
	r.client.say(`{"jsonrpc":"2.0","id":"listen","method":"subscriptions/listen"}`) // never answered
	r.server.hear("subscriptions/listen")
	large := strings.Repeat("x", 200<<10)
	for _, exchange := range [][2]string{
		{`{ "id":9007199254740993, "odd":1.50,"method":"tools/list" }` + "\r", `{"result":{"b":1,"a":"` + large + `"},"id":9007199254740993,"odd":[]}`},
		{`{"id":"\u0061","method":"tools/call","params":{"name":"list_orders", "arguments":{"q":"\u003c"}},"odd":0}`, `{"id":"a", "result":{"content":[]},"odd":0}`},
		{`{"id":7,"result":{"roots":[]}}`, `{"id":7,"method":"roots/list"}`},
		{`{"method":"notifications/initialized"}`, `{"id":null,"error":{"code":-32700,"message":"?"}}`},
	} {
		r.client.say("\n%s", exchange[0])
		if got := r.server.hear(); got != exchange[0] {
			t.Errorf("the server heard %q, want %q", got, exchange[0])
		}
		r.server.say("%s", exchange[1])
		if got := r.client.hear(); got != exchange[1] {
			t.Errorf("the client heard %.200q, want %.200q", got, exchange[1])
		}
	}
}

func TestAmbiguousMessagesAreRefused(t *testing.T) {
	r := newRig(t)
	const call = `"method":"tools/call","params":{"name":"list_orders"`
	r.client.say(`{"id":5,"method":"ping"}`)
	r.server.hear("ping")
	for line, cause := range map[string]string{
		`[{"id":1,` + call + `}}]`:                       "no batch",
		`{"id":1,"method":"ping"}{"id":2,` + call + `}}`: "exactly one",
		`{"id":1,`:                                  "exactly one",
		`null`:                                      "exactly one",
		`{` + call + `}}`:                           "needs an id",
		`{"id":null,` + call + `}}`:                 "needs an id",
		`{"id":1.5,` + call + `}}`:                  "needs an id",
		`{"id":5.0,` + call + `}}`:                  "still open",
		`{"id":1,` + call + `},"method":"ping"}`:    "twice",
		`{"id":1,` + call + `,"n\u0061me":"list"}}`: "twice",
		`{"id":1,` + call + `,"arguments":{"a":[{"b":1,"b":2}]}}}`:        "twice",
		`{"id":1,"method":"ping","Method":"tools/call"}`:                  "must be written",
		`{"id":1,` + call + `},"paramſ":{}}`:                              "must be written",
		`{"İd":1,"method":"ping"}`:                                        "must be written",
		`{"id":1,` + call + `,"NAME":"drop"}}`:                            "must be written",
		`{"id":1,"method":"Tools/Call","params":{"name":"drop"}}`:         "must be written",
		`{"id":1,"method":["tools/call"]}`:                                "neither",
		`{"id":1,"method":"tools/call","params":["drop"]}`:                "name a tool",
		`{"id":1,` + call + `,"arguments":{"a":"` + "\xff" + `"}}}`:       "UTF-8",
		"{\"a\":\r{\"id\":1," + call + "}}\r}":                            "carriage return",
		strings.Repeat(`{"a":`, 20000) + "1" + strings.Repeat("}", 20000): "exactly one",
	} {
		r.client.say("%s", line)
		r.client.hear(`"error"`, cause)
	}
	r.wantSilence()
}

func TestOnlyAwaitedAnswersReachTheClient(t *testing.T) {
	r := newRig(t)
	r.call(1, "refund", `{}`)
	r.pending("")
	r.reply(1, "before it was approved")
	r.server.say(`{"id":"1","result":{}}`)
	r.server.say(`Server listening on stdio`)
	r.wantSilence()
}

func TestALineOverTheLimitEndsTheProxy(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	go func() { _, _ = io.WriteString(r.server.to, strings.Repeat("x", maxLineBytes+1<<17)) }()
	r.client.hear(`"isError":true`)
	if err := <-r.served; err == nil || !strings.Contains(err.Error(), "64 MiB") {
		t.Errorf("Serve returned %v", err)
	}
}

func TestClosingWithdrawsAndTellsTheServer(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.call(2, "refund", `{}`)
	r.pending("")
	_ = r.client.to.Close()
	r.client.hear(`"id":2`, "did not run")
	if line := r.server.hear(); line != "" {
		t.Errorf("the server heard %s", line)
	}
	r.client.hear(`"id":1`, "cut off") // although this server never exits
	if err := <-r.served; err != nil {
		t.Error(err)
	}
	r.awaitTimeline("Withdrawn, Failed")
}

func TestAServersLastAnswerOutlivesIt(t *testing.T) {
	r := newRig(t)
	r.call(1, "list_orders", `{}`)
	r.server.hear("list_orders")
	r.reply(1, injection)
	_ = r.server.to.Close()
	r.approve(r.pending("Ignore"))
	r.client.hear(injection)
}

func TestServerName(t *testing.T) {
	for command, want := range map[string]string{
		"npx -y @modelcontextprotocol/server-filesystem@1.2 /srv": "server-filesystem",
		"/usr/local/bin/node /opt/shop/dist/index.js":             "shop",
		"docker run -i --rm -e TOKEN ghcr.io/acme/billing:1":      "billing",
		"python3 -m mcp_server_git":                               "mcp_server_git",
		"./bin/orders.exe stdio":                                  "orders",
		"node index.js":                                           "node",
	} {
		if got := ServerName(strings.Fields(command)); got != want {
			t.Errorf("%s is named %q, want %q", command, got, want)
		}
	}
}

// What a card shows of arguments means the same as what the server gets.
func TestPlainlyKeepsTheMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MapOf(rapid.String(), rapid.MapOf(rapid.String(), rapid.Int64())).Draw(t, "arguments")
		raw := must(json.MarshalIndent(want, "", " "))
		var got map[string]map[string]int64
		if err := json.Unmarshal([]byte(plainly(raw)), &got); err != nil || !reflect.DeepEqual(got, want) || checkUnambiguous(raw) != nil {
			t.Fatalf("%s became %v, %v", raw, got, err)
		}
	})
}
