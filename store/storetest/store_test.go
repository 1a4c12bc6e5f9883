package storetest

import (
	"bytes"
	"compress/gzip"
	"flag"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/store/redis/redistest"
)

var record = flag.Bool("record", false, "write the stored samples that are missing from testdata")

func TestConformance(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, s approvals.Store) {
		t.Parallel()
		Run(t, s.(Store))
	})
}

func TestTenThousandCallersAtOnce(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, s approvals.Store) {
		f := fixture{t, s.(Store), "ops"}
		names := numbered(10_000)
		must(t, together(len(names), func(i int) error { return f.try(approvals.Commit{Add: in("all", names[i])}) }))
		same(f, "count", f.count("all"), len(names))
	})
}

func TestClosedStoreRefusesCalls(t *testing.T) {
	t.Parallel()
	Each(t, func(t *testing.T, s approvals.Store) {
		awaited := make(chan error)
		go func() {
			_, err := s.Await(t.Context(), "ops", approvals.Position{})
			awaited <- err
		}()
		f := fixture{t, s.(Store), "ops"}
		f.commit(approvals.Commit{Puts: put("k", "v")})
		must(t, s.(io.Closer).Close())
		_, errGet := s.Get(t.Context(), "ops")
		for _, err := range []error{<-awaited, errGet, f.try(bulk("a"))} {
			if err == nil || !strings.Contains(err.Error(), "closed") {
				t.Errorf("got %v, want an error that says the store is closed", err)
			}
		}
	})
}

// sample holds one of everything that a store lays out differently.
func sample() approvals.Commit {
	large := strings.Repeat("large ", 5000)
	return approvals.Commit{
		ID:     "sample",
		Puts:   []approvals.Put{{Key: "empty"}, {Key: "small", Value: []byte("\x00\xff")}, {Key: "large", Value: []byte(large)}},
		Add:    append(in("i", "a", "b"), in("i/j", "c")...),
		Append: []approvals.Entry{eventAt(1, 0), eventAt(1, 1), {Position: approvals.Position{Millis: 2}, Data: []byte(large)}},
	}
}

func (f fixture) holdsSample() {
	f.Helper()
	c := sample()
	for _, put := range c.Puts {
		same(f, "record", f.values(put.Key), map[string]string{put.Key: string(put.Value)})
	}
	same(f, "members", f.members(approvals.Range{Index: "i"}), []string{"a", "b"})
	same(f, "count", f.count("i/j"), 1)
	same(f, "log", f.log(), c.Append)
}

func TestRestoreAcrossKinds(t *testing.T) {
	t.Parallel()
	first, second, third := fixture{t, Bolt(t), "ops"}, fixture{t, Redis(t), "ops"}, fixture{t, Bolt(t), "ops"}
	first.commit(sample())
	first.restoreTo(second, func() {})
	second.holdsSample()
	second.restoreTo(third, func() {})
	third.holdsSample()
}

// The files in testdata are never rewritten: every later version must read them.
func TestReadsStoredSamples(t *testing.T) {
	t.Parallel()
	t.Run("bolt", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "nod.db")
		unpack(t, "format1.db.gz", path, func() string {
			s := OpenBolt(t, path)
			fixture{t, s, "ops"}.commit(sample())
			must(t, s.Close())
			return path
		})
		fixture{t, OpenBolt(t, path), "ops"}.holdsSample()
	})
	t.Run("redis", func(t *testing.T) {
		server := redistest.Start(t, "--appendonly", "no")
		path := filepath.Join(server.Dir, "dump.rdb")
		unpack(t, "format1.rdb.gz", path, func() string {
			s := OpenRedis(t, server.URL)
			fixture{t, s, "ops"}.commit(sample())
			must(t, s.Client().Save(t.Context()).Err())
			return path
		})
		server.Restart()
		fixture{t, OpenRedis(t, server.URL), "ops"}.holdsSample()
	})
}

// unpack copies a sample to path. With -record, a missing sample is first made
// from the file that write returns.
func unpack(t *testing.T, name, path string, write func() string) {
	t.Helper()
	name = filepath.Join("testdata", name)
	if _, err := os.Stat(name); err != nil && *record {
		data, err := os.ReadFile(write())
		must(t, err)
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err = w.Write(data)
		must(t, err)
		must(t, w.Close())
		must(t, os.WriteFile(name, packed.Bytes(), 0o644))
	}
	packed, err := os.ReadFile(name)
	must(t, err)
	r, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	data, err := io.ReadAll(r)
	must(t, err)
	must(t, os.WriteFile(path, data, 0o600))
}
