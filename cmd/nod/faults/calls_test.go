//go:build unix

package faults

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/nodtest"
)

// An answer is a request, or a refusal with the request that it concerns.
type answer struct {
	approvals.Request
	Code   approvals.Code     `json:"code"`
	Detail string             `json:"detail"` // over HTTP
	Error  string             `json:"error"`  // through the queue
	Winner *approvals.Request `json:"request"`
}

// attempt calls one server once, as an agent or person. Without a body it is a GET.
func (r *rig) attempt(ctx context.Context, p *replica, as, path string, body any) (answer, error) {
	url := p.url.Load()
	if url == nil {
		return answer{}, errors.New("the replica is down")
	}
	method, content := http.MethodGet, []byte(nil)
	if body != nil {
		method, content = http.MethodPost, []byte(encode(body))
	}
	request, err := http.NewRequestWithContext(ctx, method, *url+"/v1/channels/"+nodtest.Channel+path, bytes.NewReader(content))
	if err != nil {
		return answer{}, err
	}
	request.Header.Set("Authorization", "Bearer "+nodtest.Token(as))
	request.Header.Set("Content-Type", "application/json")
	response, err := r.http.Do(request)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	var a struct {
		answer
		Status json.RawMessage `json:"status"` // a number in a refusal
	}
	if err := json.NewDecoder(response.Body).Decode(&a); err != nil {
		return answer{}, err
	}
	if a.Code == "" {
		a.answer.Status = approvals.Status(strings.Trim(string(a.Status), `"`))
	}
	if a.Winner != nil {
		a.Request = *a.Winner
	}
	return a.answer, nil
}

// call repeats a call on one replica after another, as a load balancer would,
// until it is answered or ctx ends. It counts the attempts whose fate is unknown.
func (r *rig) call(ctx context.Context, as, path string, body any) (a answer, unknown int) {
	for ; ctx.Err() == nil; pause(ctx, 50*time.Millisecond) {
		p := r.replicas[rand.N(len(r.replicas))]
		if p.url.Load() == nil {
			continue
		}
		attemptCtx, cancel := context.WithTimeout(ctx, 3*time.Second)
		a, err := r.attempt(attemptCtx, p, as, path, body)
		if cancel(); err == nil && a.Code != approvals.Unavailable {
			return a, unknown
		}
		unknown++
	}
	return answer{Code: approvals.Unavailable, Detail: "no answer"}, unknown
}

// do is a call that must succeed.
func (r *rig) do(as, path string, body any) approvals.Request {
	r.Helper()
	a, _ := r.call(r.patience(), as, path, body)
	if a.Code != "" {
		r.Fatalf("%s: %s", path, a.Detail)
	}
	return a.Request
}

// patience returns a context that ends only if something is stuck.
func (r *rig) patience() context.Context {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	return ctx
}

// post adds an entry to an agent's queue until Redis has it for good, and returns its reply's key.
func (r *rig) post(ctx context.Context, agent string, body any) string {
	for ; ctx.Err() == nil; pause(ctx, 50*time.Millisecond) {
		pipe := r.redis.Pipeline()
		entry := pipe.XAdd(ctx, &redis.XAddArgs{Stream: redisKey("queue:" + agent), Values: []string{"json", encode(body)}})
		var copies *redis.Cmd
		if r.backend.sentinel != nil {
			copies = pipe.Do(ctx, "WAIT", 1, 1000)
		}
		if _, err := pipe.Exec(ctx); err == nil && (copies == nil || copies.Val() != int64(0)) {
			return redisKey("reply:" + agent + ":" + entry.Val())
		}
	}
	return ""
}

// reply waits for the first reply to an entry.
func (r *rig) reply(ctx context.Context, key string) (a answer) {
	for ctx.Err() == nil {
		streams, err := r.redis.XRead(ctx, &redis.XReadArgs{Streams: []string{key, "0"}, Count: 1, Block: 2 * time.Second}).Result()
		if err != nil {
			pause(ctx, 50*time.Millisecond)
			continue
		}
		if err := json.Unmarshal(fmt.Append(nil, streams[0].Messages[0].Values["json"]), &a); err != nil {
			return answer{Code: approvals.Invalid, Error: err.Error()}
		}
		if a.Status == approvals.Stopped && strings.HasSuffix(a.Note, "and then the session was stopped") {
			a.Status = approvals.Approved // that is its outcome, though the agent must not act on it
		}
		return a
	}
	return answer{Code: approvals.Unavailable, Error: "no reply"}
}

func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// nothing is the body of a POST that needs none.
type nothing struct{}

func requestPath(id string) string { return "/requests/" + id }
