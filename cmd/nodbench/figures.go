package main

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

type samples []time.Duration

func (s samples) quantile(q float64) time.Duration {
	return slices.Sorted(slices.Values(s))[int(q*float64(len(s)-1))]
}

func (s samples) median() time.Duration { return s.quantile(0.5) }

// timeEach times n calls, one after the other.
func timeEach(n int, call func() error) (samples, error) {
	var s samples
	for range n {
		start := time.Now()
		if err := call(); err != nil {
			return nil, err
		}
		s = append(s, time.Since(start))
	}
	return s, nil
}

// perSecond has workers repeat a call for a few seconds, and returns how many succeeded in each.
func perSecond(ctx context.Context, workers int, call func(worker int) error) (float64, error) {
	var done atomic.Int64
	start := time.Now()
	group, ctx := errgroup.WithContext(ctx)
	for worker := range workers {
		group.Go(func() error {
			for time.Since(start) < 4*time.Second && ctx.Err() == nil {
				if err := call(worker); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return float64(done.Load()) / time.Since(start).Seconds(), err
}

// repeat makes n calls, from 64 workers.
func repeat(n int, call func(i int) error) error {
	var next atomic.Int64
	var group errgroup.Group
	for range 64 {
		group.Go(func() error {
			for i := int(next.Add(1)); i <= n; i = int(next.Add(1)) {
				if err := call(i - 1); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func figure(name, format string, args ...any) {
	fmt.Printf("  %-52s %s\n", name, fmt.Sprintf(format, args...))
}

func ms(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

// beside prints samples as multiples of the median of a floor.
func beside(name string, s, floor samples, unit string) {
	times := func(d time.Duration) float64 { return float64(d) / float64(floor.median()) }
	text := fmt.Sprintf("%9s = %5.1f %s", ms(s.median()), times(s.median()), unit)
	if len(s) >= 100 {
		text += fmt.Sprintf("; p99 %s = %.1f", ms(s.quantile(0.99)), times(s.quantile(0.99)))
	}
	figure(name, "%s", text)
}
