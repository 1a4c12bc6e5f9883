package approvals

import "time"

// Past these limits nod refuses, and names the limit.
const (
	MaxDataBytes      = 1 << 20
	MaxTextBytes      = 4 << 10
	MaxOutputBytes    = 8 << 20
	MaxSessionPending = 1_000
	MaxChannelPending = 100_000
	ChannelReserve    = MaxChannelPending / 10 // the last places, of which each of several agents has an equal share
	MaxSavedRules     = 5_000
	MaxTimeout        = 30 * 24 * time.Hour
)

const (
	// DefaultTimeout is how long a request waits unless its channel says otherwise.
	DefaultTimeout = time.Hour
	// KeyLife is how long a key still names its request after that has settled.
	KeyLife = 24 * time.Hour
	// SessionLife is how long a session lasts with nothing pending and nothing new.
	SessionLife = 24 * time.Hour
)

// checkSize refuses a text that is longer than its limit.
func checkSize(field, text string, limit int) error {
	if len(text) <= limit {
		return nil
	}
	size, unit := limit>>10, "KiB"
	if limit >= 1<<20 {
		size, unit = limit>>20, "MiB"
	}
	return Errorf(TooLarge, "%s is too large: %d bytes, and the limit is %d %s", field, len(text), size, unit)
}
