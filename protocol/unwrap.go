package protocol

import "strings"

const (
	fence = "```"
	blank = " \t\r\n\ufeff"
)

// reasoningEnds are the marks with which servers close a model's reasoning.
// The opening mark is not needed: some chat templates keep it in the prompt.
var reasoningEnds = [...]string{
	"</think>", "</thinking>", "</reasoning>", "</thought>", "</reflection>", "</seed:think>",
	"[/think]", "◁/think▷", "<|end_of_thought|>", "<|end_thinking|>", "<channel|>",
	"<|channel|>final<|message|>", "<|constrain|>json<|message|>",
}

// afterReasoning returns the text after the first mark that ends reasoning.
func afterReasoning(text string) (answer string, found bool) {
	for i := range len(text) {
		if c := text[i]; c != '<' && c != '[' && c != "◁"[0] {
			continue
		}
		for _, mark := range reasoningEnds {
			if end := i + len(mark); end <= len(text) && strings.EqualFold(text[i:end], mark) {
				return text[end:], true
			}
		}
	}
	return "", false
}

// unfence removes blank space and one code fence around the whole text.
func unfence(text string) string {
	text = strings.Trim(text, blank)
	if !strings.HasPrefix(text, fence) || !strings.HasSuffix(text, fence) {
		return text
	}
	return strings.TrimRight(afterOpeningFence(text), "`"+blank)
}

// afterOpeningFence skips the backticks and the language name after them.
func afterOpeningFence(text string) string {
	text = strings.TrimLeft(text, "` ")
	text = strings.TrimLeftFunc(text, func(r rune) bool {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || r == '5'
	})
	return strings.TrimLeft(text, blank)
}

// escapeLineBreaks turns raw line breaks inside JSON strings into escapes. One
// that follows a backslash has two readings, and is left to fail.
func escapeLineBreaks(text string) string {
	if !strings.ContainsAny(text, "\r\n") {
		return text
	}
	var out strings.Builder
	inString, escaped := false, false
	for i := range len(text) {
		c := text[i]
		switch {
		case escaped:
			escaped = false
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			escaped = true
		case inString && c == '\n':
			out.WriteString(`\n`)
			continue
		case inString && c == '\r':
			out.WriteString(`\r`)
			continue
		}
		out.WriteByte(c)
	}
	return out.String()
}
