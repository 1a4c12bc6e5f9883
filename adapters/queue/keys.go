package queue

import "strings"

// keys is the prefix of a channel's keys. Its hash tag keeps them on one node of a Cluster.
type keys string

func keysOf(channel string) keys { return keys("nod:{" + channel + "}:") }

// An address names an entry of a queue, and so its reply, as AGENT:ENTRY.
type address string

func addressOf(agent, entry string) address { return address(agent + ":" + entry) }

// The agents' streams.
func (k keys) queue(agent string) string { return string(k) + "queue:" + agent }
func (k keys) reply(to address) string   { return string(k) + "reply:" + string(to) }

// state is a hash: the place in the log, and the token of the last write.
func (k keys) state() string { return string(k) + "q:state" }

// waiting is a hash of waits, by address.
func (k keys) waiting() string { return string(k) + "q:waiting" }

// grants is a sorted set of grants, in byte order.
func (k keys) grants() string { return string(k) + "q:grants" }

// taken is a short stream that tells the intake whose entries have been deleted.
func (k keys) taken() string { return string(k) + "q:taken" }

// User returns the name of the Redis user that ACL makes. The prefix keeps the
// agent named default from replacing Redis's own default user.
func User(agent string) string { return "nod-" + agent }

// ACL returns the command, for Redis 7 or later, that makes a user who can add
// to the agent's queues and read its replies, and can reach no other key.
func ACL(agent string, channels []string, passwordSHA256 string) string {
	// What client libraries send in order to connect.
	const connect = "+ping +select +command +cluster|slots +cluster|shards +asking"

	var queues, replies strings.Builder
	for _, channel := range channels {
		queues.WriteString(" %W~" + keysOf(channel).queue(agent))
		replies.WriteString(" %R~" + keysOf(channel).reply(addressOf(agent, "*")))
	}
	return "ACL SETUSER " + User(agent) + " reset on #" + passwordSHA256 + " " + connect +
		" (+xadd" + queues.String() + ") (+xread +xrange +xrevrange" + replies.String() + ")"
}
