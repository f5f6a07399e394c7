package auth

import (
	"context"
	"crypto"
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"time"
)

// clockSkew is how far this machine's clock may be ahead of the vendor's.
const clockSkew = 5 * time.Minute

type claims struct {
	Issuer   string   `json:"iss"`
	Subject  string   `json:"sub"`
	Audience audience `json:"aud"`
	Party    string   `json:"azp"`
	Expiry   float64  `json:"exp"`
	Nonce    string   `json:"nonce"`
	Email    string   `json:"email"`
}

// audience is written as one name or as a list.
type audience []string

func (a *audience) UnmarshalJSON(text []byte) error {
	if text[0] == '"' {
		text = fmt.Appendf(nil, "[%s]", text)
	}
	return json.Unmarshal(text, (*[]string)(a))
}

// verifyIdentity checks an OpenID Connect ID token and returns its email address.
func verifyIdentity(ctx context.Context, token, issuer, clientID, nonce string) (string, error) {
	keys, err := signingKeys(ctx, issuer)
	if err != nil {
		return "", fmt.Errorf("cannot fetch the keys that check the ID token: %w", err)
	}
	c, signed := signedClaims(token, keys)
	var fault string
	switch {
	case !signed:
		fault = "is missing or lacks the vendor's signature"
	case c.Issuer != issuer:
		fault = "is from another issuer"
	case !slices.Contains(c.Audience, clientID) || c.Party != "" && c.Party != clientID:
		fault = "is for another client"
	case c.Nonce != nonce:
		fault = "is from another sign-in"
	case c.Subject == "":
		fault = "names no account"
	case c.Expiry < float64(time.Now().Add(-clockSkew).Unix()):
		fault = "has expired, or this machine's clock is wrong"
	default:
		return printable(c.Email), nil
	}
	return "", fmt.Errorf("the ID token %s; nothing was stored, so sign in again", fault)
}

// signedClaims tries RS256 with each key, so the token's header has no say.
func signedClaims(token string, keys []*rsa.PublicKey) (c claims, ok bool) {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return c, false
	}
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	ok = slices.ContainsFunc(keys, func(key *rsa.PublicKey) bool {
		return rsa.VerifyPKCS1v15(key, crypto.SHA256, digest[:], unbase64(parts[2])) == nil
	}) && json.Unmarshal(unbase64(parts[1]), &c) == nil
	return c, ok
}

func signingKeys(ctx context.Context, issuer string) ([]*rsa.PublicKey, error) {
	discovery, err := fetchJSON[struct {
		KeysURL string `json:"jwks_uri"`
	}](ctx, http.MethodGet, strings.TrimSuffix(issuer, "/")+"/.well-known/openid-configuration", nil)
	if err != nil {
		return nil, err
	}
	if !isProtected(discovery.KeysURL) {
		return nil, errors.New("the vendor names no safe address for them")
	}
	set, err := fetchJSON[struct{ Keys []struct{ Kty, N, E string } }](ctx, http.MethodGet, discovery.KeysURL, nil)
	var keys []*rsa.PublicKey
	for _, key := range set.Keys {
		if key.Kty == "RSA" {
			modulus, exponent := new(big.Int).SetBytes(unbase64(key.N)), new(big.Int).SetBytes(unbase64(key.E))
			keys = append(keys, &rsa.PublicKey{N: modulus, E: int(exponent.Int64())})
		}
	}
	return keys, err
}

// unbase64 returns nil for bad input, which no later check accepts.
func unbase64(text string) []byte {
	decoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil {
		return nil
	}
	return decoded
}
