package client_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nod-approvals/nod/adapters/client"
	"github.com/nod-approvals/nod/approvals"
)

// linkedTree returns a directory with the workspace work, whose links lead out of it.
func linkedTree(t *testing.T) string {
	root := need(filepath.EvalSymlinks(t.TempDir()))(t)
	for _, dir := range []string{"work", "out/deep"} {
		need(0, os.MkdirAll(filepath.Join(root, dir), 0o700))(t)
	}
	for link, target := range map[string]string{
		"alias": "work", "work/exit": "../out/deep", "work/dangling": root + "/out/new", "work/loop": "loop/loop",
	} {
		need(0, os.Symlink(target, filepath.Join(root, link)))(t)
	}
	return root
}

func TestResolve(t *testing.T) {
	t.Parallel()
	root := linkedTree(t)
	for path, want := range map[string]string{
		"/alias":             "/work",
		"/alias/new/file":    "/work/new/file",
		"/work/exit/new/":    "/out/deep/new",
		"/work/exit/../new":  "/out/new",
		"/work/dangling":     "/out/new",
		"/work/dangling/x":   "/out/new/x",
		"/work/new/../exit/": "/out/deep",
	} {
		if got := client.Resolve(root + path); got != root+want {
			t.Errorf("%s: got %s, want %s", path, got, root+want)
		}
	}
	if got := client.Resolve(root + "/work/loop"); !filepath.IsAbs(got) {
		t.Errorf("a loop gave %q", got)
	}
}

func TestALinkLeadsNoEditOutOfTheWorkspaceUnasked(t *testing.T) {
	s := start(t)
	root := linkedTree(t)
	for target, want := range map[string]approvals.Status{
		root + "/work/a.txt":      approvals.Approved,
		root + "/alias/a.txt":     approvals.Approved,
		"a.txt":                   approvals.Approved,
		root + "/work/exit/a.txt": approvals.Pending,
		"exit/a.txt":              approvals.Pending,
		"dangling":                approvals.Pending,
	} {
		ask := approvals.Ask{Workspace: root + "/alias", Action: approvals.Action{Kind: "edit", Target: target, Data: "@@ -1 +1 @@\n-a\n+b\n"}}
		if r := need(s.agent.Submit(t.Context(), ask))(t); r.Status != want {
			t.Errorf("%s is %s: %s", target, r.Status, r.Why)
		}
	}
}
