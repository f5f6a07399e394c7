package auth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

func (a *attempt) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp4", fmt.Sprintf("127.0.0.1:%d", a.vendor.RedirectPort))
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the browser (%w); close what uses the port, or use --no-browser", err)
	}
	a.redirectTo(listener.Addr().(*net.TCPAddr).Port)
	return listener, nil
}

// awaitBrowser returns the parameters of the browser's redirect.
func (a *attempt) awaitBrowser(ctx context.Context, p Prompter) (url.Values, error) {
	listener, err := a.listen()
	if err != nil {
		return nil, err
	}
	answers := make(chan url.Values, 1)
	server := &http.Server{Handler: a.callback(answers), ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = server.Serve(listener) }()
	defer listener.Close()
	defer server.Close()

	// The address is always shown, since a launcher can fail after it has started.
	address := a.consentURL()
	p.Show("To sign in, open this address in a browser on this machine:\n\n" + address)
	if err := p.Open(address); err != nil {
		p.Show(fmt.Sprintf("No browser was opened (%v). Open the address yourself; sayso is waiting.", err))
	}
	select {
	case answer := <-answers:
		return answer, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// callback passes on the first true answer. Any page or program can reach the
// port, so nothing else may end the wait.
func (a *attempt) callback(answers chan<- url.Values) http.HandlerFunc {
	const page = "sayso has the answer. Close this tab and return to the terminal.\n"
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || !a.isAnswer(r.URL) {
			http.Error(w, "This is not the sign-in that sayso is waiting for.", http.StatusBadRequest)
			return
		}
		// The page is sent whole first, because the answer closes the server.
		w.Header().Set("Content-Type", "text/plain; charset=utf-8")
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		w.Header().Set("Cache-Control", "no-store")
		_, _ = io.WriteString(w, page)
		_ = http.NewResponseController(w).Flush()
		select {
		case answers <- r.URL.Query():
		default:
		}
	}
}

// awaitPaste is awaitBrowser for a browser that cannot reach this machine.
func (a *attempt) awaitPaste(ctx context.Context, p Prompter) (url.Values, error) {
	advice := "The browser then goes to a page that does not load. Copy its whole address."
	question := "Paste the address: "
	switch {
	case a.vendor.givesKey:
		advice, question = "The page then shows a code.", "Paste the code: "
	case a.vendor.RedirectPort != 0:
		a.redirectTo(a.vendor.RedirectPort)
	default:
		listener, err := a.listen() // only to find a port that nothing answers on
		if err != nil {
			return nil, err
		}
		listener.Close()
	}
	p.Show("To sign in, open this address in any browser:\n\n" + a.consentURL() + "\n\n" + advice)
	pasted, err := p.Read(ctx, question)
	if err != nil {
		return nil, fmt.Errorf("nothing was pasted: %w", err)
	}
	return a.parsePaste(pasted)
}

func (a *attempt) parsePaste(text string) (url.Values, error) {
	text = strings.Trim(text, " \t\r\n\"'<>")
	if !isOneWord(text) {
		return nil, errors.New("that is neither an address nor a code; start again and paste just one of them")
	}
	if !strings.Contains(text, "?") && !strings.Contains(text, "://") {
		// PKCE ties a bare code to this attempt. It may be cut from an address.
		if decoded, err := url.PathUnescape(text); err == nil {
			text = decoded
		}
		return url.Values{"code": {text}}, nil
	}
	if !strings.HasPrefix(text, "http://") {
		text = "http://" + text // address bars hide the scheme
	}
	address, err := url.Parse(text)
	if err != nil || !a.isAnswer(address) {
		return nil, errors.New("that address is not the answer to this sign-in; start again and paste the whole address that the browser ends on")
	}
	return address.Query(), nil
}
