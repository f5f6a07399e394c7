package termios

import "golang.org/x/sys/unix"

const get, set, setAndFlush = unix.TIOCGETA, unix.TIOCSETA, unix.TIOCSETAF

// Disabled is the control character that no key sends.
const Disabled = 0xff
