package provider

import (
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"sayso/internal/mockmodel"
)

const dummyKey = "sk-dummy/0123456789"

func TestEchoedKeyReachesNoErrorNoticeOrLog(t *testing.T) {
	eachWire(t, func(t *testing.T, api API) {
		server := mockmodel.New(t,
			func(x *exchange) { x.StreamError("server_error", "saw "+dummyKey) },
			mockmodel.Fail(500, strings.Repeat("x", maxDetailRunes-14)+dummyKey),
			mockmodel.Fail(401, `{"error":"bad key \u001b[2J`+strings.ReplaceAll(dummyKey, "/", `\/`)+`"}`),
		)
		var log strings.Builder
		logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
		_, shown, err := ask(t, connect(t, server.URL, Config{API: api, APIKey: dummyKey, Log: logger}))
		for what, text := range map[string]string{"error": errorText(err), "notices": shown.notices, "log": log.String()} {
			if strings.Contains(text, "sk-dummy") || strings.Contains(text, "\x1b") || !strings.Contains(text, "[key]") {
				t.Errorf("%s: %q", what, text)
			}
		}
		for _, want := range []string{"Be brief.", "401 Unauthorized", "server_error"} {
			wantText(t, "log", log.String(), want)
		}
	})
}

func TestRedirectIsFollowedOnlyOnTheSameServerAndWithoutAKey(t *testing.T) {
	redirect := func(to string) mockmodel.Turn {
		return func(x *exchange) {
			withHeader("Location", to+x.Path, mockmodel.Fail(http.StatusTemporaryRedirect, ""))(x)
		}
	}
	eachWire(t, func(t *testing.T, api API) {
		elsewhere := mockmodel.New(t, sayGood)
		server := mockmodel.New(t, redirect(""), sayGood, redirect(strings.TrimSuffix(elsewhere.URL, "/v1")))
		for _, config := range []Config{{API: api, APIKey: dummyKey}, {API: api, Header: http.Header{"X-Pass": {dummyKey}}}} {
			moved := mockmodel.New(t, redirect(""), sayGood)
			_, _, err := ask(t, connect(t, moved.URL, config))
			wantText(t, "error", errorText(err), "redirect was not followed")
		}
		client := connect(t, server.URL, Config{API: api})
		mustAsk(t, client)
		_, _, err := ask(t, client)
		wantText(t, "error", errorText(err), elsewhere.URL)
		if n := len(elsewhere.Requests()); n != 0 {
			t.Errorf("another port got %d requests", n)
		}
	})
}
