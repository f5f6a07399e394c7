package skills

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"sayso/internal/frontmatter"
)

func put(t *testing.T, dir, text string) {
	t.Helper()
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

func described(description string) string {
	return "---\ndescription: " + description + "\n---\nDo it.\n"
}

func TestSkillsOfOtherAgentsLoad(t *testing.T) {
	for _, c := range []struct{ text, name, description string }{
		{"---\nname: pdf\ndescription: Fill forms\nlicense: MIT\nmetadata:\n  name: inner\n---\n\nDo it.\n", "pdf", "Fill forms"},
		{"\uFEFF---\r\nname: pdf\r\ndescription: >-\r\n  Fill\r\n  forms\r\n---\r\nDo it.\r\n", "pdf", "Fill forms"},
		{"---\nname: 'PDF Forms'\ndescription: \"Say \\\"a\\\": b\"\n--- \nDo it.", "PDF Forms", `Say "a": b`},
		{"---\nname: pdf\ndescription: Use when: forms\n  need filling\nother: x\n---\nDo it.", "pdf", "Use when: forms need filling"},
		{"---\nargument-hint: [a] [b]\nname: \"pdf\"\ndescription: |\n  One: a\n  ---\n  two\n---\nDo it.", "pdf", "One: a --- two"},
		{"---\nname: 2048\ndescription: [beta] Plays\n---\nDo it.", "2048", "[beta] Plays"},
		{described("No name"), "folder", "No name"},
	} {
		workspace := resolved(t.TempDir())
		dir := workspace + "/.agents/skills/folder"
		put(t, dir, c.text)
		list, warnings := Load(workspace, "", "")
		if want := (Skill{c.name, c.description, dir, "Do it."}); len(list) != 1 || list[0] != want || warnings != nil {
			t.Errorf("%q gave %q, %q", c.text, list, warnings)
		}
	}
}

func TestABadSkillIsReportedOnceAndSkipped(t *testing.T) {
	for text, cause := range map[string]string{
		"TOKEN=hunter2":                            "no front matter",
		"---\nname: hunter2\n":                     "never ends",
		"---\nname: hunter2\n---\n":                "no description",
		"---\nname: [hunter2\ndescription: a\n---": "name in the front matter",
		described("[hunter2, b]"):                  "description in the front matter",
		described("caf\xe9"):                       "UTF-8",
		described(strings.Repeat("a", 300<<10)):    "larger than",
	} {
		home := t.TempDir()
		put(t, home+"/.sayso/skills/bad", text)
		put(t, home+"/.sayso/skills/good", described("fine"))
		list, warnings := Load(home, home, home+"/.sayso")
		if len(list) != 1 || len(warnings) != 1 || !strings.Contains(warnings[0], cause) || !strings.Contains(warnings[0], "bad/SKILL.md") || strings.Contains(warnings[0], "hunter2") {
			t.Errorf("%.40q gave %q, %q", text, list, warnings)
		}
	}
}

func TestTheFirstNameWins(t *testing.T) {
	base := t.TempDir()
	for i, place := range []string{"w/.sayso/skills", "w/.agents/skills", "s/skills", "h/.sayso/skills", "h/.agents/skills"} {
		for n := range i + 1 {
			put(t, fmt.Sprintf("%s/%s/n%d", base, place, n), described(fmt.Sprint("n", i)))
		}
	}
	list, warnings := Load(base+"/w", base+"/h", base+"/s")
	if len(list) != 5 || warnings != nil {
		t.Fatal(list, warnings)
	}
	for _, skill := range list {
		if skill.Name != skill.Description {
			t.Errorf("%s came from place %s", skill.Name, skill.Description)
		}
	}
}

func TestAWorkspaceLinksOnlyToNarrowPlaces(t *testing.T) {
	base := resolved(t.TempDir())
	workspace, home := base+"/src/project", base+"/users/me"
	for i, broad := range []string{base + "/src", home, base + "/users", home + "/.sayso", home + "/.ssh/keys"} {
		put(t, broad, described("broad"))
		link(t, broad, fmt.Sprint(workspace, "/.agents/skills/broad", i))
	}
	put(t, home+"/shared/pdf", described("narrow"))
	link(t, home+"/shared/pdf", workspace+"/.agents/skills/pdf")
	link(t, home+"/shared", workspace+"/.agents/skills/no-skill")
	link(t, base+"/gone", workspace+"/.agents/skills/dangling")
	list, warnings := Load(workspace, home, home+"/.sayso")
	if len(list) != 1 || list[0].Dir != home+"/shared/pdf" || len(warnings) != 7 {
		t.Errorf("got %q, %q", list, warnings)
	}
	link(t, base+"/src", home+"/.agents/skills/mine")
	if list, _ = Load(workspace, home, home+"/.sayso"); len(list) != 2 {
		t.Errorf("the user's own link did not load: %q", list)
	}
}

func TestFormatHoldsToTheRules(t *testing.T) {
	for _, c := range [][4]string{
		{"", "d", "b", "name"}, {"Pdf", "d", "b", "name"}, {"a--b", "d", "b", "name"}, {"-a", "d", "b", "name"}, {"a/../b", "d", "b", "name"},
		{strings.Repeat("a", 65), "d", "b", "name"}, {"a", " ", "b", "description"}, {"a", strings.Repeat("é", 1025), "b", "description"},
		{"a", "d", "\n", "body"}, {"a", "d", "b\x00", "plain text"},
	} {
		if _, err := Format(c[0], c[1], c[2]); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%.30q: %v", c, err)
		}
	}
	text, err := Format("123", "null: \"x\" # y", "---\r\nSteps\r\n")
	if err != nil {
		t.Fatal(err)
	}
	home := resolved(t.TempDir())
	put(t, home+"/skills/123", string(text))
	if list, _ := Load("", "", home); len(list) != 1 || list[0] != (Skill{"123", "null: \"x\" # y", home + "/skills/123", "---\nSteps"}) {
		t.Errorf("%s loaded as %q", text, list)
	}
}

func TestThePromptIsBoundedAndHasNoBodies(t *testing.T) {
	if Prompt(nil) != "" {
		t.Error("a prompt without skills")
	}
	for count, last := range map[int]string{1: "- s0: é", 60: "- s59: é", 500: "more did not fit"} {
		var list []Skill
		for i := range count {
			list = append(list, Skill{Name: fmt.Sprint("s", i), Description: strings.Repeat("é", 900), Body: "BODY"})
		}
		if text := Prompt(list); len(text) > maxPrompt || !strings.Contains(text, last) || strings.Contains(text, "BODY") {
			t.Errorf("%d skills: %d bytes: %.200s", count, len(text), text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("---\nname: a\ndescription: b: c\n---\nd")
	f.Add("---\nx: &x [*x]\n<<: *x\ndescription: >\n  b\n---\n")
	f.Fuzz(func(t *testing.T, text string) {
		if skill, err := parse(text, "a"); err == nil && (skill.Name == "" || skill.Description == "" || strings.ContainsAny(skill.Name+skill.Description, "\n\x1b")) {
			t.Errorf("parsed as %q", skill)
		}
		if file, err := Format("a", text, text); err == nil {
			head, _, _ := frontmatter.Cut(string(file))
			var got struct{ Description string }
			if yaml.Unmarshal([]byte(head), &got) != nil || got.Description != frontmatter.OneLine(text) {
				t.Errorf("%q is not read back by a strict parser", file)
			}
		}
	})
}
