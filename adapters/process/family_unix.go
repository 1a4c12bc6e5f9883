//go:build linux || darwin

package process

import (
	"os"
	"os/exec"
)

// An identity names a process for good, although its number will be used again.
type identity struct {
	pid  int
	born int64
}

// An entry is a line of the system's table of processes.
type entry struct {
	identity
	parent int
}

// A family tells which processes descend from the child.
type family struct {
	marker    string            // in the environment of descendants, where the system needs one
	strangers map[identity]bool // children that nod was born with, as in: nod … > >(tee log)
	known     map[identity]bool // the members at the last look
}

// found prepares for the start of cmd.
func (f *family) found(cmd *exec.Cmd) (err error) {
	if f.marker, err = keepOrphans(cmd); err != nil {
		return err
	}
	_, err = f.members()
	f.strangers, f.known = f.known, nil
	return err
}

func (f *family) members() ([]member, error) {
	table, err := processTable()
	if err != nil {
		return nil, err
	}
	return f.among(table, os.Getpid()), nil
}

// among returns the members in a table, parents before their children.
func (f *family) among(table []entry, self int) []member {
	children := map[int][]entry{}
	for _, e := range table {
		children[e.parent] = append(children[e.parent], e)
	}
	var members []member
	known := map[identity]bool{}
	var add func(e entry, orphan bool)
	add = func(e entry, orphan bool) {
		if known[e.identity] || f.strangers[e.identity] || e.pid == self {
			return
		}
		known[e.identity] = true
		members = append(members, member{e.pid, orphan})
		for _, child := range children[e.pid] {
			add(child, false)
		}
	}
	for _, e := range children[self] {
		add(e, true)
	}
	// Where nod cannot adopt orphans, they go to the first process.
	for _, e := range children[1] {
		if f.known[e.identity] || carries(e.pid, f.marker) {
			add(e, true)
		}
	}
	f.known = known
	return members
}
