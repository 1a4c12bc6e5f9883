package discord

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/bwmarrin/discordgo"
)

const callTimeout = 30 * time.Second

// An api makes calls to Discord's REST API: one attempt each, and no waiting.
type api struct {
	base     string
	token    string
	client   *http.Client
	limits   *limits
	accepted chan struct{} // receives when Discord has accepted the token
}

func newAPI(base, token string) *api {
	return &api{
		base:  strings.TrimRight(base, "/") + "/v" + discordgo.APIVersion,
		token: cleanToken(token),
		client: &http.Client{
			Timeout: callTimeout,
			Transport: &http.Transport{
				Proxy:               http.ProxyFromEnvironment,
				MaxIdleConnsPerHost: 128,
				IdleConnTimeout:     5 * time.Minute,
				// Pings find a dead connection before a card or a reply does.
				HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
			},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
		limits:   newLimits(),
		accepted: make(chan struct{}, 1),
	}
}

// A request is one call.
type request struct {
	method string
	route  string   // a path, with {} for each argument
	args   []string // the first is what Discord counts calls by
	body   any
	files  []attachment
	// A reply is authorised by the interaction's token in its path. It is made
	// once, so no limit is tracked for it, and none holds it back.
	reply bool
}

func (a *api) get(ctx context.Context, out any, route string, args ...string) *failure {
	return a.do(ctx, request{method: http.MethodGet, route: route, args: args}, out)
}

// do makes a call, and decodes its answer into out unless that is nil.
func (a *api) do(ctx context.Context, r request, out any) *failure {
	if r.reply {
		_, err := a.send(ctx, r, out)
		return err
	}
	key := bucketKey{name: r.method + r.route}
	if len(r.args) > 0 {
		key.major = r.args[0]
	}
	if err := a.limits.reserve(key); err != nil {
		return err
	}
	header, err := a.send(ctx, r, out)
	a.limits.learn(key, header, err)
	if err == nil {
		select {
		case a.accepted <- struct{}{}:
		default:
		}
	}
	return err
}

func (a *api) send(ctx context.Context, r request, out any) (http.Header, *failure) {
	req, err := a.build(ctx, r)
	if err != nil {
		return nil, unanswered(err)
	}
	resp, err := a.client.Do(req)
	if err != nil {
		return nil, unanswered(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode >= 300 {
		return resp.Header, refusal(resp, body)
	}
	if err == nil && out != nil {
		err = json.Unmarshal(body, out)
	}
	if err != nil {
		return resp.Header, unanswered(err)
	}
	return resp.Header, nil
}

func (a *api) build(ctx context.Context, r request) (*http.Request, error) {
	path := r.route
	for _, arg := range r.args {
		path = strings.Replace(path, "{}", url.PathEscape(arg), 1)
	}
	var body bytes.Buffer
	contentType, err := r.encode(&body)
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, r.method, a.base+path, &body)
	if err != nil {
		return nil, err
	}
	req.Header.Set("User-Agent", "DiscordBot (https://github.com/nod-approvals/nod, 1)")
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	if !r.reply {
		req.Header.Set("Authorization", "Bot "+a.token)
	}
	return req, nil
}

func (r request) encode(w *bytes.Buffer) (contentType string, err error) {
	if r.body == nil {
		return "", nil
	}
	if len(r.files) == 0 {
		return "application/json", json.NewEncoder(w).Encode(r.body)
	}
	form := multipart.NewWriter(w)
	field, err := form.CreateFormField("payload_json")
	if err != nil {
		return "", err
	}
	if err := json.NewEncoder(field).Encode(r.body); err != nil {
		return "", err
	}
	for _, f := range r.files {
		file, err := form.CreateFormFile(fmt.Sprintf("files[%s]", f.ID), f.Filename)
		if err != nil {
			return "", err
		}
		if _, err := io.WriteString(file, f.text); err != nil {
			return "", err
		}
	}
	return form.FormDataContentType(), form.Close()
}
