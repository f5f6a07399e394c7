package auth

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"sayso/internal/secrets"
)

// OpenBrowser starts the first program in $BROWSER that runs, or else the
// system's launcher, and does not wait for it.
func OpenBrowser(url string) error {
	if !isProtected(url) {
		return errors.New("only https and loopback addresses are opened")
	}
	launcher := "xdg-open"
	if runtime.GOOS == "darwin" {
		launcher = "open"
	}
	for _, entry := range append(strings.Split(os.Getenv("BROWSER"), ":"), launcher) {
		words := browserCommand(entry, url)
		command := exec.Command(words[0], words[1:]...)
		command.Env = secrets.Withhold(os.Environ(), nil)
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that Ctrl-C does not close the browser
		if command.Start() == nil {
			go func() { _ = command.Wait() }()
			return nil
		}
	}
	return errors.New("neither $BROWSER nor " + launcher + " could be started")
}

// browserCommand reads one entry of $BROWSER: a program, perhaps with
// arguments, among which %s stands for the address.
func browserCommand(entry, url string) []string {
	words := strings.Fields(entry)
	if _, err := exec.LookPath(entry); err == nil || len(words) == 0 {
		return []string{entry, url}
	}
	if i := slices.IndexFunc(words[1:], func(word string) bool { return strings.Contains(word, "%s") }); i >= 0 {
		words[i+1] = strings.ReplaceAll(words[i+1], "%s", url)
		return words
	}
	return append(words, url)
}
