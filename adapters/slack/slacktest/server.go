// Package slacktest is a strict stand-in for Slack's Web API and Socket Mode,
// on loopback. It follows Slack's documentation and shares no code with the
// adapter. Where Slack's behaviour is unknown, it assumes the worse.
package slacktest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/nod-approvals/nod/bot/chattest"
)

// The stand-in's app and workspace.
const (
	BotToken = "xoxb-stand-in"
	AppToken = "xapp-stand-in"
	BotUser  = "U0NODBOT0"
	Team     = "T0HOME000"

	botID = "B0NODBOT0"
)

// A Server is one workspace with one app in it. Every well-formed ID of a
// channel, user or group exists, and the bot starts as a member of each channel.
type Server struct {
	http   *httptest.Server
	closed chan struct{}
	once   sync.Once
	tasks  sync.WaitGroup

	mu       sync.Mutex
	clock    int64 // the last timestamp or serial number given out, in microseconds
	rooms    map[string]*room
	private  map[string]*post // ephemeral messages and modals
	groups   map[string][]string
	teams    map[string]string // users from other workspaces
	grid     []string          // sibling workspaces
	scopes   []string
	watchers []*watcher
	refusals []string

	calls    map[string]int
	faults   []*fault
	delay    time.Duration
	limiters map[string]*rate.Limiter // nil until LimitRates

	sockets     []*socket // those that Slack would send to
	connected   chan struct{}
	turn        int
	pingEvery   time.Duration
	ghosts      int
	dropTaps    int
	lastEvent   object
	acks        map[string]chan []byte
	triggers    expiring[origin]
	responseURL expiring[*responder]
}

var _ chattest.StandIn = (*Server)(nil)

// An object is JSON on its way to the app.
type object = map[string]any

// New starts a stand-in. Close it after use.
func New() *Server {
	s := &Server{
		closed:  make(chan struct{}),
		rooms:   map[string]*room{},
		private: map[string]*post{},
		groups:  map[string][]string{},
		teams:   map[string]string{},
		scopes: []string{
			"app_mentions:read", "channels:history", "channels:read", "chat:write", "commands",
			"groups:history", "groups:read", "usergroups:read", "users:read",
		},
		calls:       map[string]int{},
		connected:   make(chan struct{}),
		pingEvery:   5 * time.Second,
		acks:        map[string]chan []byte{},
		triggers:    expiring[origin]{life: 3 * time.Second},
		responseURL: expiring[*responder]{life: 30 * time.Minute},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/api/{method}", s.serveAPI)
	mux.HandleFunc("POST /respond/{key}", s.serveResponse)
	mux.HandleFunc("GET /socket", s.serveSocket)
	s.http = httptest.NewServer(mux)
	return s
}

// Close stops the stand-in.
func (s *Server) Close() {
	s.once.Do(func() {
		s.locked(func() { close(s.closed) })
		s.http.Close()
		s.tasks.Wait()
	})
}

// Name returns "slack".
func (s *Server) Name() string { return "slack" }

// APIURL is what replaces https://slack.com/api/.
func (s *Server) APIURL() string { return s.http.URL + "/api/" }

// Env returns the variables that point nod at the stand-in.
func (s *Server) Env() []string {
	return []string{"SLACK_API_URL=" + s.APIURL(), "SLACK_BOT_TOKEN=" + BotToken, "SLACK_APP_TOKEN=" + AppToken}
}

// Room returns the ID of the nth channel. Its name is "room-" and the ID in lower case.
func (s *Server) Room(n int) string { return fmt.Sprintf("C%08d", n) }

// User returns the ID of the nth user. Their name is "user-" and the ID.
func (s *Server) User(n int) string { return fmt.Sprintf("U%08d", n) }

// Group returns the ID of the nth user group.
func (s *Server) Group(n int) string { return fmt.Sprintf("S%08d", n) }

// SetGroup replaces a user group's members.
func (s *Server) SetGroup(group string, users ...string) {
	s.locked(func() { s.groups[group] = slices.Clone(users) })
}

// SetTeam moves a user to another workspace, as in a Slack Connect channel.
func (s *Server) SetTeam(user, team string) { s.locked(func() { s.teams[user] = team }) }

// JoinGrid puts the workspace in an Enterprise Grid with some others.
func (s *Server) JoinGrid(siblings ...string) {
	s.locked(func() { s.grid = append(slices.Clone(siblings), Team) })
}

// SetScopes replaces the bot token's scopes.
func (s *Server) SetScopes(scopes ...string) { s.locked(func() { s.scopes = slices.Clone(scopes) }) }

// Archive archives a channel.
func (s *Server) Archive(room string) { s.locked(func() { s.room(room).archived = true }) }

// SetMember invites the bot to a channel, or removes it.
func (s *Server) SetMember(room string, in bool) { s.locked(func() { s.room(room).absent = !in }) }

// Refusals returns what the app sent that Slack would refuse as malformed.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

type watcher struct{ see func(chattest.Message) }

// Watch calls see after each post, edit and private reply. see must not block
// or call the stand-in.
func (s *Server) Watch(see func(chattest.Message)) (stop func()) {
	w := &watcher{see}
	s.locked(func() { s.watchers = append(s.watchers, w) })
	return func() {
		s.locked(func() { s.watchers = slices.DeleteFunc(s.watchers, func(x *watcher) bool { return x == w }) })
	}
}

func (s *Server) locked(do func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	do()
}

// From here on, s.mu is held.

func (s *Server) publish(p *post) {
	for _, w := range s.watchers {
		w.see(p.Message)
	}
}

// stamp returns a new message timestamp, which also serves to make other IDs.
func (s *Server) stamp() string {
	s.clock = max(s.clock+1, time.Now().UnixMicro())
	return fmt.Sprintf("%d.%06d", s.clock/1e6, s.clock%1e6)
}

// expiring holds values for a while, and frees them as new ones come.
type expiring[T any] struct {
	life  time.Duration
	items map[string]timed[T]
	order []string
}

type timed[T any] struct {
	value T
	end   time.Time
}

func (e *expiring[T]) put(key string, value T) {
	if e.items == nil {
		e.items = map[string]timed[T]{}
	}
	now := time.Now()
	for len(e.order) > 0 && now.After(e.items[e.order[0]].end) {
		delete(e.items, e.order[0])
		e.order = e.order[1:]
	}
	e.items[key], e.order = timed[T]{value, now.Add(e.life)}, append(e.order, key)
}

func (e *expiring[T]) get(key string) (T, bool) {
	item := e.items[key]
	return item.value, time.Now().Before(item.end)
}
