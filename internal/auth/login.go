package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// loginTimeout leaves time to find a password and a second factor.
const loginTimeout = 15 * time.Minute

var errTimedOut = errors.New("the sign-in was not finished in time; run the command again")

// Flow is the way in which the user's consent reaches sayso.
type Flow int

const (
	// Browser waits on loopback for the browser's redirect.
	Browser Flow = iota
	// Paste has the user carry the redirect back from a browser anywhere.
	Paste
	// Device shows a code to enter on the vendor's site.
	Device
)

// Prompter is how a sign-in talks to the user. Texts have no final line break.
type Prompter struct {
	Show func(text string)
	Open func(url string) error                                     // for Browser
	Read func(ctx context.Context, question string) (string, error) // for Paste
}

// Login signs in and stores the result. If it fails, what the provider had stays.
func (s Store) Login(ctx context.Context, provider string, vendor Vendor, flow Flow, p Prompter) error {
	ctx, cancel := context.WithTimeout(withClient(ctx), loginTimeout)
	defer cancel()
	credential, err := s.obtain(ctx, provider, vendor, flow, p)
	if deadline, _ := ctx.Deadline(); err != nil && !time.Now().Before(deadline) {
		err = errTimedOut
	}
	if err != nil {
		return fmt.Errorf("signing in to %s: %w", provider, err)
	}
	credential.Provider = provider
	return s.put(credential)
}

func (s Store) obtain(ctx context.Context, provider string, vendor Vendor, flow Flow, p Prompter) (Credential, error) {
	if err := vendor.Check(); err != nil {
		return Credential{}, err
	}
	// An unreadable store is reported before the user has gone to any trouble.
	previous, _, err := s.Get(provider)
	switch {
	case err != nil:
		return Credential{}, err
	case flow == Device && vendor.DeviceURL == "":
		return Credential{}, errors.New("it has no device sign-in; leave out --device, or use --no-browser")
	case flow == Device:
		return deviceLogin(ctx, vendor, p)
	case vendor.AuthorizeURL == "":
		return Credential{}, errors.New("it has no browser sign-in; use --device")
	}
	a := &attempt{vendor: vendor, clientID: vendor.ClientID, state: rand.Text(), nonce: rand.Text(), verifier: oauth2.GenerateVerifier()}
	if vendor.registers {
		if previous.TokenURL == vendor.TokenURL {
			a.clientID = cmp.Or(previous.ClientID, a.clientID)
		}
		if a.hostID, err = s.hostID(); err != nil {
			return Credential{}, err
		}
	}
	await := a.awaitBrowser
	if flow == Paste {
		await = a.awaitPaste
	}
	answer, err := await(ctx, p)
	if err != nil {
		return Credential{}, err
	}
	return a.redeem(ctx, answer)
}

// hostID names this installation with a random UUID, made on first use.
func (s Store) hostID() (id string, err error) {
	err = s.update(func(stored *contents) error {
		var b [16]byte
		_, _ = rand.Read(b[:]) // never fails
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		id = cmp.Or(stored.HostID, fmt.Sprintf("urn:uuid:%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		stored.HostID = id
		return nil
	})
	return id, err
}

func deviceLogin(ctx context.Context, vendor Vendor, p Prompter) (Credential, error) {
	client := vendor.client(vendor.ClientID, "")
	device, err := client.DeviceAuth(ctx, vendor.options()...)
	if err != nil {
		return Credential{}, explain(err)
	}
	address := cmp.Or(device.VerificationURI, device.VerificationURIComplete)
	if device.DeviceCode == "" || device.UserCode == "" || address == "" || device.Interval < 0 || device.Interval > 3600 {
		return Credential{}, errors.New(`the vendor sent no usable device code; check "deviceUrl"`)
	}
	p.Show(fmt.Sprintf("Open %s on any device and enter the code %s", printable(address), printable(device.UserCode)))
	token, err := client.DeviceAccessToken(ctx, device, vendor.options()...)
	if err != nil && !device.Expiry.IsZero() && !time.Now().Before(device.Expiry) {
		return Credential{}, errTimedOut
	}
	if err != nil {
		return Credential{}, explain(err, device.DeviceCode)
	}
	return vendor.accept(token, vendor.ClientID)
}

// accept turns the tokens of a new sign-in into a credential.
func (v Vendor) accept(token *oauth2.Token, clientID string) (Credential, error) {
	// A server may leave the scopes out when it grants all that were asked for.
	granted, listed := token.Extra("scope").(string)
	if v.neededScope != "" && listed && !slices.Contains(strings.Fields(granted), v.neededScope) {
		return Credential{}, errors.New("the use of your plan was not allowed; sign in again and allow it, or use an API key")
	}
	if !isOneWord(token.AccessToken) {
		return Credential{}, errors.New(`the vendor sent a malformed access token; check "tokenUrl"`)
	}
	return Credential{ClientID: clientID, TokenURL: v.TokenURL}.with(token), nil
}

func (c Credential) with(token *oauth2.Token) Credential {
	c.Access, c.Refresh = token.AccessToken, cmp.Or(token.RefreshToken, c.Refresh)
	c.Issued, c.Expiry = time.Now().UTC(), token.Expiry.UTC()
	return c
}
