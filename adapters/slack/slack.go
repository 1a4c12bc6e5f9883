// Package slack connects the bot to Slack over Socket Mode, which needs no
// public URL.
package slack

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/slack-go/slack"

	"github.com/nod-approvals/nod/bot"
)

// Config says how to reach a Slack app.
type Config struct {
	BotToken string // xoxb-…
	AppToken string // xapp-…
	APIURL   string // empty means https://slack.com/api/
	Log      *slog.Logger

	Replicas int           // how many processes share the app; 0 means 1
	Silence  time.Duration // how long a socket may go without a ping; 0 means 30 s
	Stagger  time.Duration // the wait before the second socket; 0 means 15 s
}

// Chat is a connection to one Slack app.
type Chat struct {
	cfg  Config
	log  *slog.Logger
	http *http.Client
	api  *slack.Client

	self    atomic.Pointer[slack.AuthTestResponse] // nil until Slack has said who the bot is
	names   sync.Map                               // user ID to user name
	groups  groups
	sockets sockets
}

var _ bot.Chat = (*Chat)(nil)

const callTimeout = 15 * time.Second

// New returns a Chat. It makes no network call.
func New(cfg Config) *Chat {
	cfg.BotToken = strings.TrimSpace(cfg.BotToken)
	cfg.AppToken = strings.TrimSpace(cfg.AppToken)
	cfg.APIURL = strings.TrimRight(cmp.Or(strings.TrimSpace(cfg.APIURL), slack.APIURL), "/") + "/"
	cfg.Replicas = max(cfg.Replicas, 1)
	cfg.Silence = cmp.Or(cfg.Silence, 30*time.Second)
	cfg.Stagger = cmp.Or(cfg.Stagger, 15*time.Second)

	client := &http.Client{
		Timeout: callTimeout,
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     10 * time.Minute,
			// Pings keep a connection warm for the next card, and find a dead one first.
			HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		},
	}
	return &Chat{
		cfg:  cfg,
		log:  cmp.Or(cfg.Log, slog.Default()).With("chat", "slack"),
		http: client,
		api: slack.New(cfg.BotToken, slack.OptionAppLevelToken(cfg.AppToken),
			slack.OptionAPIURL(cfg.APIURL), slack.OptionHTTPClient(client)),
	}
}

// Traits implements bot.Chat.
func (c *Chat) Traits() bot.Traits {
	return bot.Traits{
		Name:       "slack",
		PanelEvery: 5 * time.Second, // 12 of the app's 50 edits a minute
		SheetBytes: maxSheetBytes,
		FormChars:  maxInputChars,
	}
}

// identity returns the bot's own user and workspace.
func (c *Chat) identity(ctx context.Context) (*slack.AuthTestResponse, error) {
	if self := c.self.Load(); self != nil {
		return self, nil
	}
	self, err := c.api.AuthTestContext(ctx)
	if err != nil {
		return nil, failure(err)
	}
	c.self.Store(self)
	return self, nil
}

// Link implements bot.Chat.
func (c *Chat) Link(at bot.Place, id string) string {
	self := c.self.Load()
	if self == nil || self.URL == "" || id == "" {
		return ""
	}
	link := strings.TrimRight(self.URL, "/") + "/archives/" + at.Room + "/p" + strings.Replace(id, ".", "", 1)
	if at.Thread != "" {
		link += "?thread_ts=" + at.Thread + "&cid=" + at.Room
	}
	return link
}
