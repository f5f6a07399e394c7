package tools

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"sayso/protocol"
)

// webWorld is a network in which every address leads to one loopback server. The name
// inside.example resolves to a private address, and every other to a public one.
type webWorld struct {
	Web
	contacts, requests atomic.Int32
	asked              []protocol.Call
	answer             error
}

func webServe(t *testing.T, handler http.HandlerFunc) *webWorld {
	world := new(webWorld)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		world.requests.Add(1)
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	world.network = &webNetwork{
		lookUp: func(_ context.Context, _, name string) ([]netip.Addr, error) {
			world.contacts.Add(1)
			if name == "inside.example" {
				return []netip.Addr{netip.MustParseAddr("::ffff:127.0.0.1")}, nil
			}
			return []netip.Addr{netip.MustParseAddr("203.0.113.1")}, nil
		},
		dial: func(context.Context, string, string) (net.Conn, error) {
			world.contacts.Add(1)
			return net.Dial("tcp", server.Listener.Addr().String())
		},
		proxy:          func(*http.Request) (*url.URL, error) { return nil, nil },
		connectTimeout: time.Minute, replyTimeout: time.Minute,
	}
	return world
}

func (w *webWorld) run(t *testing.T, call protocol.Call) (string, error) {
	if call.Failure != nil {
		return "", call.Failure
	}
	return call.Run(t.Context(), func(further protocol.Call) error {
		w.asked = append(w.asked, further)
		return w.answer
	})
}

func (w *webWorld) fetch(t *testing.T, address string) (string, error) {
	return w.run(t, w.prepareFetch(fetchInput{URL: address}))
}

func TestFetchNamesItsHostWithoutContact(t *testing.T) {
	world := webServe(t, http.NotFound)
	for _, c := range [][3]string{
		{"HTTPS://Example.COM.:443/a", "example.com", ""}, {"http://example.com:0443", "example.com:443", ""},
		{"http://bücher.example", "xn--bcher-kva.example", ""}, {"http://1password.com", "1password.com", ""},
		{"http://127.1:81", "127.0.0.1:81", "loopback"}, {"http://2130706433", "127.0.0.1", "loopback"},
		{"http://0X7f.0.0.01", "127.0.0.1", "loopback"}, {"http://１２７。0。0。1", "127.0.0.1", "loopback"},
		{"http://[::FFFF:7f00:1]", "127.0.0.1", "loopback"}, {"http://[0::1]:81", "[::1]:81", "loopback"},
		{"http://0", "0.0.0.0", "loopback"}, {"http://app.LocalHost.", "app.localhost", "loopback"},
		{"http://012.0.0.1", "10.0.0.1", "private"}, {"http://[64:ff9b::a00:1]", "[64:ff9b::a00:1]", "private"},
		{"http://wiki", "wiki", "private"}, {"http://nas.local", "nas.local", "private"}, {"http://169.254.1.1", "169.254.1.1", "link-local"},
	} {
		call := world.prepareFetch(fetchInput{URL: c[0]})
		if call.Failure != nil || call.Host != c[1] || !strings.Contains(call.Preview, c[2]) || (call.Preview == "") != (c[2] == "") {
			t.Errorf("%s: %q, %q, %v", c[0], call.Host, call.Preview, call.Failure)
		}
	}
	for _, bad := range []string{"", "example.com", "file:///a", "http://", "http://me:hunter2@example.com", "http://a:99999", "http://1.2.3.4.5", "http://256.1.1.1", "http://a..b", "http://a*b"} {
		if err := world.prepareFetch(fetchInput{URL: bad}).Failure; err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", bad, err)
		}
	}
	if world.contacts.Load() != 0 {
		t.Error("preparing made contact")
	}
}

