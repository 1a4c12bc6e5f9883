//go:build linux || darwin

package process

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// tapOutput arranges to see what cmd writes to pipes and files. Call collect
// once cmd has ended, or failed to start.
func tapOutput(cmd *exec.Cmd) (collect func() string) {
	stdout, stderr := cmd.Stdout.(*os.File), cmd.Stderr.(*os.File)
	var out, errs ends
	var finishOut, finishErrs func()
	cmd.Stdout, finishOut = tap(stdout, &out)
	if sameFile(stdout, stderr) && cmd.Stdout != stdout {
		cmd.Stderr, finishErrs = cmd.Stdout, func() {} // two pipes would lose the order
	} else {
		cmd.Stderr, finishErrs = tap(stderr, &errs)
	}
	return func() string {
		finishOut()
		finishErrs()
		return strings.TrimSpace(out.String() + "\n" + errs.String())
	}
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// tap returns what the child is to write to in place of dst, which is always of the same nature.
func tap(dst *os.File, seen *ends) (child *os.File, finish func()) {
	info, err := dst.Stat()
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		return dst, func() { readBack(dst, info.Size(), seen) }
	case info.Mode()&(fs.ModeNamedPipe|fs.ModeSocket) != 0:
		if r, w, err := os.Pipe(); err == nil {
			return w, relay(dst, r, w, seen)
		}
	}
	return dst, func() {}
}

// readBack reads what a file has gained, where the system lets it be opened again.
func readBack(file *os.File, from int64, seen *ends) {
	f, err := os.Open(fmt.Sprint("/dev/fd/", file.Fd()))
	if err != nil {
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return
	}
	tail := max(from+endBytes, info.Size()-endBytes)
	_, _ = io.Copy(seen, io.MultiReader(io.NewSectionReader(f, from, endBytes), io.NewSectionReader(f, tail, endBytes)))
}

// relay copies a pipe to dst as the output comes.
func relay(dst, r, w *os.File, seen *ends) (finish func()) {
	both := io.MultiWriter(seen, patient{dst})
	done := make(chan struct{})
	go func() {
		defer close(done)
		// If dst's reader has gone, this gives the child the broken pipe that it would have had.
		defer r.Close()
		if _, err := io.Copy(both, r); errors.Is(err, os.ErrDeadlineExceeded) && !drain(both, r) {
			// A process in the background still has the pipe, and must not lose it when nod exits.
			cat := exec.Command("cat")
			cat.Stdin, cat.Stdout = r, dst
			_ = cat.Start()
		}
	}()
	return func() {
		_ = w.Close()
		_ = r.SetReadDeadline(time.Now())
		<-done
	}
}

// drain copies what the pipe holds now, and reports whether that was the end.
func drain(dst io.Writer, pipe *os.File) (ended bool) {
	raw, err := pipe.SyscallConn()
	if err != nil {
		return false
	}
	_ = raw.Control(func(fd uintptr) {
		buffer := make([]byte, 1<<20) // the most that a pipe holds
		for range 2 {
			n, err := syscall.Read(int(fd), buffer)
			if ended = n == 0; ended || err != nil {
				return
			}
			_, _ = dst.Write(buffer[:n])
		}
	})
	return ended
}

// patient writes to a file that another program may have made non-blocking since nod started.
type patient struct{ file *os.File }

func (p patient) Write(data []byte) (written int, err error) {
	for {
		n, err := p.file.Write(data[written:])
		if written += n; !errors.Is(err, syscall.EAGAIN) {
			return written, err
		}
		time.Sleep(time.Millisecond)
	}
}

// endBytes is how much is screened of each end of a stream.
const endBytes = 2 << 20

// ends keeps the start and the end of what is written to it.
type ends struct{ head, tail []byte }

func (e *ends) Write(data []byte) (int, error) {
	room := min(endBytes-len(e.head), len(data))
	e.head, e.tail = append(e.head, data[:room]...), append(e.tail, data[room:]...)
	if len(e.tail) > 2*endBytes {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-endBytes:]...)
	}
	return len(data), nil
}

func (e *ends) String() string { return string(e.head) + string(e.tail[max(0, len(e.tail)-endBytes):]) }
