// Package discordtest is a strict stand-in for Discord, REST and gateway, on
// loopback. It is written from Discord's documentation and shares no code with
// the adapter.
//
// It always enforces Discord's size limits. When NOD_TEST_SHARED names a folder
// that holds platforms/specs/discord/openapi.json, it also checks each request
// against that document.
package discordtest

import (
	"net/http/httptest"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nod-approvals/nod/bot/chattest"
)

// What the stand-in's one application and one guild are called.
const (
	Token       = "stand-in.discord.token"
	Application = "900000000000000001"
	Bot         = "900000000000000002" // the bot's user
	Guild       = "900000000000000003"
)

// IDs of rooms, users and groups count up from these.
const (
	firstRoom  = 910000000000000000
	firstUser  = 920000000000000000
	firstGroup = 930000000000000000
	idRange    = 1000000

	listedRooms = 8 // how many rooms the guild admits to, though all exist
)

// Options are the ways in which a Server can differ from the usual.
type Options struct {
	SkipSpec    bool          // never check against the OpenAPI document, as for benchmarks
	Heartbeat   time.Duration // default 41.25 s
	Identifies  int           // sessions left of the day's 1,000; default all
	Uninvited   bool          // the bot is in no guild
	Withheld    int64         // permission bits that every room denies the bot
	EndpointURL string        // the application's Interactions Endpoint URL
}

// A Server is a stand-in for Discord.
type Server struct {
	options Options
	spec    string // the path of the OpenAPI document, if it is to be used
	http    *httptest.Server
	closed  chan struct{}
	once    sync.Once

	mu       sync.Mutex
	changed  chan struct{} // closed when what Await waits for may have happened
	lastID   uint64
	channels map[string]*channel
	messages map[string]*message
	rooms    map[string][]*message // with their threads' messages
	nonces   map[string]*message
	groups   map[string][]string
	commands []command
	asked    map[string]*interaction // by token
	forms    map[string]*form
	watchers []*func(chattest.Message)
	refusals []string
	faults
	gateway
}

var _ chattest.StandIn = (*Server)(nil)

// New starts a Server, which must be closed.
func New(options Options) *Server {
	s := &Server{
		options:  options,
		closed:   make(chan struct{}),
		channels: map[string]*channel{Category: {id: Category, name: "Text Channels"}},
		messages: map[string]*message{},
		rooms:    map[string][]*message{},
		nonces:   map[string]*message{},
		groups:   map[string][]string{},
		asked:    map[string]*interaction{},
		forms:    map[string]*form{},
	}
	if shared := os.Getenv("NOD_TEST_SHARED"); shared != "" && !options.SkipSpec {
		s.spec = shared + "/platforms/specs/discord/openapi.json"
	}
	s.http = httptest.NewServer(s.routes())
	return s
}

// Close implements chattest.StandIn.
func (s *Server) Close() {
	s.once.Do(func() {
		close(s.closed)
		s.http.Close()
		s.Disconnect()
	})
}

// Name implements chattest.StandIn.
func (s *Server) Name() string { return "discord" }

// URL returns what stands for https://discord.com/api.
func (s *Server) URL() string { return s.http.URL + "/api" }

// Env implements chattest.StandIn.
func (s *Server) Env() []string {
	return []string{"DISCORD_TOKEN=" + Token, "DISCORD_API_URL=" + s.URL()}
}

// Room implements chattest.StandIn. The nth room is called room-n.
func (s *Server) Room(n int) string { return strconv.FormatInt(firstRoom+int64(n), 10) }

// User implements chattest.StandIn. The nth user is called user-n, and user-0
// owns the guild.
func (s *Server) User(n int) string { return strconv.FormatInt(firstUser+int64(n), 10) }

// Group implements chattest.StandIn.
func (s *Server) Group(n int) string { return strconv.FormatInt(firstGroup+int64(n), 10) }

// ordinal is the inverse of Room, User and Group.
func ordinal(id string, first int64) (int64, bool) {
	n, err := strconv.ParseInt(id, 10, 64)
	return n - first, err == nil && first <= n && n < first+idRange
}

// SetGroup implements chattest.StandIn.
func (s *Server) SetGroup(group string, users ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.groups[group] = slices.Clone(users)
}

// Messages implements chattest.StandIn. Only Watch shows private messages.
func (s *Server) Messages(room string) []chattest.Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	var shown []chattest.Message
	for _, m := range s.rooms[room] {
		if !m.deleted {
			shown = append(shown, m.view)
		}
	}
	return shown
}

// Watch implements chattest.StandIn. see must not call the Server.
func (s *Server) Watch(see func(chattest.Message)) (stop func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.watchers = append(s.watchers, &see)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watchers = slices.DeleteFunc(s.watchers, func(w *func(chattest.Message)) bool { return w == &see })
	}
}

func (s *Server) show(m chattest.Message) {
	for _, see := range s.watchers {
		(*see)(m)
	}
}

// Refusals implements chattest.StandIn.
func (s *Server) Refusals() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

// newID returns a snowflake: milliseconds since 2015 above 22 bits of count.
func (s *Server) newID() string {
	s.lastID = max(s.lastID+1, uint64(time.Now().UnixMilli()-1420070400000)<<22)
	return strconv.FormatUint(s.lastID, 10)
}
