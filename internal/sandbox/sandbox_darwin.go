package sandbox

import (
	"errors"
	"syscall"
)

var errUnsupported = errors.New("macOS has no sandbox yet; use --mode allowlist, or run sayso in a Linux virtual machine")

// Attributes fails: see the Linux version.
func Attributes() (*syscall.SysProcAttr, error) { return nil, errUnsupported }

// Explain returns err, which names the fix.
func Explain(err error) error { return err }

// Enter fails.
func (*Layout) Enter() error { return errUnsupported }

// Guard fails.
func (*Layout) Guard() error { return errUnsupported }

// CanForbidWrites is false.
func CanForbidWrites() bool { return false }

// ForbidWrites fails.
func ForbidWrites(string) error { return errUnsupported }

// DropPrivileges fails.
func DropPrivileges() error { return errUnsupported }
