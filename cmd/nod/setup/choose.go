package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func (w *wizard) chooseRoom(ctx context.Context) error {
	invite := "Type /invite @nod in the channel that should get the cards."
	if w.Chat == config.Discord {
		invite = "Add the bot to your server with the link above."
	}
	var rooms []bot.Named
	look := func() (err error) {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		rooms, err = w.chat.Rooms(ctx)
		return err
	}
	show := func() {
		if len(rooms) == 0 {
			w.say("\nThe bot is in no channel yet.")
			return
		}
		w.say("\nThe bot can see:")
		w.list(rooms)
	}
	if err := look(); err != nil {
		return fmt.Errorf("list the channels: %w", err)
	}
	if w.Room == "" {
		show()
		w.say("Is yours missing? %s Then press Enter.", invite)
	}
	return w.ask(question{
		text: "Which channel gets the cards", instead: "--room", given: w.Room,
		accept: func(answer string) error {
			isID := func(id string) bool { return config.IsRoomID(w.Chat, id) }
			room, err := pick(rooms, answer, isID)
			if err != nil { // the bot may have been invited meanwhile
				if err := look(); err != nil {
					return err
				}
				show()
				if answer == "" {
					return errors.New("give a number, a name or an ID, or press Enter to look again")
				}
				if _, numberErr := strconv.Atoi(answer); numberErr != nil { // a number meant the old list
					room, err = pick(rooms, answer, isID)
				}
			}
			if err != nil {
				return fmt.Errorf("%w. %s", err, invite)
			}
			return w.useRoom(ctx, room)
		},
	})
}

func (w *wizard) useRoom(ctx context.Context, room bot.Named) error {
	failed := slices.DeleteFunc(w.check(ctx, room.ID), func(c bot.Checkup) bool { return c.Err == nil })
	if Print(w.Err, failed...) > 0 {
		return errors.New("put that right and try again, or choose another channel")
	}
	w.Room = room.ID
	w.Channel = cmp.Or(w.Channel, nameFrom(room.Name[strings.LastIndex(room.Name, "/")+1:]))
	return nil
}

func (w *wizard) chooseApprovers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	users, err := w.chat.Users(ctx, w.Room)
	if err != nil {
		w.say("\nThe channel's members could not be listed, so give their IDs: %v", err)
	} else if len(w.Approvers) == 0 {
		w.say("\nPeople there:")
		w.list(users)
	}
	return w.askApprovers("Who may approve? Numbers, names or IDs, with commas between", func(answer string) (person, error) {
		name, who, renamed := strings.Cut(answer, "=")
		if !renamed {
			who = strings.TrimPrefix(answer, w.Chat+":")
		}
		user, err := pick(users, strings.TrimSpace(who), func(id string) bool { return config.IsUserID(w.Chat, id) })
		if !renamed {
			name = user.Name
		}
		return person{name: cmp.Or(nameFrom(name), nameFrom(user.ID)), account: user.ID}, err
	})
}

// nameFrom makes a name for the configuration out of one in a chat. It may be empty.
func nameFrom(text string) string {
	unaccented := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	words := strings.FieldsFunc(unaccented, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	name := strings.Join(words, "-")
	return name[:min(len(name), 40)]
}
