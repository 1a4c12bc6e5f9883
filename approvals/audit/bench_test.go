package audit_test

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/nod-approvals/nod/approvals"
	"github.com/nod-approvals/nod/approvals/audit"
	"github.com/nod-approvals/nod/store/storetest"
)

var logSize = flag.Int("events", 100_000, "how many events the benchmarks' log holds")

func BenchmarkBolt(b *testing.B)  { benchmark(b, storetest.Bolt(b)) }
func BenchmarkRedis(b *testing.B) { benchmark(b, storetest.Redis(b)) }

func benchmark(b *testing.B, store approvals.Store) {
	c, ctx := still(b, store), b.Context()
	fill(b, c, 0, *logSize)
	head := must(audit.Head(ctx, c))(b)
	file := must(os.Create(filepath.Join(b.TempDir(), "export.jsonl")))(b)
	defer file.Close()
	check(b, audit.Export(ctx, file, c, audit.Filter{}, audit.JSONLines))

	whole := func(name string, pass func(*testing.B)) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				pass(b)
			}
			b.ReportMetric(float64(b.N**logSize)/b.Elapsed().Seconds(), "events/s")
		})
	}
	for _, format := range []audit.Format{audit.JSONLines, audit.CSV, audit.Table} {
		whole("export "+string(format), func(b *testing.B) { check(b, audit.Export(ctx, io.Discard, c, audit.Filter{}, format)) })
	}
	whole("verify", func(b *testing.B) { wantIntact(b, must(audit.Verify(ctx, c, head))(b), *logSize) })
	whole("verify export", func(b *testing.B) {
		must(file.Seek(0, io.SeekStart))(b)
		wantIntact(b, must(audit.VerifyExport(file, head))(b), *logSize)
	})
	for name, f := range map[string]audit.Filter{"all": {}, "no match": {Text: "nowhere"}, "near misses": {Text: "gist"}} {
		b.Run("page "+name, func(b *testing.B) {
			for b.Loop() {
				_, _, err := audit.Page(ctx, c, f, at(*logSize/2), 50)
				check(b, err)
			}
		})
	}
}
