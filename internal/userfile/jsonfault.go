package userfile

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unicode/utf8"
)

const wantValue = "a value is missing or misspelled; write text in double quotes, a number, true, false or null"

// syntaxAdvice rewords encoding/json's messages, which quote the input. The
// first phrase found in the message wins.
var syntaxAdvice = [...]struct{ phrase, advice string }{
	{"after top-level value", "more text follows the end of the JSON; remove it, or check the brackets above"},
	{"after object key:value pair", `a comma or } is missing before this point; add it, or write a quote inside text as \"`},
	{"after array element", `a comma or ] is missing before this point; add it, or write a quote inside text as \"`},
	{"after object key", "a colon is missing after a key; add it"},
	{"beginning of object key", "a key in double quotes is expected; add the quotes, or remove a stray comma"},
	{"escape", `a backslash starts an escape that JSON does not have; write a plain backslash as \\`},
	{"in string literal", `text in quotes holds a line break or tab; close the quote, or write \n or \t`},
	{"numeric literal", "a number is malformed; correct it, or put it in double quotes"},
	{"exceeded max depth", "brackets are nested too deeply; check that this is the right file"},
}

// explainSyntax says where a syntax error is and how to mend it.
func explainSyntax(text []byte, err *json.SyntaxError) (offset int, what string) {
	message := err.Error()
	if strings.Contains(message, "unexpected end") {
		return len(bytes.TrimRight(text, jsonSpace)), "the JSON ends too early; add the missing closing quote, ] or }"
	}
	offset = max(0, int(err.Offset)-1)
	if !strings.Contains(message, "escape") {
		switch r, _ := utf8.DecodeRune(text[offset:]); {
		case bytes.HasPrefix(text[offset:], []byte("/*")):
			return offset, "a comment is never closed; end it with */"
		case r == '`':
			return offset, "backquotes are not JSON; remove any Markdown fence, and put text in double quotes"
		case r == '#':
			return offset, "JSON has no # comments; start a comment with //"
		case strings.ContainsRune("'‘’“”„", r):
			return offset, `single or curly quotes do not work in JSON; use straight double quotes (")`
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Z, unicode.Cf):
			return offset, "there is an invisible character, such as a non-breaking space; retype the spaces on this line"
		}
	}
	for _, row := range syntaxAdvice {
		if strings.Contains(message, row.phrase) {
			return offset, row.advice
		}
	}
	return offset, wantValue
}

// explainType says what kind of value belongs where another was found.
func explainType(err *json.UnmarshalTypeError) string {
	where := "here"
	if err.Field != "" {
		where = fmt.Sprintf("in %q", err.Field[strings.LastIndexByte(err.Field, '.')+1:])
	}
	return fmt.Sprintf("found %s %s; write %s instead", foundKind(err.Value), where, wantedKind(err.Type))
}

func foundKind(value string) string {
	switch value {
	case "string":
		return "text"
	case "bool":
		return "true or false"
	case "array":
		return "a list"
	case "object":
		return "an object"
	case "number":
		return "a number"
	}
	return "a number that does not fit" // the description holds the digits
}

func wantedKind(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return wantedKind(t.Elem())
	case reflect.String:
		return "text in double quotes"
	case reflect.Bool:
		return "true or false without quotes"
	case reflect.Slice, reflect.Array:
		return "a list in [ ]"
	case reflect.Struct, reflect.Map:
		return "an object in { }"
	case reflect.Float32, reflect.Float64:
		return "a number without quotes"
	}
	return "a whole number without quotes"
}
