package tools

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"sayso/protocol"
)

const webMaxURL = 8 << 10

// A webZone is a part of the network other than the public internet, which is "".
type webZone string

const (
	webLoopback  webZone = "a loopback address: this machine itself"
	webPrivate   webZone = "a private address: a machine on the local network"
	webLinkLocal webZone = "a link-local address, not a public one: cloud machines get their credentials there"
	webReserved  webZone = "a reserved address, not a public one"
)

// webZones is searched in order.
var webZones = [...]struct {
	zone     webZone
	prefixes string
	suffixes string
}{
	{webLoopback, "127.0.0.0/8 0.0.0.0/8 ::1/128 ::/128", "localhost localhost.localdomain ip6-localhost ip6-loopback"},
	{webLinkLocal, "169.254.0.0/16 fe80::/10", "metadata.google.internal"},
	{webPrivate, "10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7 fec0::/10 64:ff9b:1::/48", "local localdomain internal intranet lan home corp home.arpa"},
	{webReserved, "192.0.0.0/24 198.18.0.0/15 224.0.0.0/3 168.63.129.16/32 ff00::/8 100::/64 2001::/32", ""},
}

// webTarget is a URL whose host has one spelling, so that rules, the human and the
// connection all mean the same machine.
type webTarget struct {
	url  *url.URL
	port uint16
}

func parseWebTarget(raw string) (webTarget, error) {
	if len(raw) > webMaxURL {
		return webTarget{}, fmt.Errorf("the URL is longer than %d bytes; shorten it", webMaxURL)
	}
	u, err := url.Parse(strings.TrimSpace(raw))
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "":
		return webTarget{}, errors.New("this is not a valid http or https URL; write one like https://example.com/page")
	case u.User != nil:
		return webTarget{}, errors.New("the URL holds a user name or password, which is never sent; remove all before the @")
	}
	port, err := strconv.ParseUint(cmp.Or(u.Port(), strconv.Itoa(int(webOwnPort(u.Scheme)))), 10, 16)
	if err != nil || port == 0 {
		return webTarget{}, errors.New("the URL's port is not between 1 and 65535; correct it")
	}
	name, err := webCanonicalName(u.Hostname())
	if err != nil {
		return webTarget{}, err
	}
	target := webTarget{u, uint16(port)}
	u.Host, u.Fragment, u.RawQuery = target.hostWith(name), "", webEscapeQuery(u.RawQuery)
	return target, nil
}

// webEscapeQuery escapes what net/url lets through: spaces, which would break the
// request, and other characters, which could hide text from the human.
func webEscapeQuery(query string) string {
	var escaped strings.Builder
	for _, b := range []byte(query) {
		if b <= ' ' || b > '~' {
			fmt.Fprintf(&escaped, "%%%02X", b)
		} else {
			escaped.WriteByte(b)
		}
	}
	return escaped.String()
}

func webOwnPort(scheme string) uint16 {
	if scheme == "https" {
		return 443
	}
	return 80
}

// hostWith joins a name or address to the target's port, as a Call's Host.
func (t webTarget) hostWith(name string) string {
	if strings.Contains(name, ":") {
		name = "[" + name + "]"
	}
	if t.port == webOwnPort(t.url.Scheme) {
		return name
	}
	return fmt.Sprintf("%s:%d", name, t.port)
}

func (t webTarget) call() protocol.Call {
	call := protocol.Call{Effect: protocol.Network, Host: t.url.Host, Summary: t.url.String()}
	if zone := t.zone(); zone != "" {
		call.Preview = fmt.Sprintf("%s is %s.", t.url.Hostname(), zone)
	}
	return call
}

// zone is what the host's spelling alone tells.
func (t webTarget) zone() webZone {
	name := t.url.Hostname()
	if address, err := netip.ParseAddr(name); err == nil {
		return webZoneOf(address)
	}
	for _, row := range webZones {
		for suffix := range strings.FieldsSeq(row.suffixes) {
			if strings.HasSuffix("."+name, "."+suffix) {
				return row.zone
			}
		}
	}
	if !strings.Contains(name, ".") {
		return webPrivate
	}
	return ""
}

func webZoneOf(address netip.Addr) webZone {
	address = address.Unmap().WithZone("")
	for _, row := range webZones {
		for prefix := range strings.FieldsSeq(row.prefixes) {
			if netip.MustParsePrefix(prefix).Contains(address) {
				return row.zone
			}
		}
	}
	// These IPv6 ranges carry an IPv4 address, at the given byte.
	for prefix, at := range map[string]int{"::/96": 12, "::ffff:0:0:0/96": 12, "64:ff9b::/96": 12, "2002::/16": 2} {
		if netip.MustParsePrefix(prefix).Contains(address) {
			return webZoneOf(netip.AddrFrom4([4]byte(address.AsSlice()[at:])))
		}
	}
	return ""
}

func webCanonicalName(host string) (name string, err error) {
	if address, err := netip.ParseAddr(host); err == nil && address.Zone() == "" {
		return address.Unmap().String(), nil
	}
	if name = host; utf8.RuneCountInString(host) != len(host) {
		name, err = idna.Lookup.ToASCII(host)
	}
	name = strings.ToLower(strings.TrimSuffix(name, "."))
	labels := strings.Split(name, ".")
	for _, label := range labels {
		if err != nil || label == "" || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
			return "", fmt.Errorf("%.100q is not a valid host name; correct the URL", host)
		}
	}
	if last := labels[len(labels)-1]; last[0] > '9' || last[0] < '0' || !strings.Contains(last, "0x") && strings.Trim(last, "0123456789") != "" {
		return name, nil
	}
	if address, ok := webParseIPv4(labels); ok {
		return address.String(), nil
	}
	return "", fmt.Errorf("%.100q is not a valid address; correct the URL", host)
}

// webParseIPv4 reads the old spellings that resolvers still take: octal, hexadecimal,
// and a last number that fills the remaining bytes, as in 127.1.
func webParseIPv4(labels []string) (netip.Addr, bool) {
	var bytes [4]byte
	if len(labels) > len(bytes) {
		return netip.Addr{}, false
	}
	for i, label := range labels {
		width := 1
		if i == len(labels)-1 {
			width = len(bytes) - i
		}
		number, err := strconv.ParseUint(label, 0, 8*width)
		if err != nil {
			return netip.Addr{}, false
		}
		for at := i + width - 1; at >= i; at, number = at-1, number>>8 {
			bytes[at] = byte(number)
		}
	}
	return netip.AddrFrom4(bytes), true
}
