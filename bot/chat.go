// Package bot is what nod does alike in every chat: what cards, panels and
// digests say, how they are delivered, and what taps and commands mean.
// Adapters implement Chat, and only translate.
package bot

import (
	"context"
	"time"
)

// A Chat is a connection to Slack or Discord. Its methods are safe for
// concurrent use. They make one attempt and never wait out a rate limit: the
// bot decides what to send next. Their errors are *Failure and hold no secret.
type Chat interface {
	// Traits tells what is fixed about this chat.
	Traits() Traits

	// Listen hands each tap and command to handle, concurrently, and shows the
	// reply. It acknowledges after handle returns, or when the chat would wait
	// no longer. It reconnects by itself and returns only when ctx ends.
	Listen(ctx context.Context, handle func(context.Context, Input) Reply)

	// Health returns nil while taps can arrive, and otherwise why they cannot.
	Health() error

	// Fits reports whether the chat would take all of m. Post and Edit cut nothing.
	Fits(m Message) bool

	// Post sends a message and returns its ID.
	Post(ctx context.Context, to Place, m Message) (string, error)

	// Edit replaces a message. It notifies nobody.
	Edit(ctx context.Context, at Place, id string, m Message) error

	// Find lists the bot's own messages in a place since a time, oldest first,
	// so that a post whose answer was lost is not sent twice.
	Find(ctx context.Context, at Place, since time.Time) ([]Found, error)

	// Link returns a URL that opens a message, without calling the chat, or ""
	// if it cannot tell yet.
	Link(at Place, id string) string

	// InGroup reports whether a user is in a user group or has a role, as of
	// less than a minute ago.
	InGroup(ctx context.Context, room, user, group string) (bool, error)
}

// Traits are the fixed facts about a chat.
type Traits struct {
	Name       string        // "slack" or "discord", as in the configuration
	PanelEvery time.Duration // the gap between panel edits that leaves most of the rate limit to cards
	SheetBytes int           // the longest text that one Sheet can hold
	FormChars  int           // the longest text that a Form can hold, in UTF-16 units
}

// A Place is a chat's channel, here called a room, or a thread in it.
type Place struct {
	Room   string `json:"room"`
	Thread string `json:"thread,omitempty"` // the ID of the message that the thread hangs from
}

// Found is a message that the bot posted earlier.
type Found struct {
	ID    string
	Parts []string // the IDs of its parts, in order
}

// An Input is something that a person did: a tap, a filled-in form or a command.
type Input struct {
	ID       string // the same when the chat delivers one input twice; empty if it never does
	User     string
	Outsider bool  // the user belongs to another organisation
	Place    Place // empty in a form or sheet if the chat does not say

	Action  string // of the Button that was tapped or submitted; empty for a command
	Message string // the ID of the message tapped, unless it was private
	Text    string // a command's words without "/nod" or the mention, or a form's text
}

// A Reply is what the person behind an Input gets to see; nobody else does.
// At most one field is set. With none, the input is only acknowledged.
type Reply struct {
	Message *Message // replaces the private message or sheet that was tapped, if any
	Form    *Form    // only ever answers a tap
	Sheet   *Sheet   // replaces the sheet that was tapped, if any
	Taken   bool     // the input is a repeat, or another replica is answering it
}

// A Failure is a chat's error, sorted by what can be done about it.
type Failure struct {
	Kind   FailureKind
	Reason string        // for people: the chat's own code and, where known, the cure
	Wait   time.Duration // for Limited
	Local  bool          // it concerns only the place of the call, so other threads may go on
}

func (f *Failure) Error() string { return f.Reason }

// A FailureKind says what can be done about a Failure.
type FailureKind int

// The kinds of failure.
const (
	Unsure   FailureKind = iota // it may have been done: a timeout, a 5xx
	Limited                     // not done; try again after Wait
	Denied                      // not done, and will not be until someone fixes a token or permission
	Gone                        // Edit: the message can no longer be changed. Post, Find: the thread is deleted or closed
	Rejected                    // the chat refuses this content; a shorter message may pass
)
