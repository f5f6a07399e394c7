package provider

import (
	"strings"
	"testing"
)

func TestBadSettingsNameTheFix(t *testing.T) {
	for want, config := range map[string]Config{
		"use http://127.0.0.1:1/v1":  {BaseURL: "http://127.0.0.1:1/v1/chat/completions/"},
		"use http://127.0.0.1:1/api": {BaseURL: "http://127.0.0.1:1/api/responses"},
		"http:// or https://":        {BaseURL: "localhost:8080/v1"},
		"user name or password":      {BaseURL: "http://me:secret@127.0.0.1:1/v1"},
		"query":                      {BaseURL: "http://127.0.0.1:1/v1?key=secret"},
		"unknown API":                {API: "soap"},
		"unknown JSON mode":          {JSONMode: "yaml"},
		"token limit is negative":    {MaxOutputTokens: -1},
		"timeout is negative":        {IdleTimeout: -1},
		"line break":                 {APIKey: "secret\nmore"},
	} {
		_, err := New(config)
		wantText(t, "error", errorText(err), want)
		if strings.Contains(errorText(err), "secret") {
			t.Errorf("%v quotes a secret", err)
		}
	}
}

func TestOnlyOpenAIStartsOnResponses(t *testing.T) {
	for _, c := range []struct {
		config    Config
		responses bool
	}{
		{Config{}, true},
		{Config{BaseURL: "https://eu.api.openai.com/v1/"}, true},
		{Config{API: Chat}, false},
		{Config{BaseURL: "https://api.openai.com.example/v1"}, false},
		{Config{BaseURL: "http://127.0.0.1:1/v1"}, false},
	} {
		if got := c.config.withDefaults().quirks().has(noChat); got != c.responses {
			t.Errorf("%+v: Responses is %v", c.config, got)
		}
	}
}
