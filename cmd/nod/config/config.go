// Package config reads nod.yaml, and the secrets that are kept apart from it.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"strconv"
	_ "time/tzdata" // containers and Windows have no zone files

	"github.com/nod-approvals/nod/approvals"
)

const (
	// FileName is the configuration that is read from the working directory.
	FileName = "nod.yaml"
	// Default names the channel, and the agent, of a configuration that lists none.
	Default = "default"
	// Owner is the approver of a configuration that lists none.
	Owner = "owner"
)

// A Config is a checked configuration, with its defaults filled in.
type Config struct {
	Path     string // empty if there is no file
	Listen   string
	URL      string // empty if it follows from Listen
	Settings *approvals.Settings
	Env      Env

	Blank        bool     // it has no key at all
	DefaultAgent bool     // no agents are listed; AdmitDefaultAgent gives the one agent its token
	OwnerDecides bool     // Owner is an approver, and can only sign in by a link
	Warnings     []string // what is allowed, but seldom meant
}

// Find returns the file that a flag, NOD_CONFIG or the working directory offers, or "".
func Find(flag string) string {
	if path := cmp.Or(flag, os.Getenv("NOD_CONFIG")); path != "" {
		return path
	}
	if _, err := os.Lstat(FileName); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return FileName
}

// Load reads a configuration and its environment. An empty path gives the defaults.
func Load(path string) (*Config, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	env, err := LoadEnv(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, env)
}

// LoadSettings is Load for work that connects to nothing, and so reads no secret.
func LoadSettings(path string) (*approvals.Settings, error) {
	data, err := readFile(path)
	if err != nil {
		return nil, err
	}
	cfg, err := Parse(path, data, Env{Unneeded: true})
	if err != nil {
		return nil, err
	}
	return cfg.Settings, nil
}

func readFile(path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the configuration: %w", err)
	}
	return data, nil
}

// Parse checks the text of a configuration. Its error is a Mistakes.
func Parse(path string, data []byte, env Env) (*Config, error) {
	r := read(path, data, env)
	if len(r.mistakes) > 0 {
		return nil, r.mistakes.sorted()
	}
	return r.Config, nil
}

// Peek returns as much of a configuration as can be read. It is fit only for giving advice.
func Peek(path string) *Config {
	data, _ := os.ReadFile(path) // without the file, the defaults
	return read(path, data, Env{}).Config
}

func read(path string, data []byte, env Env) *reader {
	r := &reader{
		Config: &Config{Path: path, Listen: DefaultListen, Env: env, Settings: &approvals.Settings{
			People:   map[string]approvals.Person{},
			Agents:   map[string]approvals.Agent{},
			Channels: map[string]*approvals.ChannelSettings{},
		}},
		claims: map[string]*node{},
	}
	root := r.parse(data)
	if len(r.mistakes) > 0 { // what follows broken YAML cannot be trusted
		root = nil
	}
	r.file(root)
	return r
}

// Rooms lists the rooms that the channels have in a chat.
func (c *Config) Rooms(chat string) []string {
	var rooms []string
	for _, name := range names(c.Settings.Channels) {
		if room := c.Settings.Channels[name].Rooms[chat]; room != "" {
			rooms = append(rooms, room)
		}
	}
	return rooms
}

// CheckListen reports what is wrong with an address to listen on.
func CheckListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("must be a host and port such as %s, or :7420 for every interface, not %s", DefaultListen, quote(address))
	}
	return nil
}

// LocalURL returns the URL by which this machine reaches a server that listens on an address.
func LocalURL(address string) string {
	host, port, _ := net.SplitHostPort(address)
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
