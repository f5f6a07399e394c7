package secrets

import (
	"net/url"
	"slices"
	"strings"
)

var (
	secretWords = [...]string{"KEY", "KEYS", "PASS", "PWD", "PAT", "AUTH", "DSN", "COOKIE", "SALT", "WEBHOOK"}
	secretParts = [...]string{"TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "APIKEY"}
	// A name that ends so says where a secret is, or how it is used.
	harmlessEnds = [...]string{"SOCK", "FILE", "PATH", "DIR", "MS", "TOKENS", "PARALLELISM"}
	commonValues = [...]string{
		"postgres", "postgresql", "password", "localhost", "127.0.0.1", "changeme", "development", "production",
		"username", "database", "disabled", "undefined", "administrator",
	}
)

// LooksSecret reports whether a variable's name says that it holds a secret.
func LooksSecret(name string) bool {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return r == '_' || r == '-' || r == '.' })
	if len(words) == 0 || name == "PWD" || slices.Contains(harmlessEnds[:], words[len(words)-1]) {
		return false
	}
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(secretWords[:], word) ||
			slices.ContainsFunc(secretParts[:], func(part string) bool { return strings.Contains(word, part) })
	})
}

// isCommon reports whether a value would turn up in text that has nothing to do with it.
func isCommon(value string, secretName bool) bool {
	const longestName = 16
	switch {
	case len(value) < shortestSecret || slices.Contains(commonValues[:], strings.ToLower(value)) || strings.HasPrefix(value, "-----"):
		return true
	case secretName:
		return false
	case len(value) <= longestName && strings.Trim(value, "abcdefghijklmnopqrstuvwxyz-_. ") == "" && !LooksSecret(value):
		return true
	case strings.ContainsAny(value[:1], "./~") && strings.Trim(strings.ToLower(value), "abcdefghijklmnopqrstuvwxyz-_./~") == "":
		return true
	}
	address, err := url.Parse(value)
	return err == nil && address.Host != "" && address.User == nil && address.RawQuery == "" && len(address.Path) < shortestSecret
}

// isPlainSetting reports whether a variable's name says that its value is a name too.
func isPlainSetting(name string) bool {
	last := strings.ToUpper(name[strings.LastIndexByte(name, '_')+1:])
	return !LooksSecret(name) && slices.Contains([]string{"MODEL", "NAME", "HOST", "ENV", "REGION", "VERSION", "LEVEL", "DIR", "PATH", "TZ", "LANG"}, last)
}