func TestFetchGivesTextOrSaysWhyNot(t *testing.T) {
	for _, c := range []struct {
		status           int
		kind, body, want string
	}{
		{200, "text/html", "<script>x</script><h1>Hi</h1><a href=b>c</a>", "# Hi\n\n[c](http://site.example/b)"},
		{200, "text/plain; charset=ISO-8859-1", "caf\xe9", "café"},
		{200, "text/html", "<meta charset=shift_jis>\x93\xfa", "日"},
		{200, "text/html", strings.Repeat(" ", 2000) + "é", "é"},
		{200, "application/json", `{"a":"<b>"}`, `{"a":"<b>"}`},
		{200, "application/octet-stream", "package a", "package a"},
		{200, "text/html", "<script>x</script>", "[the page has no text"},
		{200, "application/pdf", "%PDF-1", "error: http://site.example/a?x%20y is binary (application/pdf)"},
		{200, "text/plain", "a\x00b", "error: http://site.example/a?x%20y is binary"},
		{404, "text/html", "<p>Gone fishing", "error: site.example answered 404 Not Found: Gone fishing"},
	} {
		got, err := webServe(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", c.kind)
			w.WriteHeader(c.status)
			fmt.Fprint(w, c.body)
		}).fetch(t, "http://site.example/a?x y")
		if err != nil {
			got = "error: " + err.Error()
		}
		if !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.kind, got, c.want)
		}
	}
}

func TestFetchReachesALoopbackServerOverTheRealNetwork(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }))
	defer server.Close()
	if got, err := (&webWorld{answer: errors.New("asked again")}).fetch(t, server.URL); got != "hello" {
		t.Error(got, err)
	}
}

func TestFetchPartsAddUpToThePage(t *testing.T) {
	page := strings.Repeat("日本語", 300) + strings.Repeat("a line\n", 300)
	world := webServe(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, page) })
	world.Limit = func() int { return 600 }
	for whole := ""; whole != page; {
		got, err := world.run(t, world.prepareFetch(fetchInput{"http://site.example", len(whole)}))
		part, notice, more := strings.Cut(got, "\n[")
		whole += part
		if err != nil || len(got) > 600 || !strings.HasPrefix(page, whole) || more != (whole != page) || more && !strings.HasSuffix(notice, fmt.Sprintf("offset %d]", len(whole))) {
			t.Fatalf("%q, %v", got, err)
		}
	}
	if _, err := world.run(t, world.prepareFetch(fetchInput{"http://site.example", 9999})); err == nil {
		t.Error("an offset past the end passed")
	}
}

func TestFetchEndsAnEndlessOrSilentAnswer(t *testing.T) {
	world := webServe(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/silent" {
			<-r.Context().Done()
			return
		}
		w.Header().Set("Content-Encoding", "gzip")
		for zipped := gzip.NewWriter(w); r.Context().Err() == nil; zipped.Flush() {
			fmt.Fprint(zipped, strings.Repeat("日", 1<<16))
		}
	})
	if got, err := world.run(t, world.prepareFetch(fetchInput{"http://site.example", webMaxBody - 99})); !strings.HasPrefix(got, "日") || !strings.Contains(got, "only the first 5 MiB") {
		t.Errorf("%.300q, %v", got, err)
	}
	world.network.replyTimeout = time.Millisecond
	if _, err := world.fetch(t, "http://site.example/silent"); err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Error(err)
	}
}

func webRedirect(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Set-Cookie", "a=b")
	if to := r.URL.Query().Get("to"); to != "" {
		http.Redirect(w, r, to, http.StatusFound)
		return
	}
	fmt.Fprint(w, "arrived"+r.Header.Get("Cookie")+r.Header.Get("Referer"))
}

func TestFetchAsksBeforeGoingFurther(t *testing.T) {
	refused := errors.New("refused")
	for _, c := range []struct {
		address, host, preview string
		requests               int32
	}{
		{"http://site.example/?to=http://Other.example/", "other.example", "redirects to", 1},
		{"http://site.example/?to=//site.example:81/", "site.example:81", "redirects to", 1},
		{"http://site.example/?to=http://127.1/", "127.0.0.1", "loopback", 1},
		{"http://inside.example:81/", "127.0.0.1:81", "loopback", 0},
	} {
		world := webServe(t, webRedirect)
		world.answer = refused
		_, err := world.fetch(t, c.address)
		if !errors.Is(err, refused) || len(world.asked) != 1 || world.requests.Load() != c.requests {
			t.Fatalf("%s: %v after %d requests", c.address, err, world.requests.Load())
		}
		if call := world.asked[0]; call.Host != c.host || call.Effect != protocol.Network || call.Summary == "" || !strings.Contains(call.Preview, c.preview) {
			t.Errorf("%s: asked %+v", c.address, call)
		}
		world.answer = nil
		if got, err := world.fetch(t, c.address); !strings.HasSuffix(got, "arrived") {
			t.Errorf("%s: %q, %v", c.address, got, err)
		}
	}
	world := webServe(t, webRedirect)
	if got, _ := world.fetch(t, "http://site.example/?to=/b"); got != "[redirected to http://site.example/b]\narrived" || world.asked != nil {
		t.Errorf("within one host: %q, %v", got, world.asked)
	}
	for to, cause := range map[string]string{"file:///a": "cannot be followed", "http://a:b@site.example": "password", "%23again": "more than 10"} {
		world := webServe(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, to, http.StatusFound) })
		if _, err := world.fetch(t, "http://site.example/"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", to, err)
		}
	}
}

