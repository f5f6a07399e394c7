package route

import (
	"slices"
	"strings"
	"unicode"
)

// quoted stands in for quoted text, which is data.
const quoted = "_"

type words []string

func (w words) String() string { return strings.Join(w, " ") }

type clause struct {
	words words
	opens bool // it starts a sentence
}

// prose returns what the user says, in lower case, without what they pasted.
// If a fence is never closed, it may hide an instruction, and whole is false.
func prose(task string) (text string, whole bool) {
	var out strings.Builder
	fence, inLog := "", false
	for line := range strings.Lines(task) {
		trimmed := strings.TrimSpace(line)
		if fence == "" {
			if inLog = isPasted(line, inLog); inLog {
				continue
			}
		}
		for trimmed != "" {
			if fence != "" {
				var closed bool
				if _, trimmed, closed = strings.Cut(trimmed, fence); closed {
					fence = ""
				}
				continue
			}
			mark := "```"
			if strings.HasPrefix(trimmed, "~~~") {
				mark = "~~~"
			}
			before, after, opened := strings.Cut(trimmed, mark)
			unquote(&out, strings.ReplaceAll(strings.ToLower(before), "’", "'"))
			out.WriteByte('\n')
			if trimmed = after; opened {
				fence = mark
			}
		}
	}
	return out.String(), fence == ""
}

// isPasted recognises a line of a log, a trace or a quotation.
func isPasted(line string, inLog bool) bool {
	trimmed := strings.TrimSpace(line)
	if trimmed == "" || strings.Contains(trimmed, "```") {
		return false
	}
	v := vocabulary()
	lower := strings.ToLower(trimmed)
	indented := line[0] == ' ' || line[0] == '\t'
	if (!inLog || !indented) && !v.logLine.MatchString(lower[:min(len(lower), 80)]) {
		return false
	}
	// People type their request straight after what they pasted.
	tail := words(strings.FieldsFunc(lower[max(0, len(lower)-60):], func(r rune) bool { return !unicode.IsLetter(r) }))
	return v.appeal.find(tail) == ""
}

// unquote copies a line with each quotation replaced by one word.
func unquote(out *strings.Builder, line string) {
	const openers, closers = "\"`'“‘«", "\"`'”'»"
	var unclosed [6]bool // keeps the search linear
	text := []rune(line)
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && (unicode.IsLetter(text[i]) || unicode.IsDigit(text[i]))
	}
	for i := 0; i < len(text); i++ {
		if kind := slices.Index([]rune(openers), text[i]); kind >= 0 && !unclosed[kind] && !inWord(i-1) {
			closer, end := []rune(closers)[kind], i+1
			for end < len(text) && (text[end] != closer || closer == '\'' && inWord(end+1)) {
				end++
			}
			if unclosed[kind] = end == len(text); !unclosed[kind] {
				out.WriteString(quoted)
				i = end
				continue
			}
		}
		out.WriteRune(text[i])
	}
}

// split cuts prose at punctuation and at the words that join clauses.
func split(text string) []clause {
	var clauses []clause
	current := clause{opens: true}
	cut := func(sentence bool) {
		if len(current.words) > 0 {
			clauses = append(clauses, current)
			current = clause{}
		}
		current.opens = current.opens || sentence
	}
	spaced := strings.NewReplacer("()", "", "?", "? ", "!", "! ", ";", "; ", ",", ", ", "—", " - ", "–", " - ", "…", ". ", "...", ". ", "(", " , ", ")", " , ", ">", " > ")
	for line := range strings.Lines(spaced.Replace(text)) {
		for field := range strings.FieldsSeq(line) {
			word := strings.Trim(field, ".,;:?!*\"'")
			if vocabulary().joint.at(words{word}) > 0 {
				cut(false)
			} else if word != "" {
				current.words = append(current.words, strings.ReplaceAll(word, "'", ""))
			}
			if last := field[len(field)-1]; strings.IndexByte(".?!;:,", last) >= 0 {
				cut(last != ',')
			}
		}
		cut(true)
	}
	return clauses
}
