package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/bot"
	"github.com/nod-approvals/nod/cmd/nod/admin"
	"github.com/nod-approvals/nod/cmd/nod/chats"
	"github.com/nod-approvals/nod/cmd/nod/config"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

// patience is how long a chat may take over one step of a set-up or diagnosis.
const patience = 30 * time.Second

// Diagnose checks a configuration, its store and its chats, and hands over the results as they come.
func Diagnose(ctx context.Context, configPath, dataDir string, report func(...bot.Checkup)) {
	env, err := config.LoadEnv(configPath)
	if err != nil {
		report(failures(config.EnvFileName, err)...)
		return
	}
	report(checkConfig(configPath)...)
	report(checkStore(ctx, storage.Place{RedisURL: env.RedisURL, DataDir: dataDir})...)

	cfg := config.Peek(configPath) // so that one mistake does not hide the chats' troubles
	for _, name := range config.Chats() {
		if rooms := cfg.Rooms(name); len(rooms) > 0 && env.CheckChat(name) == nil {
			report(diagnoseChat(ctx, quietChat(name, env), rooms...)...)
		}
	}
}

func quietChat(name string, env config.Env) chats.Chat {
	return chats.New(name, env, slog.New(slog.DiscardHandler))
}

func diagnoseChat(ctx context.Context, chat chats.Chat, rooms ...string) []bot.Checkup {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return chat.Diagnose(ctx, rooms)
}

// failures gives each mistake in a file its own line.
func failures(what string, err error) (checkups []bot.Checkup) {
	for line := range strings.SplitSeq(err.Error(), "\n") {
		checkups = append(checkups, bot.Checkup{What: what, Err: errors.New(line)})
	}
	return checkups
}

func checkConfig(path string) []bot.Checkup {
	if path == "" {
		return []bot.Checkup{{What: "No configuration: nod serves one channel, in the console. nod init adds a chat"}}
	}
	cfg, err := config.Load(path)
	if err != nil {
		return failures("Configuration", err)
	}
	checkups := []bot.Checkup{{What: "Configuration " + path}}
	for _, warning := range cfg.Warnings {
		checkups = append(checkups, bot.Checkup{What: "Configuration", Err: errors.New(warning)})
	}
	return checkups
}

const fixDataDir = "Use the server's account, or set NOD_DATA_DIR to a directory that this one can write to."

func checkStore(ctx context.Context, place storage.Place) []bot.Checkup {
	what := "Store: " + place.String()
	if place.Embedded() {
		if admin.Running(ctx, place) {
			return []bot.Checkup{{What: what + ", which a running nod holds"}}
		}
		if _, err := os.Stat(place.File()); err != nil {
			return []bot.Checkup{{What: what, Err: checkWritable(place.DataDir), Fix: fixDataDir}}
		}
	}
	store, err := place.Open(ctx)
	if err != nil {
		checkup := bot.Checkup{What: "Store", Err: err} // most of the stores' errors name their cure
		if errors.Is(err, storage.ErrUnreachable) {
			checkup.Fix = "Start Redis, or correct the URL."
		} else if errors.Is(err, fs.ErrPermission) {
			checkup.Fix = fixDataDir
		}
		return []bot.Checkup{checkup}
	}
	defer store.Close()
	checkups := []bot.Checkup{{What: what, Err: store.CheckWhole(ctx)}}
	if store.Redis != nil {
		for _, warning := range store.Redis.Warnings() {
			checkups = append(checkups, bot.Checkup{What: "Redis's settings", Err: errors.New(warning)})
		}
	}
	return checkups
}

// checkWritable leaves nothing behind, so that a diagnosis by root does not lock the server's account out.
func checkWritable(dir string) error {
	for {
		probe, err := os.MkdirTemp(dir, ".nod-doctor-")
		if err == nil {
			return os.Remove(probe)
		}
		parent := filepath.Dir(dir)
		if !errors.Is(err, fs.ErrNotExist) || parent == dir {
			return err
		}
		dir = parent
	}
}

// Print writes a line for each checkup, with the cure of each failure, and counts those.
func Print(w io.Writer, checkups ...bot.Checkup) (failed int) {
	for _, c := range checkups {
		text := "ok    " + c.What
		if c.Err != nil {
			failed++
			if text = fmt.Sprintf("FAIL  %s: %v", c.What, c.Err); c.Fix != "" {
				text += "\n      Fix: " + c.Fix
			}
		}
		fmt.Fprintln(w, approvals.Visible(text)) // names come from the chats
	}
	return failed
}
