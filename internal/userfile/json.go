package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const jsonSpace = " \t\r\n"

// ReadJSON is [ReadText] followed by [DecodeJSON].
func ReadJSON(path string, v any) error {
	text, err := ReadText(path)
	if err != nil {
		return err
	}
	return DecodeJSON(path, text, v)
}

// DecodeJSON stores one JSON value in v. Comments, trailing commas and unknown
// keys are tolerated, a repeated key is not, and text without a value leaves v
// as it is. Errors read "name:LINE: cause; fix".
//
// An error from an UnmarshalJSON method of v has no reliable line. To report
// such an entry, decode it as a [json.RawMessage] and use [ElementLines].
func DecodeJSON(name string, text []byte, v any) error {
	strict := blankExtras(text)
	if len(bytes.Trim(strict, jsonSpace)) == 0 {
		return nil
	}
	if syntaxErr, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(strict, new(json.RawMessage))); ok {
		offset, what := explainSyntax(strict, syntaxErr)
		return faultAt(name, lineAt(strict, offset), what)
	}
	if key, offset, found := repeatedKey(newDecoder(strict)); found {
		return faultAt(name, lineAt(strict, offset), fmt.Sprintf("the key %.60q appears twice in one object; keep one", key))
	}
	err := json.Unmarshal(strict, v)
	if typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return faultAt(name, lineAt(strict, int(typeErr.Offset)-1), explainType(typeErr))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// ElementLines returns the line on which each element of an array starts: the
// top-level array if key is empty, else the one under that top-level key. For
// text that [DecodeJSON] accepts, there is one line for each decoded element.
func ElementLines(text []byte, key string) []int {
	strict := blankExtras(text)
	start := 0
	if key != "" {
		start = -1
		for _, m := range members(strict, '{') {
			// encoding/json ignores a key's case, and its last spelling wins.
			if strings.EqualFold(m.key, key) {
				start = m.offset
			}
		}
	}
	if start < 0 {
		return nil
	}
	var lines []int
	line, counted := 1, 0
	for _, m := range members(strict[start:], '[') {
		line += bytes.Count(strict[counted:start+m.offset], []byte("\n"))
		counted = start + m.offset
		lines = append(lines, line)
	}
	return lines
}

// InsertElement returns text with element put first in the array under a
// top-level key, which is added if need be. All else stays as it was written.
// The text must hold an object that [DecodeJSON] accepts.
func InsertElement(text []byte, key string, element []byte) []byte {
	strict := blankExtras(text)
	for _, m := range members(strict, '{') {
		if strings.EqualFold(m.key, key) && strict[m.offset] == '[' {
			return insertFirst(text, m.offset+1, fmt.Sprintf("\n    %s", element))
		}
	}
	return SetMember(text, key, fmt.Appendf(nil, "[\n    %s\n  ]", element))
}

// SetMember is like [InsertElement], but gives a top-level key a new value.
func SetMember(text []byte, key string, value []byte) []byte {
	strict := blankExtras(text)
	for _, m := range members(strict, '{') {
		if strings.EqualFold(m.key, key) {
			return slices.Concat(text[:m.offset], value, text[m.end:])
		}
	}
	return insertFirst(text, bytes.IndexByte(strict, '{')+1, fmt.Sprintf("\n  %q: %s", key, value))
}

// insertFirst adds to the array or object whose opening bracket ends at offset.
func insertFirst(text []byte, offset int, addition string) []byte {
	if next := bytes.TrimLeft(blankExtras(text)[offset:], jsonSpace); next[0] != ']' && next[0] != '}' {
		addition += ","
	}
	return slices.Concat(text[:offset], []byte(addition), text[offset:])
}

// A member is one value of an object or array.
type member struct {
	key         string
	offset, end int
}

// members lists the values in the object or array with which text starts.
func members(text []byte, opener json.Delim) []member {
	decoder := newDecoder(text)
	if token, _ := decoder.Token(); token != opener {
		return nil
	}
	var list []member
	for decoder.More() {
		var key string
		if opener == '{' {
			token, _ := decoder.Token()
			key, _ = token.(string)
		}
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			break
		}
		list = append(list, member{key, int(decoder.InputOffset()) - len(value), int(decoder.InputOffset())})
	}
	return list
}

// repeatedKey searches the next value, which must be valid JSON.
func repeatedKey(decoder *json.Decoder) (key string, offset int, found bool) {
	opener, _ := decoder.Token()
	if _, nests := opener.(json.Delim); !nests {
		return "", 0, false
	}
	seen := map[string]bool{}
	for decoder.More() {
		if opener == json.Delim('{') {
			token, _ := decoder.Token()
			key, _ = token.(string)
			if seen[key] {
				return key, int(decoder.InputOffset()), true
			}
			seen[key] = true
		}
		if key, offset, found = repeatedKey(decoder); found {
			return key, offset, true
		}
	}
	_, _ = decoder.Token() // the closing bracket
	return "", 0, false
}

func newDecoder(text []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // or a huge number would stop the walk
	return decoder
}

// blankExtras overwrites comments and trailing commas with spaces, in a copy,
// so that offsets and lines stay true.
func blankExtras(text []byte) []byte {
	out := bytes.Clone(text)
	last, comma := byte('['), -1 // the last byte that counts; a comma that follows a value
	for i := 0; i < len(out); i++ {
		c := out[i]
		switch {
		case strings.IndexByte(jsonSpace, c) >= 0:
			continue
		case c == '/':
			length := commentLength(out[i:])
			if length == 0 {
				return out // a syntax error, for the parser to report
			}
			blank(out[i : i+length])
			continue
		case c == '"':
			for i++; i < len(out) && out[i] != '"'; i++ {
				if out[i] == '\\' {
					i++
				}
			}
		case (c == ']' || c == '}') && comma >= 0:
			out[comma] = ' '
		}
		comma = -1
		if c == ',' && strings.IndexByte("[{,:", last) < 0 {
			comma = i
		}
		last = c
	}
	return out
}

// commentLength is 0 unless text starts with a whole comment.
func commentLength(text []byte) int {
	if bytes.HasPrefix(text, []byte("//")) {
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return len(line)
	}
	if body, ok := bytes.CutPrefix(text, []byte("/*")); ok {
		if end := bytes.Index(body, []byte("*/")); end >= 0 {
			return end + len("/**/")
		}
	}
	return 0
}

func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:max(0, min(offset, len(text)))], []byte("\n"))
}
