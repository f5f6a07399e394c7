package exec

import (
	"os"
	"syscall"

	"sayso/internal/proc"
)

// Launcher starts processes. Supervision and confinement are kinds of Launcher.
type Launcher interface {
	Launch(spec Spec) (Process, error)
}

// Spec describes a process to start, as the leader of a new process group.
type Spec struct {
	// Args begins with the absolute path of the program.
	Args []string
	Env  []string
	Dir  string
	// Files are its standard input, output and error.
	Files [3]*os.File
	// Terminal makes standard input its controlling terminal. Otherwise it has none.
	Terminal bool
	// ReadOnly asks that it get no right to write files, where the Launcher can see to that.
	ReadOnly bool
}

// Process is a launched process and all that descends from it.
type Process interface {
	// Wait returns the exit code of the first process, once it has ended.
	Wait() int
	Status() Status
	// Stop ends them all, with TERM and then KILL.
	Stop()
	// Keep lets them outlive the Launcher.
	Keep()
}

// Status is how a launched process and its descendants stand.
type Status struct {
	Running []Child
	// ExitCode is that of the last of them to end after the step was over, if
	// the Launcher can tell.
	ExitCode *int
}

// Child is one live process.
type Child struct {
	PID  int
	Name string
}

// direct launches children of this process. They outlive it if it is killed.
type direct struct{}

func (direct) Launch(spec Spec) (Process, error) {
	process, err := os.StartProcess(spec.Args[0], spec.Args, &os.ProcAttr{
		Dir: spec.Dir, Env: spec.Env, Files: spec.Files[:],
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: spec.Terminal},
	})
	if err != nil {
		return nil, err
	}
	return directProcess{process, proc.NewTree(process.Pid)}, nil
}

type directProcess struct {
	process *os.Process
	tree    *proc.Tree
}

func (p directProcess) Wait() int {
	state, err := p.process.Wait()
	p.tree.RootReaped()
	if err != nil {
		return -1
	}
	return proc.ExitCode(state.Sys().(syscall.WaitStatus))
}

func (p directProcess) Status() (status Status) {
	if !proc.GroupExists(p.process.Pid) {
		return status
	}
	for _, pid := range p.members() {
		status.Running = append(status.Running, Child{pid, proc.Name(pid)})
	}
	return status
}

func (directProcess) Keep() {}

func (p directProcess) Stop() { proc.Terminate(p.members) }

func (p directProcess) members() []int { return p.tree.Members(proc.Table(), nil) }
