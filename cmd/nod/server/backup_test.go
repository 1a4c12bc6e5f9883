package server

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/cmd/nod/admin"
	"github.com/nod-approvals/nod/cmd/nod/storage"
)

func open(t *testing.T, place storage.Place) *storage.Store {
	t.Helper()
	store, err := place.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return store
}

func backUp(t *testing.T, place storage.Place) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "nod.backup")
	if _, err := admin.BackupToFile(t.Context(), place, path); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the file is %v, %v", info, err)
	}
	data, _ := os.ReadFile(path)
	return data
}

// restore returns the refusal, or "<nil>".
func restore(t *testing.T, place storage.Place, data []byte) string {
	_, err := admin.Restore(t.Context(), place, bytes.NewReader(data))
	return fmt.Sprint(err)
}

// deep is an embedded store whose path is too long for a socket's address.
func deep(t *testing.T) storage.Place {
	return storage.Place{DataDir: filepath.Join(t.TempDir(), strings.Repeat("d", 110))}
}

func TestMoveBetweenRunningServers(t *testing.T) {
	t.Parallel()
	for name, places := range map[string][2]func(*testing.T) storage.Place{
		"embedded to Redis": {deep, onRedis},
		"Redis to embedded": {onRedis, embedded},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			from, to, slack := places[0](t), places[1](t), newSlack(t)
			old := start(t, team(slack), from, slack)
			pending := old.ask("Still waiting")
			card, approve := old.awaitCard(slack)
			settled := old.request("POST", "ops/requests", agentToken, `{"action":{"kind":"command","data":"ls"}}`).ID
			data := backUp(t, from)
			if err := old.stop(); err != nil {
				t.Fatal(err)
			}

			next := start(t, team(slack), to, slack)
			next.awaitMetrics(`nod_undelivered_cards{channel="ops",chat="slack"} 0`)
			if why := restore(t, to, data); why != "<nil>" {
				t.Fatal(why)
			}
			next.awaitText(&next.out, `(?s)listening.*listening on `+next.url)
			next.expect(settled, "0s", approvals.Approved)
			next.expect(pending, "0s", approvals.Pending)
			next.awaitMetrics(`nod_chat_connected{chat="slack"} 1`)
			next.eventually("the tap", func() bool { return slack.Tap(t.Context(), slack.User(1), card, approve) == nil })
			next.expect(pending, "30s", approvals.Approved)
			next.eventually("the card's edit", func() bool { return slack.Messages(slack.Room(1))[0].Edits > 0 })
			if err := next.stop(); err != nil || len(slack.Messages(slack.Room(1))) != 1 {
				t.Fatalf("%v; the room shows %+v", err, slack.Messages(slack.Room(1)))
			}

			channel, _ := approvals.New(open(t, to), approvalstest.Settings(), slog.Default()).Channel("ops")
			if report, err := audit.Verify(t.Context(), channel, ""); err != nil || report.Fault != nil {
				t.Errorf("the audit log gave %+v, %v", report, err)
			}
		})
	}
}

// someBackup returns a backup of a stopped server, and its one request.
func someBackup(t *testing.T) (data []byte, id string) {
	place := embedded(t)
	r := start(t, team(), place)
	id = r.ask("Deploy")
	if err := r.stop(); err != nil {
		t.Fatal(err)
	}
	return backUp(t, place), id
}

func TestRestoreLeavesRealDataAlone(t *testing.T) {
	t.Parallel()
	data, _ := someBackup(t)
	for _, place := range []storage.Place{embedded(t), onRedis(t)} {
		r := start(t, team(), place)
		id := r.ask("Real")
		running := restore(t, place, data)
		if strings.Contains(r.log.String(), "standing aside") {
			t.Error("the server was interrupted")
		}
		_ = r.stop()
		for _, why := range []string{running, restore(t, place, data)} {
			if !strings.Contains(why, "channel ops already has history") {
				t.Errorf("%s: %s", place, why)
			}
		}
		start(t, team(), place).expect(id, "0s", approvals.Pending)
	}
}

