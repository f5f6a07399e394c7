package vetted

import "strings"

// A cursor is the part of a script that a scanner has yet to read.
type cursor struct{ rest string }

// next takes one byte, or returns 0 at the end.
func (c *cursor) next() byte {
	if c.rest == "" {
		return 0
	}
	b := c.rest[0]
	c.rest = c.rest[1:]
	return b
}

func (c *cursor) at(chars string) bool {
	return c.rest != "" && strings.IndexByte(chars, c.rest[0]) >= 0
}

// take takes one byte if it is among chars.
func (c *cursor) take(chars string) bool { return c.at(chars) && c.next() != 0 }

// span takes all the bytes among chars that come next.
func (c *cursor) span(chars string) string {
	start := c.rest
	for c.at(chars) {
		c.next()
	}
	return start[:len(start)-len(c.rest)]
}

// line takes what comes before the next newline.
func (c *cursor) line() string {
	line, _, _ := strings.Cut(c.rest, "\n")
	c.rest = c.rest[len(line):]
	return line
}

// bracket takes a bracket expression whose [ is already taken, and returns what is
// inside. It fails where versions of sed and awk disagree on the end.
func (c *cursor) bracket() (inside string, ok bool) {
	start := c.rest
	c.take("^")
	c.take("]")
	for {
		switch c.next() {
		case 0, '\n':
			return "", false
		case ']':
			return start[:len(start)-len(c.rest)-1], true
		case '\\':
			if c.at("[]") {
				return "", false
			}
			c.take(`\`)
		case '[':
			if c.at(".=") || c.take(":") && (c.span(letters) == "" || !c.take(":") || !c.take("]")) {
				return "", false
			}
		}
	}
}
