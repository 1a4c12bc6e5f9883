package setup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"strings"
	"sync"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// defaultWait is how long a person at the terminal gets to tap the test card.
const defaultWait = 5 * time.Minute

// testCard runs a whole nod for one request, on a store that is then thrown away.
func (w *wizard) testCard(ctx context.Context) error {
	cfg, err := config.Parse(w.Path, []byte(w.configText()), w.env)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "nod-init-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	store, err := storage.Place{DataDir: dir}.Open(ctx)
	if err != nil {
		return err
	}
	defer store.Close()

	chat := watchedChat{w.chat, make(chan error, 1), make(chan error, 1)}
	service := approvals.New(store, cfg.Settings, slog.New(slog.DiscardHandler))
	runner := bot.New(service, config.LocalURL(cfg.Listen), chat)
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() { service.Run(ctx) })
	running.Go(func() { runner.Run(ctx) })

	if err := w.askTest(ctx, service.Channels()[0], chat); err != nil {
		return fmt.Errorf("the files are written, but the test card failed, so run nod doctor: %w", err)
	}
	return nil
}

func (w *wizard) askTest(ctx context.Context, channel *approvals.Channel, chat watchedChat) error {
	waitCtx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	agent := approvals.AgentActor(config.Default)
	request, err := channel.Ask(ctx, agent, approvals.Ask{Confirm: true, Action: approvals.Action{
		Summary: "A test request from nod init",
		Reason:  "Nothing runs, whichever button you tap.",
	}})
	if err != nil {
		return err
	}
	if err := await(chat.posted); err != nil {
		return err
	}
	fmt.Fprintln(w.Out, "Sent a test card.")

	wait := w.Wait
	if wait < 0 && w.terminal != nil {
		wait = defaultWait
	}
	if wait > 0 {
		w.say("Tap Approve on it, or press Ctrl-C to skip this.")
		if _, err := channel.Wait(waitCtx, agent, request.ID, wait); err != nil && waitCtx.Err() == nil {
			return err
		}
	}
	stop()
	// A card that is left must not have buttons that nobody answers. A tap that came first stands.
	if request, err = channel.Withdraw(ctx, agent, request.ID); err != nil && approvals.CodeOf(err) != approvals.Conflict {
		return err
	}
	if request.Status == approvals.Withdrawn {
		fmt.Fprintln(w.Out, "Withdrew it untapped.")
	} else {
		fmt.Fprintf(w.Out, "It works: %s by %s.\n", request.Status, strings.Join(request.DecidedBy, ", "))
	}
	return await(chat.edited)
}

// A watchedChat tells when a post or an edit has been made, or has failed for good.
type watchedChat struct {
	bot.Chat
	posted, edited chan error
}

func (c watchedChat) Post(ctx context.Context, to bot.Place, m bot.Message) (string, error) {
	id, err := c.Chat.Post(ctx, to, m)
	tell(c.posted, err)
	return id, err
}

func (c watchedChat) Edit(ctx context.Context, at bot.Place, id string, m bot.Message) error {
	err := c.Chat.Edit(ctx, at, id, m)
	tell(c.edited, err)
	return err
}

func tell(results chan<- error, err error) {
	if failure, ok := errors.AsType[*bot.Failure](err); ok && (failure.Kind == bot.Unsure || failure.Kind == bot.Limited) {
		return // the bot tries again
	}
	select {
	case results <- err:
	default:
	}
}

func await(results <-chan error) error {
	select {
	case err := <-results:
		return err
	case <-time.After(patience):
		return errors.New("the chat did not answer in time")
	}
}
