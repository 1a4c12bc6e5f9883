package client_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/adapters/httpapi"
	"github.com/nod-approvals/nod/approvals"
	cast "github.com/nod-approvals/nod/approvals/approvalstest"
	"github.com/nod-approvals/nod/approvals/risk"
	"github.com/nod-approvals/nod/store/bolt"
)

// An agent asks, acts on the outcome, and reports.
func Example() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()

	nod, err := client.New(client.Options{URL: url, Token: "token-of-deploy-bot"})
	if err != nil {
		log.Fatal(err)
	}
	r, err := nod.Ask(ctx, approvals.Ask{
		Session: "release-42",
		Action:  approvals.Action{Kind: risk.KindCommand, Data: "git status"},
	}, client.AskOptions{})
	if err != nil || r.Outcome() != approvals.Approved {
		return // nothing runs
	}
	fmt.Println(r.Explain())

	if r, err = nod.Report(ctx, r.ID, approvals.Report{Status: approvals.Completed, Output: "nothing to commit"}); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the session is", r.SessionState)
	// Output:
	// approved by mode:ask
	// the session is running
}

// An approver's note reaches the agent that waits.
func ExampleClient_Decide() {
	url, stop := serve()
	defer stop()
	ctx := context.Background()
	agent := must(client.New(client.Options{URL: url, Token: "token-of-deploy-bot"}))
	alice := must(client.New(client.Options{URL: url, Token: "token-of-alice"}))

	asked := must(agent.Submit(ctx, approvals.Ask{Action: approvals.Action{Summary: "Deploy v42"}}))
	for r, err := range alice.Pending(ctx) {
		if err != nil {
			log.Fatal(err)
		}
		must(alice.Decide(ctx, r.ID, approvals.Decision{Verdict: approvals.Cancel, Note: "staging first"}))
	}
	answer := must(agent.Wait(ctx, asked, client.AskOptions{}))
	fmt.Println(answer.Explain()+":", answer.Note)
	// Output: cancelled by alice: staging first
}

// serve stands in for nod serve.
func serve() (url string, stop func()) {
	dir := must(os.MkdirTemp("", "nod-example"))
	store := must(bolt.Open(filepath.Join(dir, "nod.db")))
	server := httptest.NewServer(httpapi.New(approvals.New(store, cast.Settings(), slog.Default()), httpapi.Options{}))
	return server.URL, func() {
		server.Close()
		store.Close()
		os.RemoveAll(dir)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
