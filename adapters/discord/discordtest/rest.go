package discordtest

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

// An object is JSON that is only ever written.
type object = map[string]any

// A call is a request whose body has been read.
type call struct {
	*http.Request
	body  []byte            // JSON
	files map[string]upload // by form field
}

type upload struct{ name, text string }

type answer struct {
	status  int
	body    any
	refusal string // why the request is malformed, if it is
}

func ok(body any) answer { return answer{status: http.StatusOK, body: body} }

func problem(status, code int, message string) answer {
	return answer{status: status, body: object{"code": code, "message": message}}
}

func missingAccess() answer { return problem(http.StatusForbidden, 50001, "Missing Access") }

func malformed(err error) answer {
	a := problem(http.StatusBadRequest, 50035, "Invalid Form Body")
	a.refusal = err.Error()
	return a
}

// A route is a call that Discord offers, named as in its OpenAPI document.
type route struct {
	method, path string
	kind         chattest.Call
	serve        func(call) answer // runs under the lock
}

func (s *Server) routes() http.Handler {
	const (
		channel = "/channels/{channel_id}"
		message = channel + "/messages/{message_id}"
		webhook = "/webhooks/{webhook_id}/{webhook_token}"
	)
	mux := http.NewServeMux()
	for _, r := range []route{
		{"GET", "/gateway", chattest.Any, s.getGateway},
		{"GET", "/gateway/bot", chattest.Any, s.getGateway},
		{"GET", "/users/@me", chattest.Any, func(call) answer { return ok(userOf(Bot)) }},
		{"GET", "/users/@me/guilds", chattest.Any, s.getGuilds},
		{"GET", "/applications/@me", chattest.Any, s.getApplication},
		{"PUT", "/applications/{application_id}/commands", chattest.Any, s.putCommands},
		{"GET", "/guilds/{guild_id}", chattest.Any, s.inGuild(s.getGuild)},
		{"GET", "/guilds/{guild_id}/channels", chattest.Any, s.inGuild(func(call) answer { return ok(s.listRooms()) })},
		{"GET", "/guilds/{guild_id}/members/{user_id}", chattest.Member, s.inGuild(s.getMember)},
		{"GET", channel, chattest.Any, s.inChannel(s.getChannel)},
		{"PATCH", channel, chattest.Any, s.inChannel(s.patchThread)},
		{"GET", channel + "/messages", chattest.Find, s.inChannel(s.getMessages)},
		{"POST", channel + "/messages", chattest.Post, s.inChannel(s.postMessage)},
		{"PATCH", message, chattest.Edit, s.inChannel(s.patchMessage)},
		{"POST", message + "/threads", chattest.Any, s.inChannel(s.postThread)},
		{"POST", "/interactions/{interaction_id}/{interaction_token}/callback", Callback, s.postCallback},
		{"POST", webhook, Callback, s.inWebhook(s.postFollowUp)},
		{"PATCH", webhook + "/messages/@original", Callback, s.inWebhook(s.patchOriginal)},
		{"DELETE", webhook + "/messages/@original", Callback, s.inWebhook(s.deleteOriginal)},
	} {
		mux.HandleFunc(r.method+" /api/v9"+r.path, func(w http.ResponseWriter, req *http.Request) { s.serveCall(w, req, r) })
	}
	mux.HandleFunc("GET /socket/{door}/", s.serveSocket)
	mux.HandleFunc("/", func(w http.ResponseWriter, req *http.Request) {
		s.refuse(req.Method + " " + req.URL.Path + ": no such route")
		http.NotFound(w, req)
	})
	return mux
}

func (s *Server) refuse(why string) {
	s.mu.Lock()
	defer s.unlock()
	s.refusals = append(s.refusals, why)
}

func (s *Server) serveCall(w http.ResponseWriter, req *http.Request, r route) {
	c, err := readCall(w, req)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return // the caller went away
	}
	if err == nil && s.spec != "" {
		err = checkSpec(s.spec, r, c.body)
	}

	s.mu.Lock()
	down, delay := s.down, s.delay
	var body []byte
	var a answer
	if !down {
		if a = s.answer(w.Header(), r, c, err); a.body != nil {
			body, _ = json.Marshal(a.body) // under the lock, as it may share what the lock guards
		}
	}
	if a.refusal != "" {
		s.refusals = append(s.refusals, r.method+" "+r.path+": "+a.refusal)
	}
	s.unlock()

	if down {
		panic(http.ErrAbortHandler)
	}
	if delay > 0 {
		select {
		case <-time.After(delay):
		case <-req.Context().Done():
		case <-s.closed:
		}
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_, _ = w.Write(body)
}

func (s *Server) answer(h http.Header, r route, c call, invalid error) answer {
	fault, faulty := s.arrive(r.kind)
	if faulty && fault != chattest.LostAnswer {
		return faultAnswer(fault)
	}
	if r.kind != Callback {
		if r.path != "/gateway" && c.Header.Get("Authorization") != "Bot "+Token {
			return faultAnswer(chattest.Revoked)
		}
		if a, over := s.throttle(h, r.method+r.path, c.PathValue("channel_id")); over {
			return a
		}
	}
	if invalid != nil {
		return malformed(invalid)
	}
	a := r.serve(c)
	if faulty && a.refusal == "" {
		return faultAnswer(fault)
	}
	return a
}

func readCall(w http.ResponseWriter, req *http.Request) (c call, err error) {
	const maxRequestBytes, maxFileBytes = 25 << 20, 10 << 20
	c.Request = req
	req.Body = http.MaxBytesReader(w, req.Body, maxRequestBytes)
	if !strings.HasPrefix(req.UserAgent(), "DiscordBot (") {
		return c, fmt.Errorf("the User-Agent is %q", req.UserAgent())
	}
	parts, err := req.MultipartReader()
	if err != nil {
		if c.body, err = io.ReadAll(req.Body); len(c.body) > 0 && req.Header.Get("Content-Type") != "application/json" {
			err = errors.New("the body is not declared as JSON")
		}
		return c, err
	}
	c.files = map[string]upload{}
	for {
		part, err := parts.NextPart()
		if errors.Is(err, io.EOF) {
			return c, nil
		} else if err != nil {
			return c, err
		}
		data, err := io.ReadAll(part)
		switch {
		case err != nil:
			return c, err
		case len(data) > maxFileBytes:
			return c, fmt.Errorf("a file has %d bytes", len(data))
		case part.FormName() == "payload_json":
			c.body = data
		default:
			c.files[part.FormName()] = upload{part.FileName(), string(data)}
		}
	}
}
