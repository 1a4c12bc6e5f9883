package slack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"
	"golang.org/x/sync/errgroup"

	"github.com/nod-approvals/nod/bot"
)

// Scopes lists the bot scopes that this package uses.
func Scopes() []string {
	return []string{
		"app_mentions:read", "channels:history", "channels:read", "chat:write", "commands",
		"groups:history", "groups:read", "usergroups:read", "users:read",
	}
}

// CreateAppURL returns the link that creates a Slack app from a JSON manifest.
func CreateAppURL(manifest []byte) (string, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, manifest); err != nil {
		return "", fmt.Errorf("read the app manifest: %w", err)
	}
	query := strings.ReplaceAll(url.QueryEscape(compact.String()), "+", "%20")
	return "https://api.slack.com/apps?new_app=1&manifest_json=" + query, nil
}

const (
	botTokenFix = "In the app's settings at https://api.slack.com/apps, open Install App and copy the Bot User OAuth Token to SLACK_BOT_TOKEN."
	appTokenFix = "In the app's settings at https://api.slack.com/apps, open Basic Information, make an App-Level Token with the scope connections:write and copy it to SLACK_APP_TOKEN."
	networkFix  = "Check this machine's connection to Slack, and SLACK_API_URL if it is set, then try again."
)

// Diagnose checks the tokens, the scopes, each room and the format of cards. It
// posts nothing, and opens no socket that could take a running bot's taps.
func (c *Chat) Diagnose(ctx context.Context, rooms []string) []bot.Checkup {
	if strings.HasPrefix(c.cfg.BotToken, "xapp-") && strings.HasPrefix(c.cfg.AppToken, "xoxb-") {
		return []bot.Checkup{{
			What: "Slack tokens",
			Err:  errors.New("the two tokens are swapped"),
			Fix:  "Put the xoxb- token in SLACK_BOT_TOKEN and the xapp- token in SLACK_APP_TOKEN.",
		}}
	}
	var self *slack.AuthTestResponse
	botErr := checkToken("SLACK_BOT_TOKEN", c.cfg.BotToken, "xoxb-", func() (err error) {
		self, err = c.api.AuthTestContext(ctx)
		return err
	})
	appErr := checkToken("SLACK_APP_TOKEN", c.cfg.AppToken, "xapp-", func() error {
		_, _, err := c.api.StartSocketModeContext(ctx)
		return err
	})
	checks := []bot.Checkup{
		checkup("Slack bot token", botErr, botTokenFix),
		checkup("Slack app token", appErr, appTokenFix),
	}
	if botErr != nil {
		return checks
	}
	if granted := self.Header.Get("X-OAuth-Scopes"); granted != "" { // a proxy may drop it
		checks = append(checks, checkScopes(granted))
	}
	for _, room := range rooms {
		fix, err := c.checkRoom(ctx, room, "Type /invite @"+self.User+" in the channel.")
		checks = append(checks, checkup("Slack channel "+room, err, fix))
	}
	return append(checks, checkup("Slack card format", c.validate(ctx, sampleCard(self.UserID)),
		"Slack no longer takes nod's cards. Update nod, or report this error."))
}

func checkup(what string, err error, fix string) bot.Checkup {
	if err == nil {
		return bot.Checkup{What: what}
	}
	if f, ok := errors.AsType[*bot.Failure](err); ok && (f.Kind == bot.Unsure || f.Kind == bot.Limited) {
		fix = networkFix
	}
	return bot.Checkup{What: what, Err: err, Fix: fix}
}

func checkToken(variable, token, prefix string, try func() error) error {
	switch {
	case token == "":
		return fmt.Errorf("%s is not set", variable)
	case !strings.HasPrefix(token, prefix):
		return fmt.Errorf("%s does not start with %s", variable, prefix)
	}
	return failure(try())
}

func checkScopes(granted string) bot.Checkup {
	have := strings.Fields(strings.ReplaceAll(granted, ",", " "))
	missing := slices.DeleteFunc(Scopes(), func(s string) bool { return slices.Contains(have, s) })
	var err error
	if len(missing) > 0 {
		err = fmt.Errorf("the bot token lacks %s", strings.Join(missing, ", "))
	}
	return checkup("Slack scopes", err, "Add them under OAuth & Permissions in the app's settings, then reinstall the app.")
}

