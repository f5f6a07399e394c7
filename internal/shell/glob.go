package shell

import (
	"os"
	"path"
	"strings"
	"unicode/utf8"

	"sayso/internal/vetted"
)

// glob turns a field into the arguments that the shell would make of it now.
func (a *analyser) glob(f field, dir string) []vetted.Arg {
	switch {
	case f.computed && hasGlob(f.pattern):
		return []vetted.Arg{anything}
	case f.pattern == "" && !f.quoted && !f.computed:
		return nil
	case !hasGlob(f.pattern):
		return []vetted.Arg{{Text: unescape(f.pattern), Computed: f.computed, Splits: f.splits}}
	}
	a.add(Part{Kind: Pattern, Text: unescape(f.pattern), Repeats: a.looping})
	found := []string{""}
	for name := range strings.SplitAfterSeq(f.pattern, "/") {
		var next []string
		for _, parent := range found {
			matches, ok := a.match(dir, parent, name)
			if next = append(next, matches...); !ok || len(next) > maxWords {
				return []vetted.Arg{anything}
			}
		}
		found = next
	}
	var args []vetted.Arg
	for _, file := range found {
		if _, err := os.Lstat(from(dir, file)); err != nil {
			continue
		} else if strings.HasPrefix(file, "-") {
			return []vetted.Arg{anything} // a file that would be taken for a flag
		}
		args = append(args, vetted.Arg{Text: file, Globbed: true})
	}
	if len(args) == 0 {
		return []vetted.Arg{{Text: unescape(f.pattern)}}
	}
	args[0].Globbed = len(args) > 1
	return args
}

// match extends parent by one name of a pattern, with its slash if it has one.
func (a *analyser) match(dir, parent, name string) (matches []string, ok bool) {
	if !hasGlob(name) {
		return []string{parent + unescape(name)}, true
	}
	pattern := strings.TrimSuffix(name, "/")
	slash := name[len(pattern):]
	// Classes are beyond path.Match, and dash has no [^...].
	if strings.Contains(pattern, "[:") || strings.Contains(pattern, "[=") || strings.Contains(pattern, "[.") || strings.Contains(pattern, "[^") ||
		strings.Contains(pattern, "[!") && (strings.Count(pattern, "[") > 1 || strings.Contains(pattern, `\[`)) || !a.spend() {
		return nil, false
	}
	pattern = strings.Replace(pattern, "[!", "[^", 1)
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, false
	}
	entries, _ := os.ReadDir(from(dir, parent))
	names := []string{".", ".."} // which all but the newest shells match with .*
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	dotted := strings.HasPrefix(unescape(pattern), ".")
	for _, name := range names {
		if strings.ContainsAny(pattern, "?[") && len(name) != utf8.RuneCountInString(name) {
			return nil, false // what is one character depends on the locale
		}
		if matched, _ := path.Match(pattern, name); matched && (dotted || name[0] != '.') {
			matches = append(matches, parent+name+slash)
		}
	}
	return matches, true
}

// from joins without cleaning, which would take .. before the links are followed.
func from(dir, file string) string {
	if path.IsAbs(file) {
		return file
	}
	return dir + "/" + file
}

func hasGlob(pattern string) bool {
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*', '?':
			return true
		case '[':
			if strings.Contains(pattern[i:], "]") {
				return true
			}
		}
	}
	return false
}

func unescape(pattern string) string {
	var text strings.Builder
	for i := 0; i < len(pattern); i++ {
		if pattern[i] == '\\' && i+1 < len(pattern) {
			i++
		}
		text.WriteByte(pattern[i])
	}
	return text.String()
}
