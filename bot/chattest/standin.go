// Package chattest says what the stand-ins for Slack and Discord have in
// common, so that one suite of tests and benchmarks can drive both.
package chattest

import (
	"context"
	"time"
)

// A StandIn is a strict local imitation of a chat, seen as its users see it.
// Rooms, users and groups have IDs in the chat's own format. Methods that act
// as a user wait for the bot to be connected, and then for its acknowledgement.
type StandIn interface {
	Name() string  // "slack" or "discord"
	Env() []string // the NAME=value pairs that point nod at this stand-in
	Close()

	// Room, User and Group return the ID of the nth of each; all of them exist.
	Room(n int) string
	User(n int) string
	Group(n int) string
	SetGroup(group string, users ...string)

	// Messages returns what a room and its threads show now, oldest first.
	Messages(room string) []Message
	// Watch calls see, in order, after each post, edit and private reply, until
	// stop is called. see must not block.
	Watch(see func(Message)) (stop func())

	// Tap presses a button or picks from a menu. The message may be out of date.
	Tap(ctx context.Context, user string, m Message, b Button) error
	// Submit fills in a form, or with no text confirms a sheet, by its Submit button.
	Submit(ctx context.Context, user string, m Message, text string) error
	// Command sends "/nod words", or in a thread whatever the chat has instead.
	Command(ctx context.Context, user, room, thread, words string) error
	Delete(m Message)

	// Inject makes the next n calls of a kind go wrong; a negative n, all of
	// them until Heal.
	Inject(call Call, fault Fault, n int)
	Heal()
	Slow(by time.Duration) // delays the answer to every call, until Heal
	LimitRates()           // applies the chat's real rate limits from now on
	Disconnect()           // drops the bot's sockets

	Calls(call Call) int // how many have arrived, failed ones too
	Refusals() []string  // what the bot sent that the real chat would refuse as malformed
}

// A Message is a post, or something that only one user sees.
type Message struct {
	ID      string
	Room    string
	Thread  string // the ID of the message that its thread hangs from
	Private string // the user who alone sees it: a private message, form or sheet
	Edits   int

	Alert   string   // what a phone's notification shows
	Text    string   // all that a reader sees, attached files included, with the chat's escapes undone
	Pings   []string // the users and groups that posting it alerted; "everyone" for all
	Links   []string // the URLs that the chat would make clickable or preview
	Parts   []string // the IDs of its parts
	Buttons []Button
	Submit  string // the label of a form's or sheet's final button
	Value   string // what a form has filled in
}

// A Button is a button or an entry of a menu.
type Button struct {
	Label string
	Part  string // the ID of the part that it belongs to, if that has one
	ID    string // what the stand-in needs to press it
}

// A Call is a kind of request from the bot to the chat.
type Call int

// The kinds of call.
const (
	Any Call = iota
	Post
	Edit
	Find   // reading a room's or thread's history
	Member // looking up a group or role
)

// A Fault is a way in which a call goes wrong.
type Fault int

// The faults.
const (
	ServerError Fault = iota // HTTP 500, nothing done
	LostAnswer               // done, but answered with HTTP 502
	RateLimit                // HTTP 429, asking for a wait of one second
	Forbidden                // the bot is not in the room
	Revoked                  // the token is no longer valid
)
