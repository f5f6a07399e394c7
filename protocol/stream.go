package protocol

import (
	"encoding/json"
	"strings"
	"unicode/utf8"
)

// MessageStream picks the text of "message" out of a reply that is still
// arriving, so that the human can read along. It is for display only: Parse
// decides what the reply means. The zero value is ready for one reply.
type MessageStream struct {
	pending  string
	inString bool
	done     bool
}

// Write takes the next piece of the reply and returns the message text that it
// completes, if any.
func (m *MessageStream) Write(piece string) string {
	if m.done {
		return ""
	}
	m.pending += piece
	if !m.inString && !m.findMessage() {
		return ""
	}
	end, closed := wholeCharacters(m.pending)
	var text string
	err := json.Unmarshal([]byte(escapeLineBreaks(`"`+m.pending[:end]+`"`)), &text)
	m.pending, m.done = m.pending[end:], closed || err != nil
	return text
}

// findMessage advances to just inside the message's opening quote.
func (m *MessageStream) findMessage() bool {
	// Long enough for an opening fence, the first key and the space between.
	const lookBack = 256
	rest, found := cutMessageKey(m.pending)
	if answer, ended := afterReasoning(m.pending); !found && ended {
		m.pending = answer
		rest, found = cutMessageKey(answer)
	}
	switch {
	case found:
		m.pending, m.inString = rest, true
	case len(m.pending) > 2*lookBack:
		// The dash keeps what is left from passing for the start of the reply.
		m.pending = "-" + m.pending[len(m.pending)-lookBack:]
	}
	return found
}

func cutMessageKey(text string) (rest string, found bool) {
	if text = strings.TrimLeft(text, blank); strings.HasPrefix(text, fence) {
		text = afterOpeningFence(text)
	}
	for _, token := range []string{"{", `"message"`, ":", `"`} {
		if text, found = strings.CutPrefix(strings.TrimLeft(text, blank), token); !found {
			return "", false
		}
	}
	return text, true
}

// wholeCharacters measures how much of a JSON string's body can be decoded
// now, and reports whether the closing quote comes next.
func wholeCharacters(body string) (end int, closed bool) {
	for end < len(body) {
		rest, size := body[end:], 2
		switch {
		case rest[0] == '"':
			return end, true
		case !utf8.FullRuneInString(rest):
			return end, false
		case rest[0] != '\\':
			_, size = utf8.DecodeRuneInString(rest)
		case len(rest) >= 4 && strings.EqualFold(rest[:3], `\ud`) && strings.ContainsRune("89abAB", rune(rest[3])):
			size = len(`\ud83d\ude00`) // a surrogate pair
		case strings.HasPrefix(rest, `\u`):
			size = len(`\u00e9`)
		}
		if size > len(rest) {
			break
		}
		end += size
	}
	return end, false
}
