package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"unsafe"

	"golang.org/x/sys/windows"
)

// system is the Windows side of a Tree: a job object, which no descendant can leave.
type system struct {
	job        windows.Handle
	interrupts chan os.Signal
}

func (t *Tree) start(cmd *exec.Cmd) (err error) {
	if t.job, err = windows.CreateJobObject(nil, nil); err != nil {
		return os.NewSyscallError("CreateJobObject", err)
	}
	// The console gives the child its own Ctrl-C, and nod waits to see what it does.
	t.interrupts = make(chan os.Signal, 1)
	signal.Notify(t.interrupts, os.Interrupt)

	// nod joins the job itself, so that the child is in it from its first instruction.
	err = os.NewSyscallError("AssignProcessToJobObject", windows.AssignProcessToJobObject(t.job, windows.CurrentProcess()))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Close()
		return err
	}
	go func() {
		_ = cmd.Wait() // the code says it all
		t.exit = Exit{Code: cmd.ProcessState.ExitCode()}
		close(t.exited)
	}()
	return nil
}

func (t *Tree) members() ([]member, error) {
	var list struct { // JOBOBJECT_BASIC_PROCESS_ID_LIST
		assigned, listed uint32
		pids             [1024]uintptr
	}
	err := windows.QueryInformationJobObject(t.job, windows.JobObjectBasicProcessIdList,
		uintptr(unsafe.Pointer(&list)), uint32(unsafe.Sizeof(list)), nil)
	if err != nil && !errors.Is(err, windows.ERROR_MORE_DATA) { // the rest come next time
		return nil, os.NewSyscallError("QueryInformationJobObject", err)
	}
	var members []member
	for _, pid := range list.pids[:list.listed] {
		if int(pid) != os.Getpid() {
			members = append(members, member{pid: int(pid), orphan: true})
		}
	}
	return members, nil
}

func (*Tree) beginEnding() (done func()) { return func() {} }

// Close stops catching Ctrl-C. It ends nothing.
func (t *Tree) Close() {
	signal.Stop(t.interrupts)
	_ = windows.CloseHandle(t.job)
}

// askToEnd kills. The only polite way, Ctrl-Break, would reach everything on the console.
func askToEnd(p *os.Process) error { return p.Kill() }

// Interrupt does nothing on Windows, where the exit code tells of Ctrl-C.
func Interrupt() {}

// tapOutput leaves output alone: nothing could relay it for a process that outlives nod.
func tapOutput(*exec.Cmd) (collect func() string) { return func() string { return "" } }

// editShell finds none, because commands are shown and judged in the syntax of bash.
func editShell() (path string, ok bool) { return "", false }
