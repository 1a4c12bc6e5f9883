package approvals

import (
	"crypto/sha256"
	"encoding/hex"
	"time"

	"github.com/nod-approvals/nod/approvals/risk"
)

// Settings is the checked configuration, with its defaults filled in. Nobody
// changes it once a Service has it.
type Settings struct {
	People   map[string]Person
	Agents   map[string]Agent
	Channels map[string]*ChannelSettings
}

// A Person is one human across chats.
type Person struct {
	Accounts    map[string]string // user ID by chat: "slack", "discord"
	TokenSHA256 string            // empty if the person has no token
}

// An Agent holds a credential that can ask, but never decide.
type Agent struct {
	TokenSHA256 string // empty if it only uses the queue
	Channels    []string
}

// ChannelSettings is the configuration of one channel.
type ChannelSettings struct {
	Rooms map[string]string // the chat's channel ID by chat

	// Each is a person's name, "CHAT:USER", "slack-group:ID" or "discord-role:ID".
	Approvers, Viewers []string

	Mode      Mode
	Timeout   time.Duration
	Quorum    map[risk.Class]int // one, where a class is missing
	Rules     []Rule             // with only Effect, Kind and Match set
	Digest    string             // a cron schedule; empty for none
	Location  *time.Location
	Retention time.Duration // zero keeps everything

	// Own lists this server's files and folders. An action that touches them always asks.
	Own []string `json:"-"`
}

// HashToken returns a token's SHA-256 in hex, which is all that nod keeps of it.
func HashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}
