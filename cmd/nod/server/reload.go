package server

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

func (s *server) load() (*config.Config, error) {
	cfg, err := s.Load()
	if err != nil {
		return nil, err
	}
	if err := cfg.AdmitDefaultAgent(s.DataDir); err != nil {
		return nil, err
	}
	if cfg.Blank && s.current != nil && !s.current.Blank {
		return nil, fmt.Errorf("%s is empty, as if half written: restart nod if you mean it to serve the defaults", cfg.Path)
	}
	own := ownPaths(s.DataDir, cfg.Path)
	for _, channel := range cfg.Settings.Channels {
		channel.Own = own
	}
	for _, warning := range cfg.Warnings {
		s.Log.Warn(warning)
	}
	return cfg, nil
}

// ownPaths returns paths in the forms in which an action may name them: as given, and with links resolved.
func ownPaths(paths ...string) (own []string) {
	for _, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil && path != "" {
			own = append(own, absolute, client.Resolve(absolute))
		}
	}
	return slices.Compact(own)
}

func (s *server) reload(ctx context.Context) {
	cfg, err := s.load()
	if err != nil {
		s.Log.Error("the configuration was not reloaded, and the old one still holds", "error", err)
		return
	}
	s.current = cfg
	s.service.Reload(cfg.Settings)
	if stale := needRestart(s.started, cfg); len(stale) > 0 {
		s.Log.Warn("some changes need a restart", "changes", stale)
	}
	s.Log.Info("reloaded the configuration", "channels", len(cfg.Settings.Channels))
	if err := s.inviteOwner(ctx, cfg); err != nil {
		s.Log.Error("could not make a sign-in link", "error", err)
	}
}

// needRestart names what differs between two configurations, and is only read at the start.
func needRestart(was, now *config.Config) (stale []string) {
	if was.Listen != now.Listen {
		stale = append(stale, "listen")
	}
	if was.URL != now.URL {
		stale = append(stale, "url")
	}
	for _, chat := range config.Chats() {
		if len(was.Rooms(chat)) == 0 && len(now.Rooms(chat)) > 0 {
			stale = append(stale, "connecting to "+chat)
		}
	}
	before, after := was.Env.Variables(), now.Env.Variables()
	for _, name := range slices.Sorted(maps.Keys(before)) {
		if *before[name] != *after[name] && name != "NOD_TOKEN" {
			stale = append(stale, name)
		}
	}
	return stale
}
