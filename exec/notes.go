package exec

import (
	"fmt"
	"slices"
	"strings"

	"sayso/internal/shape"
)

func describeCut(cuts []string, saved *savedOutput) string {
	note := fmt.Sprintf("%s was cut by %s", saved.name, strings.Join(cuts, " and "))
	switch path, err := saved.keep(); {
	case err != nil:
		return fmt.Sprintf("%s, and the rest was not saved: %v.", note, err)
	case saved.partial:
		return fmt.Sprintf("%s; its start (up to %d MiB) is in %s (search it, no need to rerun).", note, shape.SaveLimit>>20, path)
	default:
		return fmt.Sprintf("%s; all of it is in %s (search it, no need to rerun).", note, path)
	}
}

func describeRunning(job int, children []Child) string {
	const most, nameLength = 5, 80
	var names []string
	for _, child := range children[:min(len(children), most)] {
		names = append(names, fmt.Sprintf("%s (pid %d)", clipWords(child.Name, nameLength), child.PID))
	}
	if len(children) > most {
		names = append(names, fmt.Sprintf("%d more", len(children)-most))
	}
	return fmt.Sprintf("Still running in the background, as job %d: %s.", job, strings.Join(names, ", "))
}

// clipWords cuts between words: half a secret would not be recognised and masked.
func clipWords(text string, length int) string {
	if text = strings.Join(strings.Fields(text), " "); len(text) > length {
		text = text[:max(0, strings.LastIndexByte(text[:length], ' '))] + " …"
	}
	return strings.ToValidUTF8(text, "?")
}

// terminalComplaints are how sudo, ssh, git, gpg and shells say that they miss a terminal.
var terminalComplaints = [...]string{
	"/dev/tty", "terminal is required", "no tty present", "not a tty", "not a terminal", "must be run from a terminal",
	"terminal prompts disabled", "inappropriate ioctl", "host key verification failed", "permission denied, please try again",
}

func wantsTerminal(stderr string) bool {
	stderr = strings.ToLower(stderr)
	return slices.ContainsFunc(terminalComplaints[:], func(complaint string) bool { return strings.Contains(stderr, complaint) })
}