func TestFetchUsesAProxyAndStillAsks(t *testing.T) {
	world := webServe(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) })
	world.network.proxy = http.ProxyURL(&url.URL{Scheme: "http", Host: "proxy.example"})
	if got, err := world.fetch(t, "http://inside.example/a"); got != "http://inside.example/a" || len(world.asked) != 1 {
		t.Error(got, err, world.asked)
	}
}

func TestWebSearchThroughSearXNG(t *testing.T) {
	world := webServe(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.RequestURI {
		case "/sx/search?format=json&q=a+%26+b":
			fmt.Fprint(w, `{"results":[{"title":"Vec<T>","url":"https://a.example","content":"one\ntwo"}]}`)
		case "/sx/search?format=json&q=none":
			fmt.Fprint(w, `{"results":[],"unresponsive_engines":[]}`)
		case "/sx/search?format=json&q=down":
			fmt.Fprint(w, `{"results":[],"unresponsive_engines":[["x","timeout"]]}`)
		case "/sx/search?format=json&q=html":
			fmt.Fprint(w, "<html>")
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	})
	if len(world.Tools()) != 1 {
		t.Error("web_search is offered without a service")
	}
	for _, world.SearchURL = range []string{"http://s.example/sx", "http://s.example/sx/search/"} {
		for query, want := range map[string]string{
			"a & b": "1. Vec<T>\nhttps://a.example\none two<nil>", "none": "no results<nil>", "down": "timeout", "html": "in JSON", "off": "search.formats", " ": "query is empty",
		} {
			if got, err := world.run(t, world.prepareSearch(webSearchInput{query})); !strings.Contains(fmt.Sprint(got, err), want) || len(world.Tools()) != 2 {
				t.Errorf("%q: %q, %v", query, got, err)
			}
		}
	}
}

func TestWebSearchThroughBraveKeepsTheKeyHome(t *testing.T) {
	world := webServe(t, func(w http.ResponseWriter, r *http.Request) {
		switch key, query := r.Header.Get("X-Subscription-Token"), r.URL.Query().Get("q"); query {
		case "moved":
			http.Redirect(w, r, "/?q=after", http.StatusTemporaryRedirect)
		case "bad":
			http.Error(w, "wrong key "+key, http.StatusUnprocessableEntity)
		default:
			fmt.Fprintf(w, `{"web":{"results":[{"title":"key=%s.","url":"u","description":"<strong>a</strong>&#x27;s"}]}}`, key)
		}
	})
	world.BraveKey = "dummy-key"
	if call := world.prepareSearch(webSearchInput{"a"}); call.Host != "api.search.brave.com" || call.Summary != "a" {
		t.Errorf("%+v", call)
	}
	world.SearchURL = "http://brave.example/api"
	for query, want := range map[string]string{"a": "1. key=dummy-key.\nu\na's", "moved": "key=.", "bad": "wrong key [masked"} {
		if got, err := world.run(t, world.prepareSearch(webSearchInput{query})); !strings.Contains(fmt.Sprint(got, err), want) {
			t.Errorf("%q: %q, %v", query, got, err)
		}
	}
}

func FuzzWebTarget(f *testing.F) {
	f.Add("http://0x7F.1.:080/a b?c d#e")
	f.Add("https://[::ffff:10.0.0.1]/")
	f.Fuzz(func(t *testing.T, raw string) {
		target, err := parseWebTarget(raw)
		if err != nil || len(target.url.String()) > webMaxURL {
			return
		}
		shown := target.call()
		if again, err := parseWebTarget(shown.Summary); err != nil || again.url.Host != shown.Host || again.port != target.port {
			t.Errorf("%q is shown as %q, which leads elsewhere: %v", raw, shown.Summary, err)
		}
	})
}
