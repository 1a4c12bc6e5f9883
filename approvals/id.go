package approvals

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"
)

// NewID returns a unique ID of 26 characters. Later IDs sort after earlier ones.
func NewID() string {
	making.Lock()
	id := ulid.Make()
	making.Unlock()
	return strings.ToLower(id.String())
}

// making is held because ulid.Make reads the clock outside its own lock. A caller
// that was held up there would restart the sequence of the current millisecond.
var making sync.Mutex

// SessionID returns the ID of an agent's session. The name is the agent's own
// text; the ID is short, safe in a key or URL, and differs between agents.
func SessionID(agent, name string) string { return fingerprint(agent, name)[:20] }

// fingerprint hashes a list of texts so that no other list gives the same result.
func fingerprint(texts ...string) string {
	h := sha256.New()
	for _, text := range texts {
		h.Write(binary.AppendUvarint(nil, uint64(len(text))))
		_, _ = io.WriteString(h, text)
	}
	return strings.ToLower(base32.StdEncoding.EncodeToString(h.Sum(nil)[:20]))
}

// isID reports whether text could be an ID of nod's, and so is safe in a key.
func isID(text string) bool {
	return text != "" && len(text) <= 32 && strings.Trim(text, "0123456789abcdefghijklmnopqrstuvwxyz") == ""
}

// IDTime returns when NewID made an ID, or the zero time if it did not.
func IDTime(id string) time.Time {
	parsed, err := ulid.ParseStrict(id)
	if err != nil {
		return time.Time{}
	}
	return parsed.Timestamp().UTC()
}
