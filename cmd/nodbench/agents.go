package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// A door is a way for an agent to ask and wait for the outcome, with no SDK.
type door struct {
	name string
	ask  func(body []byte) (approvals.Status, error)
}

func (l *lab) doors() []door {
	doors := []door{{"HTTP", l.askByHTTP}}
	if l.redis != nil {
		doors = append(doors, door{"queue", l.askByQueue})
	}
	return doors
}

// expect asks, and fails unless the outcome is the wanted one.
func (d door) expect(body []byte, want approvals.Status) error {
	got, err := d.ask(body)
	if err == nil && got != want {
		return fmt.Errorf("a request through %s was %s, not %s", d.name, got, want)
	}
	return err
}

var web = &http.Client{
	Transport:     &http.Transport{MaxIdleConnsPerHost: 256},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// call makes an HTTP request as the agent or person with a name.
func (l *lab) call(name, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(l.ctx, method, l.server.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+nodtest.Token(name))
	request.Header.Set("Content-Type", "application/json")
	return send(request)
}

func send(request *http.Request) ([]byte, error) {
	response, err := web.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusBadRequest {
		err = fmt.Errorf("%s %s: %s: %.200s", request.Method, request.URL.Path, response.Status, answer)
	}
	return answer, err
}

const requestsPath = "/v1/channels/" + nodtest.Channel + "/requests"

func (l *lab) askByHTTP(body []byte) (approvals.Status, error) {
	answer, err := l.call(nodtest.Agent, http.MethodPost, requestsPath+"?wait=2m", body)
	if err != nil {
		return "", err
	}
	return statusOf(answer)
}

func (l *lab) askByQueue(body []byte) (approvals.Status, error) {
	const prefix = "nod:{" + nodtest.Channel + "}:"
	entry, err := l.redis.XAdd(l.ctx, &redis.XAddArgs{Stream: prefix + "queue:" + nodtest.Agent, Values: []string{"json", string(body)}}).Result()
	if err != nil {
		return "", err
	}
	replies, err := l.redis.XRead(l.ctx, &redis.XReadArgs{
		Streams: []string{prefix + "reply:" + nodtest.Agent + ":" + entry, "0"}, Block: 2 * time.Minute,
	}).Result()
	if err != nil {
		return "", err
	}
	answer, _ := replies[0].Messages[0].Values["json"].(string)
	return statusOf([]byte(answer))
}

func statusOf(answer []byte) (approvals.Status, error) {
	var r struct{ Status approvals.Status }
	err := json.Unmarshal(answer, &r)
	return r.Status, err
}

// smallAsk is a command of 20 bytes that the default mode asks about.
func smallAsk(session string) approvals.Ask {
	return approvals.Ask{Session: session, Workspace: "/srv/shop", Action: approvals.Action{
		Kind: risk.KindCommand, Target: "/srv/shop", Data: "git push origin main", Reason: "Publish the release",
	}}
}

// largeAsk is a diff of just under 1 MiB.
func largeAsk(session string) approvals.Ask {
	var lines []string
	for size := 100; size < approvals.MaxDataBytes-100; size += len(lines[len(lines)-1]) {
		lines = append(lines, fmt.Sprintf("+\tif total[%d] < limit && name != \"\" { return next(%d) }\n", size, len(lines)))
	}
	diff := fmt.Sprintf("--- /dev/null\n+++ big.go\n@@ -0,0 +1,%d @@\n%s", len(lines), strings.Join(lines, ""))
	return approvals.Ask{Session: session, Workspace: "/srv/shop", Confirm: true, Action: approvals.Action{
		Kind: risk.KindEdit, Target: "/srv/shop/big.go", Data: diff,
	}}
}

func encode(ask approvals.Ask) []byte {
	body, err := json.Marshal(ask)
	if err != nil {
		panic(err) // an Ask is all strings
	}
	return body
}
