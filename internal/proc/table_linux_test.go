package proc

import (
	"os/exec"
	"slices"
	"syscall"
	"testing"
)

// Each shell leaves a child behind and dies while the table is being read.
func TestAChildIsSeenThoughItsParentDiesDuringTheListing(t *testing.T) {
	for range 100 {
		shell := exec.CommandContext(t.Context(), "sh", "-c", "sleep 30 &")
		shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		if err := shell.Start(); err != nil {
			t.Fatal(err)
		}
		root, found := shell.Process.Pid, true
		for alive := true; alive && found; {
			_, alive = describe(root)
			found = slices.ContainsFunc(Table(), func(p Info) bool { return p.Session == root })
		}
		_ = syscall.Kill(-root, syscall.SIGKILL)
		_ = shell.Wait()
		if !found {
			t.Fatal("the table showed neither the shell nor its child")
		}
	}
}
