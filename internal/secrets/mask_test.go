package secrets

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMasking(t *testing.T) {
	var m Masker
	m.AddEnvironment([]string{"DEPLOY_TOKEN=dummy\"value-1", "PGPASSWORD=postgres", "HOME=/home/someone", "SSH_AUTH_SOCK=/tmp/agent.1234", "PWD=/srv/project"})
	m.Add("DEBUG", "true")
	m.Add("APP_NAME", "my-project")
	m.Add("DATA_DIR", "./data/raw/images/small")
	m.Add("NODE_ENV", "development")
	m.Add("DATABASE_URL", "postgres://app:dummy-pass-2@db/app")
	m.Add("SIGNING_KEY", "first-dummy-line\nsecond-dummy-line")
	body := strings.Repeat("QUJD", 16)
	// A § marks what must be hidden. The tokens are put together here so that scanners let this file be.
	for _, marked := range []string{
		`x §dummy"value-1§ y §dummy\"value-1§`,
		"PGPASSWORD=§postgres§ but postgres is up",
		`{"DEBUG": "§true§", "ok": true} MY_DEBUG=true DEBUG=trueish`,
		"NODE_ENV = '§development§' in development",
		"my-project ./data/raw/images/small /home/someone /tmp/agent.1234 /srv/project",
		"§postgres://app:dummy-pass-2@db/app§ and §dummy-pass-2§",
		"§second-dummy-line§",
		"./api/.env.local:3:KEY=§unknown value§\nid_rsa:§QUJD==§\n.env:2\n.env: No such file\nitem.key:value\nmain.go:1:x=y",
		"key=§sk-" + "proj-" + strings.Repeat("a1", 12) + "§.",
		`"a\n§ghp` + "_" + strings.Repeat("A", 36) + `§"`,
		"§AKIA" + strings.Repeat("X", 16) + "§",
		"Bearer §eyJ" + strings.Repeat("a", 20) + ".eyJb.c-d§.",
		"sk-learn-is-a-python-library npm_config_cache_folder task-0123456789abcdef0123",
		"-----BEGIN RSA PRIVATE" + " KEY-----\n§" + body + "\n" + body + "\nQQ==§\n-----END RSA PRIVATE KEY-----\n",
		"-----BEGIN PRIVATE" + " KEY-----\n§" + body + "§\n",
		`if line == "-----BEGIN PRIVATE` + ` KEY-----" {`,
		"-----BEGIN CERTIFICATE-----\n" + body + "\n-----END CERTIFICATE-----\n",
		"https://me:§dummy-pass-3§@example.com https://user:password@host https://u:${PASSWORD}@h http://h:8080/a@b",
	} {
		parts := strings.Split(marked, "§")
		text := strings.Join(parts, "")
		for i := 1; i < len(parts); i += 2 {
			parts[i] = Mark
		}
		if got, want := m.MaskString(text), strings.Join(parts, ""); got != want || m.MaskString(got) != got {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

func TestNoSecretSurvivesWhereverItStands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m Masker
		value := rapid.StringMatching(`[A-Z0-9]{8,20}`).Draw(t, "value")
		token := "ghp_" + rapid.StringMatching(`[A-Za-z0-9]{16,40}`).Draw(t, "token")
		m.Add("API_KEY", value)
		filler := rapid.StringMatching(`[a-z \n]{0,50}`)
		got := m.MaskString(filler.Draw(t, "a") + value + filler.Draw(t, "b") + " " + token + " " + filler.Draw(t, "c"))
		if strings.Contains(got, value) || strings.Contains(got, token) {
			t.Fatalf("got %q", got)
		}
	})
}

func TestWithholdDropsProviderKeysUnlessPassed(t *testing.T) {
	got := Withhold([]string{"OPENAI_API_KEY=a", "ANTHROPIC_AUTH_TOKEN=b", "XAI_API_KEY=c", "STRIPE_API_KEY=d", "PATH=/bin"}, []string{"XAI_API_KEY"})
	if want := []string{"XAI_API_KEY=c", "STRIPE_API_KEY=d", "PATH=/bin"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func FuzzMask(f *testing.F) {
	f.Add("A=b ://u:dummy-pass@ -----BEGIN PRIVATE KEY-----\n\\neyJ.sk-", "dummy-pass")
	f.Fuzz(func(t *testing.T, text, value string) {
		var m Masker
		m.Add("TOKEN", value)
		got := m.MaskString(text)
		if len(m.values) > 0 && string(m.values[0]) == value && strings.Contains(strings.ReplaceAll(got, Mark, "\n"), value) {
			t.Fatalf("%q is still in %q", value, got)
		}
	})
}
