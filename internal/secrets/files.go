package secrets

import (
	"bytes"
	"path"
	"slices"
	"strings"
)

var (
	secretNames = [...]string{
		".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".flaskenv",
		"id_rsa*", "id_dsa*", "id_ecdsa*", "id_ed25519*", "ssh_host_*_key",
		"*.pem", "*.key", "*.p8", "*.p12", "*.pfx", "*.ppk", "*.jks", "*.keystore", "*.keytab", "*.kdbx", "*.secret", "*.secrets",
		".netrc", "_netrc", ".npmrc", ".pypirc", ".pgpass", ".my.cnf", ".git-credentials", ".htpasswd", ".vault-token", ".dockercfg", ".s3cfg",
		"credentials", "credentials.json", "credentials.y*ml", "credentials.toml", "credentials.txt", "credentials.ini", "credentials.csv",
		"*[._-]credentials.json", ".credentials*", "secret*.json", "secret*.y*ml", "secret*.toml", "secret*.txt", ".secrets",
		"client_secret*.json", "service[-_]account*.json", "kubeconfig", "*.kubeconfig", "*.tfstate", "*.tfstate.backup", "*.tfvars",
	}
	publicEndings = [...]string{".example", ".sample", ".template", ".dist", ".pub"}
	secretFolders = [...]string{"/.ssh/", "/.aws/", "/.gnupg/", "/.kube/", "/.azure/", "/.config/gcloud/", "/.config/gh/", "/.docker/config.json/", "/.password-store/"}
)

// IsFile reports whether a path's name marks it as holding keys or credentials.
func IsFile(file string) bool {
	file = strings.ToLower(file) // macOS ignores case
	name := path.Base(file)
	if slices.ContainsFunc(publicEndings[:], func(ending string) bool { return strings.HasSuffix(name, ending) }) {
		return false
	}
	return slices.ContainsFunc(secretNames[:], func(pattern string) bool { return matchesName(pattern, name) }) ||
		slices.ContainsFunc(secretFolders[:], func(folder string) bool { return strings.Contains("/"+file+"/", folder) })
}

// findQuotedFiles matches what a search prints of a secret file, as in
// ./api/.env:3:NAME=value. The name stays, so that the model knows what is there.
func findQuotedFiles(text []byte) (spans []span) {
	for from := 0; ; {
		colon := bytes.IndexByte(text[from:], ':')
		if colon < 0 {
			return spans
		}
		colon += from
		file := text[bytes.LastIndexByte(text[:colon], '\n')+1 : colon]
		rest, _, _ := bytes.Cut(text[colon+1:], []byte("\n"))
		from = colon + 1 + len(rest)
		if number, after, found := bytes.Cut(rest, []byte(":")); found && len(bytes.Trim(number, "0123456789")) == 0 {
			rest = after
		}
		if name, value, found := bytes.Cut(rest, []byte("=")); found && len(name) < 64 && len(bytes.Trim(value, "=")) > 0 {
			rest = value
		}
		// A count or an error message is no content, and item.key:value is no path.
		isContent := len(bytes.Trim(rest, "0123456789")) > 0 && text[colon+1] != ' '
		if isContent && len(file) < 4096 && !bytes.Contains(file, []byte(" ")) && isPathOfSecret(string(file)) {
			spans = append(spans, span{from - len(rest), from})
		}
	}
}

func isPathOfSecret(file string) bool {
	name := path.Base(file)
	looksLikePath := name != file || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "id_") || strings.HasSuffix(name, ".pem")
	// Most lines with a colon come from source files, and need not meet the table.
	return looksLikePath && !slices.Contains([]string{".go", ".py", ".js", ".ts", ".c", ".h", ".rs", ".java", ".md"}, path.Ext(name)) && IsFile(file)
}

// matchesName first compares the last bytes, which turns most names away: a
// search asks about every file of a tree.
func matchesName(pattern, name string) bool {
	if last := pattern[len(pattern)-1]; last != '*' && last != ']' && last != name[len(name)-1] {
		return false
	}
	matched, _ := path.Match(pattern, name)
	return matched
}
