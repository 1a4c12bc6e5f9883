// Package batch lets many goroutines share one trip to a disk or a server.
package batch

import (
	"context"
	"errors"
	"runtime"
	"sync"
)

// ErrClosed is the answer to a job that comes after Close.
var ErrClosed = errors.New("the store is closed")

// A batch is closed once it reaches either limit, so that no job waits long behind it.
const (
	maxJobs  = 256
	maxBytes = 4 << 20
)

// A Queue hands jobs to one goroutine, which takes all that are waiting
// whenever it is free. It never waits for more.
type Queue[T any] struct {
	waiting chan ticket[T]
	closing chan struct{}
	stopped chan struct{}
	once    sync.Once
}

type ticket[T any] struct {
	job   T
	bytes int
	done  chan error
}

// New starts a queue. An error from run fails its batch, and also the jobs
// waiting behind it, which would otherwise sit out one timeout after another.
func New[T any](run func([]T) error) *Queue[T] {
	q := &Queue[T]{
		waiting: make(chan ticket[T]),
		closing: make(chan struct{}),
		stopped: make(chan struct{}),
	}
	go q.serve(run)
	return q
}

// Do runs a job of about the given size. If ctx ends first, the job may still run.
func (q *Queue[T]) Do(ctx context.Context, job T, bytes int) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	t := ticket[T]{job, bytes, make(chan error, 1)}
	select {
	case q.waiting <- t:
	case <-q.closing:
		return ErrClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-t.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close waits for the running batch and refuses further jobs.
func (q *Queue[T]) Close() {
	q.once.Do(func() { close(q.closing) })
	<-q.stopped
}

func (q *Queue[T]) serve(run func([]T) error) {
	defer close(q.stopped)
	for {
		var tickets []ticket[T]
		select {
		case first := <-q.waiting:
			tickets = q.gather(first)
		case <-q.closing:
			return
		}
		jobs := make([]T, len(tickets))
		for i, t := range tickets {
			jobs[i] = t.job
		}
		err := run(jobs)
		if err != nil {
			for t, ok := q.next(); ok; t, ok = q.next() {
				tickets = append(tickets, t)
			}
		}
		for _, t := range tickets {
			t.done <- err
		}
		if len(tickets) > 1 {
			runtime.Gosched() // lets those just answered join the next batch
		}
	}
}

func (q *Queue[T]) gather(first ticket[T]) []ticket[T] {
	tickets, bytes := []ticket[T]{first}, first.bytes
	for len(tickets) < maxJobs && bytes < maxBytes {
		t, ok := q.next()
		if !ok {
			break
		}
		tickets, bytes = append(tickets, t), bytes+t.bytes
	}
	return tickets
}

func (q *Queue[T]) next() (t ticket[T], ok bool) {
	select {
	case t = <-q.waiting:
		return t, true
	default:
		return t, false
	}
}
