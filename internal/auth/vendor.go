package auth

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

const appName = "sayso"

// Vendor describes an OAuth server at which sayso is a public client.
type Vendor struct {
	ClientID     string   `json:"clientId"`
	AuthorizeURL string   `json:"authorizeUrl"`
	TokenURL     string   `json:"tokenUrl"`
	DeviceURL    string   `json:"deviceUrl"`
	Scopes       []string `json:"scopes"`
	RedirectPath string   `json:"redirectPath,omitempty"` // "/callback" if empty
	RedirectPort int      `json:"redirectPort,omitempty"` // any free port if 0
	Resource     string   `json:"resource,omitempty"`     // as in RFC 8707

	issuer      string // if set, a sign-in needs an ID token that it signed
	neededScope string // one that the user can withhold, and without which tokens are useless
	registers   bool   // ClientID only opens a registration; the redirect names the client to use
	givesKey    bool   // there is no client, and the code buys an API key
}

// ChatGPT describes Sign in with ChatGPT, as OpenAI offers it to open-source apps.
func ChatGPT() Vendor {
	const planScope = "chatgpt.tokens.use.direct"
	return Vendor{
		ClientID:     "dynamic_agent_client",
		AuthorizeURL: "https://auth.openai.com/api/accounts/authorize",
		TokenURL:     "https://auth.openai.com/api/accounts/oauth/token",
		Scopes:       []string{"openid", "profile", "email", "offline_access", "resource.invoke", planScope},
		RedirectPath: "/auth/callback",
		Resource:     "https://api.openai.com/v1",
		issuer:       "https://auth.openai.com",
		neededScope:  planScope,
		registers:    true,
	}
}

// OpenRouter describes OpenRouter's sign-in, which ends in an API key.
func OpenRouter() Vendor {
	return Vendor{
		AuthorizeURL: "https://openrouter.ai/auth",
		TokenURL:     "https://openrouter.ai/api/v1/auth/keys",
		givesKey:     true,
	}
}

// Check reports the first setting that is missing or unsafe.
func (v Vendor) Check() error {
	switch {
	case v.ClientID == "" && !v.givesKey:
		return errors.New(`"clientId" is missing; register sayso with the vendor as a public client, and give its id`)
	case v.TokenURL == "":
		return errors.New(`"tokenUrl" is missing; give the vendor's token endpoint`)
	case v.AuthorizeURL == "" && v.DeviceURL == "":
		return errors.New(`"authorizeUrl" and "deviceUrl" are both missing; give at least one`)
	case v.RedirectPort < 0 || v.RedirectPort > 65535:
		return errors.New(`"redirectPort" is not a port; give 1 to 65535, or leave it out`)
	case v.RedirectPath != "" && (v.RedirectPath[0] != '/' || !isOneWord(v.RedirectPath) || strings.ContainsAny(v.RedirectPath, "?#%")):
		return errors.New(`"redirectPath" is not a plain path; write it like "/callback"`)
	}
	for _, setting := range [...]struct{ key, address string }{
		{"authorizeUrl", v.AuthorizeURL}, {"tokenUrl", v.TokenURL}, {"deviceUrl", v.DeviceURL},
	} {
		if setting.address != "" && !isProtected(setting.address) {
			return fmt.Errorf("%q is not a safe address; use https://, or http:// on loopback, without a password or # part", setting.key)
		}
	}
	return nil
}

// isProtected reports whether what is sent to address is hidden from the network.
func isProtected(address string) bool {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.Contains(address, "#") {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return u.Scheme == "https" || u.Scheme == "http" && (ip.IsLoopback() || u.Hostname() == "localhost")
}

func (v Vendor) client(id, redirect string) *oauth2.Config {
	return &oauth2.Config{ClientID: id, RedirectURL: redirect, Scopes: v.Scopes, Endpoint: oauth2.Endpoint{
		AuthURL: v.AuthorizeURL, TokenURL: v.TokenURL, DeviceAuthURL: v.DeviceURL,
		// Left to detect the style, oauth2 would send a single-use code twice.
		AuthStyle: oauth2.AuthStyleInParams,
	}}
}

// options adds the resource, which every request must repeat.
func (v Vendor) options(others ...oauth2.AuthCodeOption) []oauth2.AuthCodeOption {
	if v.Resource != "" {
		return append(others, oauth2.SetAuthURLParam("resource", v.Resource))
	}
	return others
}
