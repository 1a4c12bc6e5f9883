// Command nodbench measures a built nod through the interfaces that its users
// call, and prints each figure beside a floor that it measures in the same run.
// The chats are local stand-ins, and everything shares this machine's cores.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A suite is a group of figures that can be asked for by name.
type suite struct {
	name string
	run  func(*bench) error
}

func suites() []suite {
	return []suite{
		{"latency", latency}, {"throughput", throughput}, {"burst", burst}, {"commands", commands},
		{"footprint", footprint}, {"scale", scale},
	}
}

// A bench is one suite's run on one kind of store.
type bench struct {
	ctx     context.Context
	program string
	dir     string
	store   string // bolt or redis
	rounds  int
	events  int
	pending int
}

func main() {
	b := bench{ctx: context.Background()}
	flag.StringVar(&b.program, "nod", "bin/nod", "the `program` to measure")
	flag.StringVar(&b.dir, "dir", os.TempDir(), "a `folder` on the disk to measure")
	flag.IntVar(&b.rounds, "rounds", 1000, "samples for each median")
	flag.IntVar(&b.events, "events", 1_000_000, "events in the long history")
	flag.IntVar(&b.pending, "pending", 99_000, "requests left pending, which with the measured ones must stay within the limit")
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "Usage: nodbench [flags] [bolt|redis] [latency|throughput|burst|commands|footprint|scale]...")
		flag.PrintDefaults()
	}
	flag.Parse()
	if err := run(b, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "nodbench:", err)
		os.Exit(1)
	}
}

func run(b bench, words []string) (err error) {
	stores, names := []string{"bolt", "redis"}, []string{}
	for _, s := range suites() {
		names = append(names, s.name)
	}
	for _, word := range words {
		if all := slices.Concat(stores, names); !slices.Contains(all, word) {
			return fmt.Errorf("%q is none of %s", word, strings.Join(all, ", "))
		}
	}
	if b.program, err = filepath.Abs(b.program); err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp(b.dir, "nodbench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)

	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	for _, b.store = range chosen(stores, words) {
		for _, s := range suites() {
			if !slices.Contains(chosen(names, words), s.name) {
				continue
			}
			fmt.Printf("\n%s on %s\n", s.name, b.store)
			if err := s.run(&b); err != nil {
				return fmt.Errorf("%s on %s: %w", s.name, b.store, err)
			}
		}
	}
	return nil
}

// chosen returns the options that words name, or all if they name none.
func chosen(options, words []string) []string {
	if named := slices.DeleteFunc(slices.Clone(options), func(o string) bool { return !slices.Contains(words, o) }); len(named) > 0 {
		return named
	}
	return options
}
