package web

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/nod-approvals/nod/approvals"
)

// charted is how many of the latest settled requests the charts count, however long the history is.
const charted = 200

// A summary is the charts above the history.
type summary struct {
	Requests int
	Charts   []chart
}

// A chart is a few horizontal bars.
type chart struct {
	Title string
	Bars  []bar
}

type bar struct {
	Label, Class string
	N            int
}

const barPitch = 30 // pixels

func summarise(ctx context.Context, c *approvals.Channel) (summary, error) {
	requests, _, err := c.History(ctx, approvals.Filter{}, approvals.Page{Limit: charted})
	outcomes := chart{Title: "Outcomes"}
	for _, outcome := range approvals.Outcomes() {
		outcomes.Bars = append(outcomes.Bars, bar{Label: capital(string(outcome)), Class: string(outcome)})
	}
	waits := chart{Title: "Time people took"}
	bounds := []time.Duration{10 * time.Second, time.Minute, 5 * time.Minute, 30 * time.Minute}
	from := "Up"
	for _, bound := range bounds {
		waits.Bars = append(waits.Bars, bar{Label: from + " to " + approvals.Brief(bound)})
		from = approvals.Brief(bound)
	}
	waits.Bars = append(waits.Bars, bar{Label: "Longer"})

	for _, r := range requests {
		outcomes.Bars[slices.Index(approvals.Outcomes(), r.Status)].N++
		if len(r.Deciders()) > 0 && r.Status != approvals.Stopped {
			i, _ := slices.BinarySearch(bounds, r.DecidedAt.Sub(r.CreatedAt))
			waits.Bars[i].N++
		}
	}
	charts := slices.DeleteFunc([]chart{outcomes, waits}, func(c chart) bool { return c.total() == 0 })
	return summary{len(requests), charts}, err
}

// Top is where a bar starts, in pixels. One past the last bar, it is the chart's height.
func (c chart) Top(i int) int { return i * barPitch }

// Share is a bar's part of the whole, in per cent.
func (c chart) Share(b bar) float64 { return math.Ceil(100 * float64(b.N) / float64(c.total())) }

func (c chart) total() (n int) {
	for _, b := range c.Bars {
		n += b.N
	}
	return n
}

// Words says all that the chart shows, for those who cannot see it.
func (c chart) Words() string {
	parts := make([]string, len(c.Bars))
	for i, b := range c.Bars {
		parts[i] = fmt.Sprintf("%s: %d", b.Label, b.N)
	}
	return strings.Join(parts, ", ")
}