func TestRestoreNeedsOtherReplicasStopped(t *testing.T) {
	t.Parallel()
	data, id := someBackup(t)
	here := onRedis(t)
	replica := start(t, team(), storage.Place{RedisURL: here.RedisURL, DataDir: t.TempDir()})
	if why := restore(t, here, data); !strings.Contains(why, "stop every replica") {
		t.Fatal(why)
	}
	if err := replica.stop(); err != nil {
		t.Fatal(err)
	}
	if why := restore(t, here, data); why != "<nil>" {
		t.Fatal(why)
	}
	start(t, team(), here).expect(id, "0s", approvals.Pending)
}

func TestNothingUsesHalfARestore(t *testing.T) {
	t.Parallel()
	data, id := someBackup(t)
	for _, place := range []storage.Place{embedded(t), onRedis(t)} {
		if why := restore(t, place, data); why != "<nil>" {
			t.Fatal(why)
		}
		store := open(t, place)
		if err := store.Mark(t.Context()); err != nil { // as a crash before the last step leaves it
			t.Fatal(err)
		}
		store.Close()
		for _, why := range []string{launch(t, team(), place).refusal(), fmt.Sprint(admin.Backup(t.Context(), place, new(bytes.Buffer)))} {
			if !strings.Contains(why, "run nod restore again") {
				t.Errorf("%s: %s", place, why)
			}
		}
		if why := restore(t, place, data); why != "<nil>" {
			t.Fatal(why)
		}
		start(t, team(), place).expect(id, "0s", approvals.Pending)
	}
}

func TestADamagedBackupWritesNothing(t *testing.T) {
	t.Parallel()
	data, _ := someBackup(t)
	place := embedded(t)
	lines := bytes.SplitAfter(data, []byte("\n"))
	damaged := [][]byte{
		append(bytes.Clone(data), data...),
		bytes.Join(lines[:len(lines)-2], nil),
		bytes.Replace(data, lines[1], nil, 1),
	}
	for at := 0; at < len(data)-1; at += 37 {
		flipped := bytes.Clone(data)
		flipped[at] ^= 1
		damaged = append(damaged, data[:at], flipped)
	}
	for i, data := range damaged {
		if why := restore(t, place, data); !strings.Contains(why, "backup") {
			t.Errorf("damage %d: %s", i, why)
		}
	}
	if why := restore(t, place, bytes.Replace(data, []byte(`"nod_backup":1`), []byte(`"nod_backup":2`), 1)); !strings.Contains(why, "newer nod") {
		t.Error(why)
	}
	if entries, _ := os.ReadDir(place.DataDir); len(entries) > 0 {
		t.Errorf("wrote %v", entries)
	}
	if why := restore(t, place, bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))); why != "<nil>" {
		t.Errorf("with CRLF: %s", why)
	}
}

func TestBackupOfTheWrongStoreIsRefused(t *testing.T) {
	t.Parallel()
	redis := onRedis(t)
	backUpFails := func(place storage.Place, want string) {
		t.Helper()
		dir := t.TempDir()
		_, err := admin.BackupToFile(t.Context(), place, filepath.Join(dir, "nod.backup"))
		if left, _ := os.ReadDir(dir); !strings.Contains(fmt.Sprint(err), want) || len(left) > 0 {
			t.Errorf("got %v and %v, want %s", err, left, want)
		}
	}
	backUpFails(embedded(t), "as the server has them")
	backUpFails(redis, "it is empty")

	r := start(t, team(), redis)
	backUpFails(storage.Place{DataDir: redis.DataDir}, "uses Redis")
	if info, err := os.Stat(filepath.Join(redis.DataDir, "admin")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the socket's directory is %v, %v", info, err)
	}
	if status, _ := r.call("POST", "/backup", aliceToken, ""); status < 400 {
		t.Errorf("the network gave %d", status)
	}
}
