package auth

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"
	"github.com/zitadel/oidc/v3/pkg/oidc"
	"github.com/zitadel/oidc/v3/pkg/op"
)

// realServer is zitadel/oidc's OpenID provider, which shares no code with sayso.
type realServer struct {
	*storage.Storage
	vendor    Vendor
	refreshes atomic.Int32
}

type deviceCapable struct{ op.Client }

func (c deviceCapable) GrantTypes() []oidc.GrantType {
	return append(c.Client.GrantTypes(), oidc.GrantTypeDeviceCode)
}

func (s *realServer) GetClientByClientID(ctx context.Context, id string) (op.Client, error) {
	client, err := s.Storage.GetClientByClientID(ctx, id)
	return deviceCapable{client}, err
}

// CreateAccessAndRefreshTokens records the client of a device grant, which the
// example's storage forgets, so that its tokens can be refreshed.
func (s *realServer) CreateAccessAndRefreshTokens(ctx context.Context, request op.TokenRequest, current string) (string, string, time.Time, error) {
	if device, ok := request.(*op.DeviceAuthorizationState); ok {
		request = &storage.AuthRequest{ApplicationID: device.ClientID, UserID: device.Subject, Scopes: device.Scopes}
	}
	return s.Storage.CreateAccessAndRefreshTokens(ctx, request, current)
}

func startRealServer(t *testing.T) *realServer {
	server := httptest.NewUnstartedServer(nil)
	issuer := "http://" + server.Listener.Addr().String()
	s := &realServer{
		Storage: storage.NewStorageWithClients(storage.NewUserStore(issuer), map[string]*storage.Client{
			"sayso-test": storage.NativeClient("sayso-test", "http://127.0.0.1/callback"),
		}),
		vendor: Vendor{
			ClientID: "sayso-test", AuthorizeURL: issuer + "/auth", TokenURL: issuer + "/oauth/token", DeviceURL: issuer + "/device_authorization",
			Scopes: []string{"openid", "email", "offline_access"}, issuer: issuer,
		},
	}
	provider := exampleop.SetupServer(issuer, s, slog.New(slog.DiscardHandler), false)
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("grant_type") == "refresh_token" {
			s.refreshes.Add(1)
		}
		provider.ServeHTTP(w, r)
	})
	server.Start()
	t.Cleanup(server.Close)
	return s
}

// consent fills in the login form and returns where the server then redirects.
func (s *realServer) consent(t *testing.T, address string) string {
	form := visit(t, address, nil)
	page, err := url.Parse(form)
	must(t, err)
	login := url.Values{"username": {"test-user2"}, "password": {"verysecure"}, "id": {page.Query().Get("authRequestID")}}
	return visit(t, visit(t, form, login), nil)
}

func (s *realServer) signIn(t *testing.T) Store {
	store := newStore(t)
	must(t, store.Login(t.Context(), "acme", s.vendor, Browser, browser(func(address string) { visit(t, s.consent(t, address), nil) })))
	return store
}

// wantAccepted asks the server itself whether the token is good.
func (s *realServer) wantAccepted(t *testing.T, token string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.vendor.issuer+"/userinfo", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		t.Fatalf("the server refuses the token: %s", response.Status)
	}
}

// wantSignedIn checks the stored token, and the one that replaces it.
func (s *realServer) wantSignedIn(t *testing.T, store Store) {
	t.Helper()
	source := store.Token("acme", s.vendor)
	first, err := source(t.Context(), "")
	must(t, err)
	s.wantAccepted(t, first)
	before := s.refreshes.Load()
	second, err := source(t.Context(), first)
	must(t, err)
	s.wantAccepted(t, second)
	if second == first || s.refreshes.Load() != before+1 {
		t.Error("a rejected token was not replaced by one refresh")
	}
}

func TestRealServerBrowser(t *testing.T) {
	server := startRealServer(t)
	server.wantSignedIn(t, server.signIn(t))
}

