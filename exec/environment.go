package exec

import (
	"slices"
	"strings"

	"sayso/internal/sandbox"
	"sayso/protocol"
)

// shellControls change what a shell does with the text that was approved.
var shellControls = [...]string{"BASH_ENV", "ENV", "CDPATH", "SHELLOPTS", "BASHOPTS", "GLOBIGNORE", "IFS", "PS4", "POSIXLY_CORRECT", "OLDPWD"}

var noPager = [...]string{"PAGER=cat", "GIT_PAGER=cat", "MANPAGER=cat", "SYSTEMD_PAGER=cat", "GH_PAGER=cat", "AWS_PAGER="}

// nobodyTypes keeps programs from waiting for a person who is not there.
var nobodyTypes = [...]string{"EDITOR=true", "VISUAL=true", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true", "GIT_TERMINAL_PROMPT=0", "TERM=dumb"}

// environment returns base as a command gets it.
func environment(base []string, dir string, command protocol.Command, userIsThere bool) []string {
	fixed := append([]string{"PWD=" + dir}, noPager[:]...)
	if command.Limits.Sandboxed {
		fixed = append(fixed, sandbox.Environment()...)
	}
	if !command.TTY || !userIsThere {
		fixed = append(fixed, nobodyTypes[:]...)
	}
	inherited := slices.DeleteFunc(slices.Clone(base), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return strings.HasPrefix(name, "BASH_FUNC_") || slices.Contains(shellControls[:], name) ||
			slices.ContainsFunc(fixed, func(setting string) bool { return strings.HasPrefix(setting, name+"=") })
	})
	return append(inherited, fixed...)
}
