// Package approvalstest starts the real engine for other packages' tests.
package approvalstest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/risk"
)

// The cast of Settings. Each one's token is Token(name).
var (
	Agent      = approvals.AgentActor("deploy-bot")         // on ops
	OtherAgent = approvals.AgentActor("mail-bot")           // on ops and lab
	Alice      = approvals.Actor{Name: "alice", Via: "api"} // approves ops
	Bob        = approvals.Actor{Name: "bob", Via: "api"}   // approves ops
	Viewer     = approvals.Actor{Name: "audra", Via: "api"} // views ops
	Neighbour  = approvals.Actor{Name: "lena", Via: "api"}  // approves lab only
)

// Token returns the token of one of the cast.
func Token(a approvals.Actor) string { return "token-of-" + a.Name }

// Settings returns two channels, ops and lab, for a test to adjust.
func Settings() *approvals.Settings {
	channel := func(approvers ...string) *approvals.ChannelSettings {
		return &approvals.ChannelSettings{
			Approvers: approvers, Mode: approvals.ModeAsk, Timeout: approvals.DefaultTimeout, Location: time.UTC,
			Rooms: map[string]string{}, Quorum: map[risk.Class]int{},
		}
	}
	settings := &approvals.Settings{
		People: map[string]approvals.Person{},
		Agents: map[string]approvals.Agent{
			Agent.Name:      {TokenSHA256: approvals.HashToken(Token(Agent)), Channels: []string{"ops"}},
			OtherAgent.Name: {TokenSHA256: approvals.HashToken(Token(OtherAgent)), Channels: []string{"ops", "lab"}},
		},
		Channels: map[string]*approvals.ChannelSettings{"ops": channel(Alice.Name, Bob.Name), "lab": channel(Neighbour.Name)},
	}
	settings.Channels["ops"].Viewers = []string{Viewer.Name}
	for _, person := range []approvals.Actor{Alice, Bob, Viewer, Neighbour} {
		settings.People[person.Name] = approvals.Person{
			TokenSHA256: approvals.HashToken(Token(person)), Accounts: map[string]string{},
		}
	}
	return settings
}

// Start runs a service until the test ends, and returns it with its channel ops.
func Start(t testing.TB, store approvals.Store, settings *approvals.Settings) (*approvals.Service, *approvals.Channel) {
	t.Helper()
	service := approvals.New(store, settings, Log(t))
	Go(t, service.Run)
	ops, err := service.Channel("ops")
	if err != nil {
		t.Fatal(err)
	}
	return service, ops
}

// Log returns a logger that writes to the test's output.
func Log(t testing.TB) *slog.Logger { return slog.New(slog.NewTextHandler(t.Output(), nil)) }

// Go runs work until the test ends or stop is called, and waits for it then.
func Go(t testing.TB, work func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var wg sync.WaitGroup
	wg.Go(func() { work(ctx) })
	stop = func() { cancel(); wg.Wait() }
	t.Cleanup(stop)
	return stop
}

// Eventually waits until a condition holds that no event announces, and fails
// the test if it takes absurdly long.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
