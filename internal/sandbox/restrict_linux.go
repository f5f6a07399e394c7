package sandbox

import (
	"errors"
	"slices"

	"github.com/landlock-lsm/go-landlock/landlock"
	rights "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

func landlockVersion() int {
	version, _ := rights.LandlockGetABIVersion()
	return version
}

// CanForbidWrites reports whether the kernel has Landlock.
func CanForbidWrites() bool { return landlockVersion() > 0 }

// ForbidWrites takes from the calling thread, and from what it starts, the right to
// write files, but for /dev/null and those in scratch. Landlock leaves modes and times alone.
func ForbidWrites(scratch string) error {
	writes := landlock.AccessFSSet(rights.AccessFSWriteFile | rights.AccessFSRemoveDir | rights.AccessFSRemoveFile | rights.AccessFSMakeChar |
		rights.AccessFSMakeDir | rights.AccessFSMakeReg | rights.AccessFSMakeSock | rights.AccessFSMakeFifo | rights.AccessFSMakeBlock | rights.AccessFSMakeSym)
	const knowsTruncate = 3
	if landlockVersion() >= knowsTruncate {
		writes |= rights.AccessFSTruncate
	}
	rules := []landlock.Rule{landlock.PathAccess(writes&(rights.AccessFSWriteFile|rights.AccessFSTruncate), "/dev/null")}
	if scratch != "" {
		rules = append(rules, landlock.PathAccess(writes, scratch))
	}
	return restrictThread(landlock.Config{HandledAccessFS: writes}, rules...)
}

// restrictThread is never best effort: it fails unless all of config is enforced.
func restrictThread(config landlock.Config, rules ...landlock.Rule) error {
	ruleset, flags, err := config.NewRulesetFD(rules...)
	if err != nil {
		return err
	} else if ruleset < 0 {
		return errors.New("the kernel has no Landlock")
	}
	defer unix.Close(ruleset)
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return rights.LandlockRestrictSelf(ruleset, flags)
}

// DropPrivileges keeps what the calling thread starts from changing the sandbox. Root
// keeps its power over the files that are writable there.
func DropPrivileges() error {
	kept := []int{unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID, unix.CAP_KILL, unix.CAP_SETUID, unix.CAP_SETGID, unix.CAP_NET_BIND_SERVICE}
	for capability := range 64 {
		if !slices.Contains(kept, capability) {
			if err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0); err != nil && !errors.Is(err, unix.EINVAL) {
				return err
			}
		}
	}
	// With nothing inheritable, nothing stays ambient either.
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	err := unix.Capget(&header, &sets[0])
	sets[0].Inheritable, sets[1].Inheritable = 0, 0
	if err := errors.Join(err, unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)); err != nil {
		return err
	}
	const knowsUnixSockets = 9
	if landlockVersion() < knowsUnixSockets {
		return nil // only the sockets that were listening at the start are hidden
	}
	// Any ruleset forbids moving a file to another folder, unless it grants that.
	return restrictThread(landlock.Config{HandledAccessFS: rights.AccessFSResolveUnix | rights.AccessFSRefer}, landlock.PathAccess(rights.AccessFSRefer, "/"))
}
