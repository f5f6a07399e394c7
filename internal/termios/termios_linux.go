package termios

import "golang.org/x/sys/unix"

const get, set, setAndFlush = unix.TCGETS, unix.TCSETS, unix.TCSETSF

// Disabled is the control character that no key sends.
const Disabled = 0
