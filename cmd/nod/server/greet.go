package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// greet says that the server is ready, and what to do next.
func (s *server) greet(ctx context.Context) error {
	cfg := s.current
	if s.store.Redis != nil {
		for _, warning := range s.store.Redis.Warnings() {
			s.Log.Warn(warning)
		}
		if cfg.DefaultAgent && cfg.Env.AgentToken == "" {
			s.Log.Warn("the default agent's token is this data directory's own: for more replicas, give them all one NOD_TOKEN, or list agents")
		}
	}
	s.Log.Info("ready", "listen", s.address, "store", s.place.String(), "channels", len(cfg.Settings.Channels), "version", s.Version)
	fmt.Fprintf(s.Out, "nod is listening on %s\n", config.LocalURL(s.address))
	if err := s.inviteOwner(ctx, cfg); err != nil {
		return fmt.Errorf("make a sign-in link: %w", err)
	}
	switch {
	case !cfg.DefaultAgent:
	case cfg.Env.AgentToken != "":
		fmt.Fprintf(s.Out, "\nTry it from another terminal that has this server's NOD_TOKEN:\n\n  %s\n\n", s.lineToTry())
	default:
		fmt.Fprintf(s.Out, "\nTry it from another terminal on this account:\n\n  %s\n\n", s.lineToTry())
		fmt.Fprint(s.Out, "An agent on another account or machine needs a token, from \"nod token NAME --agent\".\n\n")
	}
	return nil
}

func (s *server) inviteOwner(ctx context.Context, cfg *config.Config) error {
	if !cfg.OwnerDecides {
		return nil
	}
	code, err := s.service.NewLink(ctx, config.Owner)
	if err != nil {
		return err
	}
	fmt.Fprintf(s.Out, "\nSign in to approve. The link works once, within %s:\n\n  %s/signin?code=%s\n", approvals.Brief(approvals.LinkLife), s.url(), code)
	return nil
}

// lineToTry returns a command that reaches this server from any directory, with no variable set.
func (s *server) lineToTry() string {
	var words []string
	if local := config.LocalURL(s.address); local != config.LocalURL(config.DefaultListen) {
		words = append(words, "NOD_URL="+shellWord(local))
	}
	if dir, err := filepath.Abs(s.DataDir); err == nil && os.Getenv("NOD_DATA_DIR") != "" && s.current.Env.AgentToken == "" {
		words = append(words, "NOD_DATA_DIR="+shellWord(dir))
	}
	if channels := s.service.Channels(); len(channels) > 1 {
		words = append(words, "NOD_CHANNEL="+channels[0].Name())
	}
	return strings.Join(append(words, shellWord(s.Program), `ask "Deploy v42?"`), " ")
}

func shellWord(text string) string {
	quoted, _ := syntax.Quote(text, syntax.LangBash) // it fails only on a zero byte, which no path has
	return quoted
}
