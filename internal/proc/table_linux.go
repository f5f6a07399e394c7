package proc

import (
	"bytes"
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// maxListings bounds Table on a machine where processes come and go without pause.
const maxListings = 8

// Table lists the live processes.
func Table() []Info {
	var table []Info
	seen := map[int]bool{}
	// A process may fork after the listing and die before it is read, which would
	// hide both it and its child. So each death that we meet calls for another listing.
	for listings, metDeath := 0, true; metDeath && listings < maxListings; listings++ {
		metDeath = false
		for _, pid := range listPIDs() {
			if seen[pid] {
				continue
			}
			seen[pid] = true
			if info, alive := describe(pid); alive {
				table = append(table, info)
			} else {
				metDeath = true
			}
		}
	}
	return table
}

func listPIDs() (pids []int) {
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(-1)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}

func describe(pid int) (_ Info, alive bool) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	// The fields of proc_pid_stat(5), after the name, which may hold anything.
	const state, parent, group, session, start = 0, 1, 2, 3, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return Info{}, false
	}
	number := func(field int) int { n, _ := strconv.Atoi(fields[field]); return n }
	return Info{
		PID: pid, Parent: number(parent), Group: number(group), Session: number(session),
		Start: uint64(number(start)) + 1,
	}, true
}

// Name returns a process's command line.
func Name(pid int) string {
	line, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return strings.TrimSpace(strings.ReplaceAll(string(line), "\x00", " "))
}

// AdoptOrphans makes this process the parent of its orphaned descendants, so
// that not even a daemon can slip away.
func AdoptOrphans() { _ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// MayHaveLeftovers is a quick test, for a process that adopts orphans, of
// whether Table could show anything of the given group's tree.
func MayHaveLeftovers(int) bool {
	err := unix.Waitid(unix.P_ALL, 0, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT, nil)
	return !errors.Is(err, unix.ECHILD)
}

// Self is a path that runs this program, even if its file has been replaced.
func Self() (string, error) { return "/proc/self/exe", nil }
