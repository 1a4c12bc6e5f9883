package bot

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// A Bot shows a service's channels in their chats, and runs their cron jobs.
type Bot struct {
	service *approvals.Service
	chats   map[string]Chat
	url     string // of the console
	started time.Time

	couriers  sync.Map // those that this replica leads, by route
	followUps sync.WaitGroup
}

// A route is one channel in one chat.
type route struct{ channel, chat string }

// New returns a bot, and connects the service to the chats. With no chats the
// bot still runs the cron jobs. url is the base of links to the console.
func New(service *approvals.Service, url string, chats ...Chat) *Bot {
	b := &Bot{service: service, url: url, started: time.Now(), chats: map[string]Chat{}}
	for _, chat := range chats {
		b.chats[chat.Traits().Name] = chat
	}
	service.SetChats(b)
	return b
}

// Run delivers, listens and keeps the schedules until ctx ends.
func (b *Bot) Run(ctx context.Context) {
	var wg sync.WaitGroup
	for _, chat := range b.chats {
		wg.Go(func() {
			chat.Listen(ctx, func(inputCtx context.Context, in Input) Reply { return b.handle(inputCtx, chat, in) })
		})
	}
	b.service.EachChannel(ctx, func(ctx context.Context, channel *approvals.Channel) {
		var wg sync.WaitGroup
		for _, v := range b.voices(channel) {
			wg.Go(func() {
				channel.Lead(ctx, "delivery to "+v.name(), func(ctx context.Context, term *approvals.Term) error {
					return b.deliver(ctx, v, term)
				})
			})
		}
		runCron(ctx, channel, b.started)
		wg.Wait()
	})
	wg.Wait()
	b.followUps.Wait()
}

// later does something after the input that ctx belongs to has been answered.
func (b *Bot) later(ctx context.Context, delay time.Duration, work func(context.Context)) {
	b.followUps.Go(func() {
		time.Sleep(delay)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		work(ctx)
	})
}

// voices returns the channel's voice in each of its chats.
func (b *Bot) voices(channel *approvals.Channel) []voice {
	var voices []voice
	rooms := channel.Settings().Rooms
	for _, name := range slices.Sorted(maps.Keys(rooms)) {
		if chat := b.chats[name]; chat != nil {
			voices = append(voices, voice{bot: b, channel: channel, chat: chat, room: rooms[name]})
		}
	}
	return voices
}

// Health tells for each chat whether taps can arrive.
func (b *Bot) Health() []Checkup {
	var checkups []Checkup
	for _, name := range slices.Sorted(maps.Keys(b.chats)) {
		checkups = append(checkups, Checkup{What: name, Err: b.chats[name].Health()})
	}
	return checkups
}

// A Backlog is what this replica has yet to show in one channel's chat.
type Backlog struct {
	Channel, Chat string
	Cards         int           // not yet posted
	Lag           time.Duration // how long the oldest has waited
	Trouble       string        // why the last post failed, if it did
}

// Backlogs has an entry for each channel and chat that this replica delivers to.
func (b *Bot) Backlogs() []Backlog {
	var backlogs []Backlog
	for _, c := range b.couriers.Range {
		backlogs = append(backlogs, c.(*courier).backlog())
	}
	return backlogs
}

// InGroup implements approvals.Chats.
func (b *Bot) InGroup(ctx context.Context, chat, room, user, group string) (bool, error) {
	if b.chats[chat] == nil {
		return false, fmt.Errorf("%s is not connected", chat)
	}
	return b.chats[chat].InGroup(ctx, room, user, group)
}

// Undelivered implements approvals.Chats.
func (b *Bot) Undelivered(ctx context.Context, channel *approvals.Channel, requests []string) (map[string]string, error) {
	notes := map[string]string{}
	for _, v := range b.voices(channel) {
		posts, err := v.posts(ctx, requests...)
		if err != nil {
			return nil, err
		}
		mark, _, err := load[bookmark](ctx, channel, v.bookmarkKey())
		if err != nil {
			return nil, err
		}
		note := "not delivered to " + title(v.name()) + " in time, as far as nod knows"
		if mark.Trouble != "" {
			note = "not delivered to " + title(v.name()) + ": " + mark.Trouble
		}
		for i, id := range requests {
			if posts[i].ID != "" {
				continue
			}
			if notes[id] != "" {
				notes[id] += "; "
			}
			notes[id] += note
		}
	}
	return notes, nil
}

// Related names the bot's records of a request, session or stop, for pruning.
func (b *Bot) Related(channel *approvals.Channel, id string) []string {
	var keys []string
	for _, v := range b.voices(channel) {
		keys = append(keys, v.postKey(id), v.postKey(reminderPart+id), v.postKey(panelPart+id), v.postKey(stopPart+id))
	}
	return keys
}
