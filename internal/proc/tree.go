// Package proc finds and ends the processes that one command left behind. It
// starts none, and knows nothing of shells.
package proc

import (
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// grace is how long a process has to clean up between TERM and KILL.
	grace = time.Second
	// A process that outlasts KILL this long is stuck in the kernel, or not ours to end.
	killPatience = 2 * time.Second
	pollInterval = 5 * time.Millisecond

	startOfRoot = ^uint64(0)
)

// Info is one live process.
type Info struct {
	PID, Parent, Group, Session int
	// Start tells two processes apart that had the same PID.
	Start uint64
}

// Tree follows the descendants of a process that leads its own group, even
// after they are orphaned or leave the group. The zero Tree has only what it adopts.
type Tree struct {
	mu    sync.Mutex
	root  int
	known map[int]uint64 // the Start of each member seen, by PID
}

// NewTree starts to follow root, which must not have been waited for yet.
func NewTree(root int) *Tree {
	return &Tree{root: root, known: map[int]uint64{root: startOfRoot}}
}

// RootReaped records that the root's PID is free for strangers to take.
func (t *Tree) RootReaped() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.known[t.root] = 0
}

// Knows reports whether a process was a member when the tree last looked.
func (t *Tree) Knows(pid int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, known := t.known[pid]
	return known
}

// Members picks the tree's processes out of table, and takes in those that
// adopt accepts. adopt may be nil.
func (t *Tree) Members(table []Info, adopt func(Info) bool) []int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.known == nil {
		t.known = map[int]uint64{}
	}
	for _, p := range table {
		if start, known := t.known[p.PID]; known && start != p.Start && start != startOfRoot {
			delete(t.known, p.PID) // the number now belongs to a stranger
		}
	}
	isKnown := func(pid int) bool { _, known := t.known[pid]; return known }
	var members []int
	inUse := map[int]uint64{}
	for grown := true; grown; {
		grown = false
		for _, p := range table {
			related := isKnown(p.PID) || isKnown(p.Parent) || isKnown(p.Group) || isKnown(p.Session)
			if inUse[p.PID] == 0 && (related || adopt != nil && adopt(p)) {
				t.known[p.PID], inUse[p.PID] = p.Start, p.Start
				members, grown = append(members, p.PID), true
			}
		}
	}
	// A dead member's number stays ours only while a group or session bears it.
	for _, p := range table {
		for _, id := range []int{p.Group, p.Session} {
			if _, live := inUse[id]; !live && isKnown(id) {
				inUse[id] = 0
			}
		}
	}
	t.known = inUse
	return members
}

// Terminate sends TERM to the processes that members lists, then KILL to those
// that remain, and returns when none is left.
func Terminate(members func() []int) {
	var warned []int
	began := time.Now()
	for pids := members(); len(pids) > 0 && time.Since(began) < grace+killPatience; pids = members() {
		for _, pid := range pids {
			switch {
			case time.Since(began) > grace:
				_ = syscall.Kill(pid, syscall.SIGKILL)
			case !slices.Contains(warned, pid):
				warned = append(warned, pid)
				_ = syscall.Kill(pid, syscall.SIGTERM)
				_ = syscall.Kill(pid, syscall.SIGCONT) // a stopped process cannot act on TERM
			}
		}
		time.Sleep(pollInterval)
	}
}

// GroupExists reports whether any process is in the given group.
func GroupExists(group int) bool { return syscall.Kill(-group, 0) != syscall.ESRCH }

// ExitCode reads a wait status as shells do: 128 plus the number of a fatal signal.
func ExitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