func TestRealServerPaste(t *testing.T) {
	server := startRealServer(t)
	for name, cut := range map[string]func(string) string{
		"address":        func(address string) string { return " " + address + "\r\n" },
		"without scheme": func(address string) string { return strings.TrimPrefix(address, "http://") },
		"code":           func(address string) string { return queryOf(t, address).Get("code") },
	} {
		t.Run(name, func(t *testing.T) {
			store := newStore(t)
			must(t, store.Login(t.Context(), "acme", server.vendor, Paste, paster(func(address string) string { return cut(server.consent(t, address)) })))
			server.wantSignedIn(t, store)
		})
	}
}

func TestRealServerRefusesTheCodeOfAnotherAttempt(t *testing.T) {
	server, store := startRealServer(t), newStore(t)
	server.vendor.RedirectPort = 49999 // the same in both attempts, so only PKCE differs; Paste never listens
	var code string
	wantError(t, store.Login(t.Context(), "acme", server.vendor, Paste, paster(func(address string) string {
		code = queryOf(t, server.consent(t, address)).Get("code")
		return ""
	})), "neither an address nor a code")
	wantError(t, store.Login(t.Context(), "acme", server.vendor, Paste, paster(func(string) string { return code })), "invalid_grant")
}

func TestRealServerDevice(t *testing.T) {
	for _, answer := range []string{"allow", "deny"} {
		t.Run(answer, func(t *testing.T) {
			t.Parallel() // the server asks for five seconds between polls
			server, store := startRealServer(t), newStore(t)
			err := store.Login(t.Context(), "acme", server.vendor, Device, Prompter{Show: func(text string) {
				code := text[strings.LastIndexByte(text, ' ')+1:]
				if answer == "deny" {
					must(t, server.DenyDeviceAuthorization(t.Context(), code))
				} else {
					must(t, server.CompleteDeviceAuthorization(t.Context(), code, "id2"))
				}
			}})
			if answer == "deny" {
				wantError(t, err, "declined")
				return
			}
			must(t, err)
			server.wantSignedIn(t, store)
		})
	}
}

func TestRealServerSpentRefreshTokenAsksForLogin(t *testing.T) {
	server := startRealServer(t)
	store := server.signIn(t)
	spent := stored(t, store)
	server.wantSignedIn(t, store)
	must(t, store.put(spent))
	_, err := store.Token("acme", server.vendor)(t.Context(), spent.Access)
	wantError(t, err, "run `sayso auth login acme`")
}

// TestMain lets the test binary act as one of several racing processes.
func TestMain(m *testing.M) {
	path := os.Getenv("AUTH_TEST_STORE")
	if path == "" {
		os.Exit(m.Run())
	}
	c, _, readErr := Store(path).Get("acme")
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	token, err := Store(path).Token("acme", Vendor{ClientID: c.ClientID, TokenURL: c.TokenURL, DeviceURL: c.TokenURL})(context.Background(), c.Access)
	if err := errors.Join(readErr, err); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	fmt.Print(token)
}

func TestRealServerRacingProcessesRefreshOnce(t *testing.T) {
	server := startRealServer(t)
	store := server.signIn(t)
	type racer struct {
		*exec.Cmd
		gate   io.Closer
		output *bufio.Reader
	}
	var racers []racer
	for range 6 {
		command := exec.CommandContext(t.Context(), os.Args[0])
		command.Env, command.Stderr = []string{"AUTH_TEST_STORE=" + string(store), "GOCOVERDIR=" + t.TempDir()}, os.Stderr
		gate, err := command.StdinPipe()
		must(t, err)
		pipe, err := command.StdoutPipe()
		must(t, err)
		must(t, command.Start())
		output := bufio.NewReader(pipe)
		_, err = output.ReadString('\n')
		must(t, err)
		racers = append(racers, racer{command, gate, output})
	}
	for _, r := range racers {
		r.gate.Close()
	}
	for _, r := range racers {
		token, err := io.ReadAll(r.output)
		must(t, errors.Join(err, r.Wait()))
		if string(token) != stored(t, store).Access {
			t.Error("a process has another token than the stored one")
		}
	}
	if n := server.refreshes.Load(); n != 1 {
		t.Errorf("%d refreshes, want 1", n)
	}
	server.wantSignedIn(t, store)
}
