package auth

import (
	"cmp"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// chatGPTMock follows OpenAI's documentation of the sign-in.
type chatGPTMock struct {
	sync.Mutex
	vendor     Vendor
	asked      url.Values
	claims     map[string]any // replace the true ones
	scope      string
	badlySigns bool
}

func startChatGPTMock(t *testing.T, key *rsa.PrivateKey) *chatGPTMock {
	m, encode := &chatGPTMock{vendor: ChatGPT()}, base64.RawURLEncoding.EncodeToString
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		m.Lock()
		defer m.Unlock()
		switch {
		case r.URL.Path == "/.well-known/openid-configuration":
			fmt.Fprintf(w, `{"jwks_uri": "%s/keys"}`, m.vendor.issuer)
		case r.URL.Path == "/keys":
			fmt.Fprintf(w, `{"keys": [{"kty": "RSA", "n": %q, "e": "AQAB"}]}`, encode(key.N.Bytes()))
		case r.FormValue("client_id") != "issued" || r.FormValue("resource") != m.vendor.Resource:
			http.Error(w, "", http.StatusBadRequest)
		case r.FormValue("refresh_token") == "SECRET":
			renew(w, r)
		case oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != m.asked.Get("code_challenge"):
			http.Error(w, "", http.StatusBadRequest)
		default:
			claims := map[string]any{"iss": m.vendor.issuer, "aud": "issued", "sub": "1", "email": "a@example.com", "exp": time.Now().Unix() + 60, "nonce": m.asked.Get("nonce")}
			for name, value := range m.claims {
				claims[name] = value
			}
			payload, _ := json.Marshal(claims)
			signed := encode([]byte(`{"alg":"RS256"}`)) + "." + encode(payload)
			digest := sha256.Sum256([]byte(signed))
			signature, _ := rsa.SignPKCS1v15(nil, key, crypto.SHA256, digest[:])
			if m.badlySigns {
				signature[9]++
			}
			fmt.Fprintf(w, `{"access_token": "old", "refresh_token": "SECRET", "scope": %q, "id_token": "%s.%s"}`, cmp.Or(m.scope, m.asked.Get("scope")), signed, encode(signature))
		}
	})
	m.vendor.AuthorizeURL, m.vendor.TokenURL, m.vendor.issuer = base+"/authorize", base+"/token", base
	return m
}

func (m *chatGPTMock) login(t *testing.T, store Store, parameters string) error {
	return store.Login(t.Context(), "acme", m.vendor, Browser, browser(func(address string) {
		m.Lock()
		defer m.Unlock()
		m.asked = queryOf(t, address)
		visit(t, answerTo(t, address, parameters), nil)
	}))
}

func newKey(t *testing.T) *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	return key
}

func TestChatGPTRegistersOnceAndKeepsTheHostID(t *testing.T) {
	m, store := startChatGPTMock(t, newKey(t)), newStore(t)
	wantError(t, m.login(t, store, "code=c"), "names no client id")
	host := m.asked.Get("ext_agent_host_id")
	if !regexp.MustCompile(`^urn:uuid:\w{8}-\w{4}-4\w{3}-[89ab]\w{3}-\w{12}$`).MatchString(host) ||
		!regexp.MustCompile(`^http://127.0.0.1:\d+/auth/callback$`).MatchString(m.asked.Get("redirect_uri")) {
		t.Errorf("asked %v", m.asked)
	}
	signIn := func(parameters, client, hint string) {
		t.Helper()
		must(t, m.login(t, store, parameters))
		if m.asked.Get("client_id") != client || m.asked.Get("agent_name_hint") != hint || m.asked.Get("ext_agent_host_id") != host {
			t.Errorf("asked %v", m.asked)
		}
	}
	signIn("code=c&client_id=issued", "dynamic_agent_client", "sayso")
	signIn("code=c", "issued", "")
	if token, err := store.Token("acme", m.vendor)(t.Context(), "old"); token != "new" || stored(t, store).Account != "a@example.com" {
		t.Errorf("refreshed to %q, %v; stored %+v", token, err, stored(t, store))
	}
	_, err := store.Remove()
	must(t, err)
	signIn("code=c&client_id=issued", "dynamic_agent_client", "sayso")
}

func TestChatGPTNeedsAValidIDTokenAndThePlan(t *testing.T) {
	key := newKey(t)
	for phrase, spoil := range map[string]func(*chatGPTMock){
		"signature":       func(m *chatGPTMock) { m.badlySigns = true },
		"another issuer":  func(m *chatGPTMock) { m.claims = map[string]any{"iss": "other"} },
		"another client":  func(m *chatGPTMock) { m.claims = map[string]any{"aud": []string{"other"}} },
		"another sign-in": func(m *chatGPTMock) { m.claims = map[string]any{"nonce": ""} },
		"no account":      func(m *chatGPTMock) { m.claims = map[string]any{"sub": ""} },
		"expired":         func(m *chatGPTMock) { m.claims = map[string]any{"exp": 1} },
		"your plan":       func(m *chatGPTMock) { m.scope = "openid email" },
	} {
		m, store := startChatGPTMock(t, key), newStore(t)
		spoil(m)
		wantError(t, m.login(t, store, "code=c&client_id=issued"), phrase)
		if got := stored(t, store); got != (Credential{}) {
			t.Errorf("%s: stored %+v", phrase, got)
		}
	}
}

func TestOpenRouterEndsInAKey(t *testing.T) {
	challenges := make(chan string, 1)
	base := serve(t, func(w http.ResponseWriter, r *http.Request) {
		var body map[string]string
		_ = json.NewDecoder(r.Body).Decode(&body)
		if oauth2.S256ChallengeFromVerifier(body["code_verifier"]) != <-challenges || body["code"] != "c" || body["code_challenge_method"] != "S256" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, `{"key": "SECRET"}`)
	})
	vendor := OpenRouter()
	vendor.AuthorizeURL, vendor.TokenURL = base, base
	for flow, prompter := range map[Flow]Prompter{
		Browser: browser(func(address string) {
			challenges <- queryOf(t, address).Get("code_challenge")
			callback := queryOf(t, address).Get("callback_url")
			visit(t, callback+"x?code=stray", nil)
			visit(t, callback+"?code=c", nil)
		}),
		Paste: paster(func(address string) string {
			challenges <- queryOf(t, address).Get("code_challenge")
			if queryOf(t, address).Has("callback_url") {
				t.Error("with a callback, the page shows no code")
			}
			return "c"
		}),
	} {
		store := newStore(t)
		must(t, store.Login(t.Context(), "acme", vendor, flow, prompter))
		source := store.Token("acme", vendor)
		if token, err := source(t.Context(), ""); token != "SECRET" || stored(t, store).Key != token {
			t.Errorf("got %q, %v", token, err)
		}
		_, err := source(t.Context(), "SECRET")
		wantError(t, err, "sayso auth login acme")
	}
}
