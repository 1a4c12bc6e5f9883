package queue_test

import (
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"

	"github.com/nod-approvals/nod/adapters/queue"
	"github.com/nod-approvals/nod/approvals"
)

const password = "correct-horse"

// do sends a line as redis-cli would.
func do(t testing.TB, rdb redis.UniversalClient, line string) error {
	var args []any
	for word := range strings.FieldsSeq(line) {
		args = append(args, word)
	}
	return rdb.Do(t.Context(), args...).Err()
}

func grantAccess(t testing.TB, admin redis.UniversalClient) {
	t.Helper()
	check(t, do(t, admin, queue.ACL("deploy-bot", []string{"ops", "lab"}, approvals.HashToken(password))))
}

func TestACLAllowsAskingAndReadingAndNothingElse(t *testing.T) {
	r := served(t)
	check(t, do(t, r.rdb, "ACL SETUSER "+queue.User(r.name)+" on nopass ~* &* +@all (+@all ~*)")) // earlier rights must go
	grantAccess(t, r.rdb)
	limited := agent{t, connect(t, &redis.Options{Addr: r.server.Addr, Username: queue.User(r.name), Password: password}), r.name}
	entry := limited.post(harmless)
	limited.expect(entry, approvals.Approved)
	own := r.replyKey(entry)
	check(t, do(t, limited.rdb, "XREVRANGE "+own+" + - COUNT 1"))
	check(t, do(t, limited.rdb, "XADD nod:{lab}:queue:deploy-bot * json {}"))

	const log, others = "nod:{ops}:log", "nod:{ops}:reply:mail-bot:1-1"
	for _, line := range []string{
		"XADD " + own + " * json forged", "XDEL " + own + " 1-1", "XTRIM " + own + " MAXLEN 0", "DEL " + own, "PERSIST " + own,
		"XRANGE " + deployQueue + " - +", "XREAD STREAMS " + deployQueue + " 0", "XTRIM " + deployQueue + " MAXLEN 0",
		"XDEL " + deployQueue + " 1-1", "DEL " + deployQueue, "SET " + deployQueue + " x", "RENAME " + deployQueue + " " + own,
		"XADD nod:{ops}:queue:mail-bot * json {}", "XADD nod:{ops}:queue:deploy-bot-2 * json {}", "XADD nod:{hr}:queue:deploy-bot * json {}",
		"XREAD STREAMS " + others + " 0", "XREAD STREAMS " + own + " " + others + " 0 0", "XRANGE nod:{ops}:reply:deploy-bot-2:1-1 - +",
		"XRANGE " + log + " - +", "XADD " + log + " * json {}", "XADD nod:{ops}:q:taken * agents x",
		"HGETALL nod:{ops}:records", "HSET nod:{ops}:records a b", "HGETALL nod:{ops}:q:waiting",
		"KEYS *", "SCAN 0", "FLUSHALL", "EVAL return 0", "CONFIG GET *", "ACL LIST", "CLIENT LIST", "INFO", "PUBLISH a b",
	} {
		if err := do(t, limited.rdb, line); !redis.IsPermissionError(err) {
			t.Errorf("%s: got %v, want a refusal", line, err)
		}
	}

	wrong := connect(t, &redis.Options{Addr: r.server.Addr, Username: queue.User(r.name), Password: "guess"})
	if err := do(t, wrong, "PING"); !redis.IsAuthError(err) {
		t.Errorf("a wrong password: %v", err)
	}
}

func TestTheDefaultAgentIsNotRedissDefaultUser(t *testing.T) {
	t.Parallel()
	if line := queue.ACL("default", []string{"default"}, approvals.HashToken(password)); !strings.HasPrefix(line, "ACL SETUSER nod-default ") {
		t.Error(line)
	}
}
