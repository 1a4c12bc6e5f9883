package main

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/cmd/nod/config"
)

// A connection is where a client command finds the server. Empty fields come from the environment.
type connection struct{ url, channel string }

// connectionFlags adds --url and --channel. There is no --token, as others can read a command line.
func connectionFlags(cmd *cobra.Command) *connection {
	var c connection
	cmd.PersistentFlags().StringVar(&c.url, "url", "", "the server's `URL` (default $NOD_URL, or "+config.LocalURL(config.DefaultListen)+")")
	cmd.PersistentFlags().StringVar(&c.channel, "channel", "", "the channel's `name` (default $NOD_CHANNEL, or the only one that the token may use)")
	return &c
}

// sessionFlag adds --session.
func sessionFlag(cmd *cobra.Command, session *string) {
	cmd.Flags().StringVar(session, "session", os.Getenv("NOD_SESSION"), "the session's `name` (default $NOD_SESSION)")
	cmd.Flags().Lookup("session").DefValue = ""
}

func (c connection) serverURL() string {
	return cmp.Or(c.url, os.Getenv("NOD_URL"), config.LocalURL(config.DefaultListen))
}

func (c connection) as(token string) (*client.Client, error) {
	return client.New(client.Options{URL: c.serverURL(), Token: token, Channel: cmp.Or(c.channel, os.Getenv("NOD_CHANNEL"))})
}

// agent connects with NOD_TOKEN, or else as the default agent of a server on this account.
func (c connection) agent() (*client.Client, error) {
	if token := os.Getenv("NOD_TOKEN"); token != "" {
		return c.as(token)
	}
	if !isLocal(c.serverURL()) {
		return nil, errors.New("set NOD_TOKEN to an agent's token, and NOD_URL to a URL such as https://nod.example")
	}
	dir, err := config.DataDir()
	if err != nil {
		return nil, err
	}
	token, err := os.ReadFile(filepath.Join(dir, config.AgentTokenFile))
	if err != nil {
		return nil, fmt.Errorf(`start nod serve; if it runs on another account or lists agents, set NOD_TOKEN to a token from "nod token NAME --agent" (%w)`, err)
	}
	return c.as(string(token))
}

// person connects with NOD_TOKEN. nod keeps no person's token on disk, where an agent could use it.
func (c connection) person() (*client.Client, error) {
	token := os.Getenv("NOD_TOKEN")
	if token == "" {
		return nil, errors.New(`set NOD_TOKEN to a person's token: get one from "Use in a terminal" in the console, or make one with "nod token NAME --person"`)
	}
	return c.as(token)
}

func isLocal(server string) bool {
	parsed, err := url.Parse(server)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(parsed.Hostname())
	return parsed.Hostname() == "localhost" || address.IsLoopback()
}

// forPeople makes cmd a command that runs with a person's client.
func forPeople(cmd *cobra.Command, run func(nod *client.Client, args []string) error) *cobra.Command {
	server := connectionFlags(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		nod, err := server.person()
		if err != nil {
			return err
		}
		return run(nod, args)
	}
	return cmd
}