func (c *Chat) checkRoom(ctx context.Context, room, invite string) (fix string, err error) {
	const findID = "A channel's ID is at the foot of its details in Slack, and looks like C024BE91L."
	if !regexp.MustCompile(`^[CGD][A-Z0-9]{2,}$`).MatchString(room) {
		fix = findID
		known, _ := c.Rooms(ctx) // only to make the advice exact
		for _, r := range known {
			if strings.EqualFold(r.Name, strings.TrimPrefix(room, "#")) || strings.EqualFold(r.ID, room) {
				fix = "Write " + r.ID + " instead, the ID of #" + r.Name + "."
			}
		}
		return fix, fmt.Errorf("%q is not a channel's ID", room)
	}
	info, err := c.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: room})
	switch {
	case err != nil:
		return findID + " A private channel is hidden until the bot is in it. " + invite, failure(err)
	case info.IsArchived:
		return "Unarchive it, or choose another.", fmt.Errorf("#%s is archived", info.Name)
	case !info.IsMember:
		return invite, fmt.Errorf("the bot is not in #%s", info.Name)
	}
	return "", nil
}

// validate has Slack judge a message without posting it.
func (c *Chat) validate(ctx context.Context, m bot.Message) error {
	return c.postJSON(ctx, c.cfg.APIURL+"blocks.validate", "", struct {
		Blocks string `json:"blocks"`
	}{string(announce(m, mentioned).Blocks)})
}

// sampleCard uses every kind of thing that a card can.
func sampleCard(user string) bot.Message {
	part := bot.Part{
		Blocks: []bot.Block{
			{Spans: []bot.Span{
				{Text: "plain"}, {Style: bot.Strong, Text: "strong"}, {Style: bot.Quoted, Text: "quoted"},
				{Style: bot.Person, Text: user}, {Style: bot.Moment, Time: time.Now()},
				{Style: bot.Link, Text: "link", URL: "https://example.com/"},
			}},
			{Code: "code"},
		},
		Buttons: []bot.Button{{Label: "Yes", Action: "yes", Tone: bot.Good}, {Label: "No", Action: "no", Tone: bot.Bad}},
		Menu:    []bot.Button{{Label: "More", Action: "more"}},
	}
	return bot.Message{Parts: []bot.Part{part, part}}
}

// Rooms lists the channels that the bot has been invited to, by name.
func (c *Chat) Rooms(ctx context.Context) ([]bot.Named, error) {
	channels, err := allPages(func(cursor string) ([]slack.Channel, string, error) {
		return c.api.GetConversationsForUserContext(ctx, &slack.GetConversationsForUserParameters{
			Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Cursor: cursor, Limit: pageSize,
		})
	})
	var rooms []bot.Named
	for _, ch := range channels {
		rooms = append(rooms, bot.Named{ID: ch.ID, Name: ch.Name})
	}
	return byName(rooms), err
}

// maxUsers keeps Users within the rate limit of users.info.
const maxUsers = 100

// Users lists the people among a room's first hundred members, by name. It
// leaves out bots, guests and people from other organisations.
func (c *Chat) Users(ctx context.Context, room string) ([]bot.Named, error) {
	ids, _, err := c.api.GetUsersInConversationContext(ctx, &slack.GetUsersInConversationParameters{ChannelID: room, Limit: maxUsers})
	if err != nil {
		return nil, failure(err)
	}
	users := make([]bot.Named, len(ids))
	g, ctx := errgroup.WithContext(ctx)
	g.SetLimit(8)
	for i, id := range ids {
		g.Go(func() error {
			u, err := c.api.GetUserInfoContext(ctx, id)
			if err == nil && !u.IsBot && !u.Deleted && !u.IsRestricted && !u.IsUltraRestricted && !c.outsider(ctx, id, u.TeamID, "") {
				users[i] = bot.Named{ID: id, Name: cmp.Or(u.RealName, u.Name)}
			}
			return err
		})
	}
	if err := g.Wait(); err != nil {
		return nil, failure(err)
	}
	return byName(slices.DeleteFunc(users, func(u bot.Named) bool { return u.ID == "" })), nil
}

func byName(list []bot.Named) []bot.Named {
	slices.SortFunc(list, func(a, b bot.Named) int { return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return list
}
