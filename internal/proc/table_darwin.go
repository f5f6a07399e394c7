package proc

import (
	"os"

	"golang.org/x/sys/unix"
)

// Table lists the live processes.
func Table() []Info {
	const zombie = 5
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	var table []Info
	for _, p := range processes {
		if p.Proc.P_stat == zombie {
			continue
		}
		session, _ := unix.Getsid(int(p.Proc.P_pid))
		table = append(table, Info{
			PID: int(p.Proc.P_pid), Parent: int(p.Eproc.Ppid), Group: int(p.Eproc.Pgid), Session: session,
			Start: uint64(p.Proc.P_starttime.Nano()) + 1,
		})
	}
	return table
}

// Name returns a process's name.
func Name(pid int) string {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return ""
	}
	return unix.ByteSliceToString(p.Proc.P_comm[:])
}

// AdoptOrphans does nothing: macOS hands every orphan to launchd.
func AdoptOrphans() {}

// MayHaveLeftovers is a quick test of whether Table could show anything of the
// given group's tree.
func MayHaveLeftovers(group int) bool { return GroupExists(group) }

// Self is a path that runs this program.
func Self() (string, error) { return os.Executable() }
