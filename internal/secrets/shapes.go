package secrets

import (
	"bytes"
	"slices"
)

// shortestToken is the length of an AWS key id; all the other shapes are longer.
const shortestToken = 20

var tokenPrefixes = [...]string{
	"sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", // OpenAI, Anthropic and their like; Stripe
	"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
	"xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", // Slack
	"AKIA", "ASIA", "AIza", "GOCSPX-", // AWS, Google
	"hf_", "npm_", "pypi-Ag", "xai-", "gsk_", "dop_v1_", "dckr_pat_", "AGE-SECRET-KEY-",
}

func isTokenByte(b byte) bool { return isWordByte(b) || b == '-' }

// findTokens looks at one byte in twenty until it lands in a long word, which
// keeps a flood of ordinary output cheap.
func findTokens(text []byte) (spans []span) {
	for i := 0; i < len(text); i += shortestToken {
		start, end := i, i
		for start > 0 && isTokenByte(text[start-1]) {
			start--
		}
		for end < len(text) && isTokenByte(text[end]) {
			end++
		}
		if start > 0 && start < end && text[start-1] == '\\' {
			start++ // the n of an escaped line break
		}
		if end-start < shortestToken {
			continue
		}
		if jwtEnd := endOfJWT(text, start); jwtEnd > 0 {
			end = jwtEnd
			spans = append(spans, span{start, end})
		} else if isToken(text[start:end]) {
			spans = append(spans, span{start, end})
		}
		i = end
	}
	return spans
}

func isToken(word []byte) bool {
	return slices.ContainsFunc(tokenPrefixes[:], func(prefix string) bool {
		rest, found := bytes.CutPrefix(word, []byte(prefix))
		if !found {
			return false
		}
		// Names such as npm_config_cache_folder are short plain words strung together.
		parts := bytes.FieldsFunc(rest, func(r rune) bool { return r == '-' || r == '_' })
		return slices.ContainsFunc(parts, func(part []byte) bool {
			return len(part) >= 16 || len(part) >= 8 && bytes.ContainsAny(part, "0123456789")
		})
	})
}

// endOfJWT returns the end of the JSON Web Token at start, or 0.
func endOfJWT(text []byte, start int) int {
	if !bytes.HasPrefix(text[start:], []byte("eyJ")) {
		return 0
	}
	end, dots := start, 0
	for ; end < len(text) && (isTokenByte(text[end]) || text[end] == '.' && dots < 2); end++ {
		if text[end] == '.' {
			dots++
		}
	}
	if dots < 2 {
		return 0
	}
	return end
}

// findPrivateKeys matches the body of a PEM or PGP private key, ended or not.
func findPrivateKeys(text []byte) (spans []span) {
	done := 0
	for at := range occurrences(text, []byte("-----BEGIN ")) {
		label, body, found := bytes.Cut(text[at+len("-----"):], []byte("-----"))
		if !found || at < done || len(label) > 40 || !bytes.Contains(label, []byte("PRIVATE KEY")) {
			continue
		}
		start, end := len(text)-len(body), 0
		body, _, _ = bytes.Cut(body, []byte("-----END "))
		// Source code that only names the header has no long run of base64 after it.
		const keyLine, gapInKey = 16, 120
		for i, run := 0, 0; i < len(body) && i-end < gapInKey+run; i++ {
			if b := body[i]; isWordByte(b) && b != '_' || b == '+' || b == '/' || b == '=' {
				if run++; run >= keyLine {
					end = i + 1
				}
			} else {
				run = 0
			}
		}
		if end == 0 {
			continue
		}
		if len(body)-end < gapInKey && start+len(body) < len(text) {
			end = len(bytes.TrimRight(body, "\n")) // the short last line
		}
		done = start + end
		spans = append(spans, span{start + len(body) - len(bytes.TrimLeft(body, "\n")), done})
	}
	return spans
}

// findURLPasswords matches the password in scheme://user:password@host.
func findURLPasswords(text []byte) (spans []span) {
	const longestLogin = 512
	for at := range occurrences(text, []byte("://")) {
		login := text[at+len("://") : min(len(text), at+longestLogin)]
		if end := bytes.IndexAny(login, "@/ \t\n\"'"); end >= 0 && login[end] == '@' {
			user, password, _ := bytes.Cut(login[:end], []byte(":"))
			if placeholder := bytes.ContainsAny(password, "${<*"); !placeholder && !isCommon(string(password), true) {
				start := at + len("://") + len(user) + 1
				spans = append(spans, span{start, start + len(password)})
			}
		}
	}
	return spans
}
