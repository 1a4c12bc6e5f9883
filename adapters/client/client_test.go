package client_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

func TestAnythingButNodApprovesNothing(t *testing.T) {
	t.Parallel()
	for _, body := range []string{"", "{}", "<html>", `{"status":"approved"}`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(body)) }))
		nod := must(client.New(client.Options{URL: server.URL}))
		if r, err := nod.Ask(t.Context(), deploy(""), client.AskOptions{}); err == nil || r.Outcome() == approvals.Approved {
			t.Errorf("the answer %q gives %s, %v", body, r.Outcome(), err)
		}
		server.Close()
	}
}
