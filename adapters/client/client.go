package client

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unicode"

	"github.com/nod-approvals/nod/approvals"
)

const (
	dialTimeout   = 3 * time.Second
	answerTimeout = time.Minute      // beyond what the server was told to wait
	longPoll      = 25 * time.Second // less than proxies let a connection idle
)

// Options says where a server is, and who calls it.
type Options struct {
	URL     string // such as http://127.0.0.1:7420
	Token   string // an agent's or a person's
	Channel string // empty for the only one that the token may use

	// Transport replaces the usual one, for instance to trust a private certificate.
	Transport http.RoundTripper
}

// A Client calls one channel of one server. It is safe for concurrent use.
type Client struct {
	base    string
	channel string // its path
	token   string
	http    http.Client
	reached atomic.Bool // the server has answered before, so it is worth waiting for
}

// New returns a client. It does not call the server.
func New(opts Options) (*Client, error) {
	base, err := url.Parse(strings.TrimRight(strings.TrimSpace(opts.URL), "/"))
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "" ||
		base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, approvals.Errorf(approvals.Invalid, "the server's URL must look like http://127.0.0.1:7420 or https://nod.example")
	}
	token := strings.TrimSpace(opts.Token)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return nil, approvals.Errorf(approvals.Invalid, "the token holds a line break or another control character")
	}
	if opts.Transport == nil {
		opts.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: dialTimeout}).DialContext,
			TLSHandshakeTimeout: 10 * time.Second,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     longPoll,
		}
	}
	return &Client{
		base:    base.String(),
		channel: "/v1/channels/" + segment(cmp.Or(strings.ToLower(strings.TrimSpace(opts.Channel)), OnlyChannel)),
		token:   token,
		http: http.Client{
			Transport: opts.Transport,
			// A redirect would turn a POST into a GET, or take the token elsewhere.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}, nil
}

// Close drops the client's idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// segment escapes a text as one part of a path, also if it is "." or "..".
func segment(text string) string { return strings.ReplaceAll(url.PathEscape(text), ".", "%2E") }

func (c *Client) requestPath(request string) string {
	return c.channel + "/requests/" + segment(request)
}
func (c *Client) sessionPath(session string) string {
	return c.channel + "/sessions/" + segment(session)
}

func get[T any](ctx context.Context, c *Client, path string, query url.Values) (T, error) {
	return call[T](ctx, c, http.MethodGet, withQuery(path, query), nil)
}

func post[T any](ctx context.Context, c *Client, path string, body any) (T, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(body); err != nil {
		var none T
		return none, err
	}
	return call[T](ctx, c, http.MethodPost, path, &encoded)
}

// withQuery adds those parameters to a path that have a value.
func withQuery(path string, query url.Values) string {
	for name := range query {
		if query.Get(name) == "" {
			query.Del(name)
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

// call makes one attempt, and decodes the answer.
func call[T any](ctx context.Context, c *Client, method, path string, body io.Reader) (answer T, err error) {
	ctx, cancel := context.WithTimeout(ctx, longPoll+answerTimeout)
	defer cancel()
	response, err := c.send(ctx, method, path, body)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return answer, c.unreachable(err)
	}
	if json.Unmarshal(data, &answer) != nil {
		var none T
		return none, c.stranger(response)
	}
	return answer, nil
}

// send returns a successful response, whose body the caller must close.
func (c *Client) send(ctx context.Context, method, path string, body io.Reader) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, body)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode == http.StatusOK {
		c.reached.Store(true)
		return response, nil
	}
	defer response.Body.Close()
	var problem Problem
	if json.NewDecoder(response.Body).Decode(&problem) != nil || problem.Code == "" || problem.Detail == "" {
		return nil, c.stranger(response)
	}
	return nil, &refusal{approvals.Error{Code: problem.Code, Message: problem.Detail}, problem.Request}
}

func (c *Client) unreachable(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the path may hold an agent's key
	}
	return fmt.Errorf("cannot reach nod at %s: %w", c.base, err)
}

// stranger is the error for an answer that is not nod's, such as a proxy's.
func (c *Client) stranger(response *http.Response) error {
	code := approvals.Invalid
	if status := response.StatusCode; status >= http.StatusInternalServerError ||
		status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		code = approvals.Unavailable
	}
	return approvals.Errorf(code, "cannot reach nod at %s: something else answers there, with HTTP status %d", c.base, response.StatusCode)
}

// A refusal is the server's error, with the request that it concerns, if it sent one.
type refusal struct {
	cause   approvals.Error
	request *approvals.Request
}

func (r *refusal) Error() string { return r.cause.Message }
func (r *refusal) Unwrap() error { return &r.cause }

// orWinner tells the loser of a race how the request stands.
func orWinner(r approvals.Request, err error) (approvals.Request, error) {
	if refused, ok := errors.AsType[*refusal](err); ok && refused.request != nil {
		return *refused.request, err
	}
	return r, err
}
