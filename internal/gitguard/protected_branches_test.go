package gitguard

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sayso/internal/vetted"
)

func shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("bash", "-ec", script)
	cmd.Dir = dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@example.com"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

// clone is on main, which is pushed, and has a branch named topic.
func clone(t *testing.T) string {
	t.Setenv("HOME", t.TempDir())
	dir := t.TempDir()
	shell(t, dir, `git init -q --bare -b main remote; git init -q -b main work; cd work; git remote add origin ../remote
		mkdir sub; touch file; git add file; git commit -qm one; git commit -qm two --allow-empty; git push -qu origin main; git branch topic`)
	return filepath.Join(dir, "work")
}

// call splits a command at spaces; $ starts the computed part of a word.
func call(command string) (args []vetted.Arg) {
	for word := range strings.FieldsSeq("git " + command) {
		text, _, computed := strings.Cut(word, "$")
		args = append(args, vetted.Arg{Text: text, Computed: computed})
	}
	return args
}

func TestStopsOnlyWhatEndangersProtectedBranches(t *testing.T) {
	dir := clone(t)
	// Each step starts where the one before it ended.
	for _, step := range []struct{ setup, stopped, allowed string }{
		{"true",
			"push|push origin|push -u origin HEAD|push origin @|push origin +topic:refs/heads/main|push origin :main|push -d origin main|push --all|push --mirror|" +
				"push origin topic:release/1|push origin $B|push origin rel$X|push $ALL|push origin refs/heads/*|push -n --no-dry-run|push -o -n|-C sub push|" +
				"rebase topic|rebase -i HEAD~1|reset --hard HEAD~1|reset HEAD^|reset $X|filter-branch --tree-filter x|filter-repo --path x|commit -a --amend|" +
				"branch -m other|update-ref HEAD HEAD~1",
			"status|push -n|push --dry-run origin main|push origin topic|push origin main:topic|push origin fix/$X|push --tags|push origin tag main|" +
				"push origin refs/tags/*|rebase --abort|rebase main topic|reset|reset --hard|reset --hard HEAD|reset file|reset HEAD~1 file|reset HEAD~1 -- file|" +
				"commit -m --amend|branch -D topic|branch -f topic main|branch -M main|checkout -B topic main|fetch|pull|filter-repo --analyze"},
		{"git pack-refs --all", "commit --amend", "reset --hard origin/main"},
		{"git commit -qm three --allow-empty", "reset --hard origin/main", "commit --amend"},
		{"git switch -q topic; git config alias.up 'push origin main'; git config alias.loop loop",
			"up|-c alias.p=push p origin main|rebase topic main|branch -f main|branch -D topic main|branch -M main|checkout -B main|switch -Cmain|" +
				"update-ref -d refs/heads/main|fetch origin +topic:main|fetch -f origin topic:main|push origin :|filter-branch -- --all|-c push.default=matching push",
			"loop|push|push -f origin HEAD|rebase main|reset --hard HEAD~1|commit --amend|fetch origin main:main|filter-branch --tree-filter x"},
		{"git branch -qu origin/main", "push|-c push.default=upstream push origin topic", "push origin topic|-c push.default=current push"},
		{"git branch --unset-upstream; git worktree add -q ../linked main", "-C ../linked push|-C ../linked up|--git-dir=../linked/.git reset HEAD~1", "push"},
		{"git config remote.origin.push HEAD:main", "push", "push origin topic:topic"},
	} {
		shell(t, dir, step.setup)
		for commands, want := range map[string]bool{step.stopped: true, step.allowed: false} {
			for command := range strings.SplitSeq(commands, "|") {
				if reason := Check(dir, call(command), []string{"main", "release/*"}); (reason != "") != want {
					t.Errorf("after %s, git %s: reason %q, want stopped = %v", step.setup, command, reason, want)
				}
			}
		}
	}
}

func TestAgreesWithGitAboutWherePushesGo(t *testing.T) {
	dir := clone(t)
	shell(t, dir, "git switch -q topic; git branch -qu origin/main")
	for _, mode := range []string{"current", "upstream", "matching"} {
		for _, refspec := range []string{"", "topic", "main", "HEAD:main", "main:other", "heads/main", "--all", ":"} {
			command := "-c push.default=" + mode + " push --porcelain origin " + refspec
			want := ""
			if strings.Contains(shell(t, dir, "git "+command+" --dry-run"), ":refs/heads/main\t") {
				want = "pushes to the protected branch main"
			}
			if got := Check(dir, call(command), []string{"main"}); got != want {
				t.Errorf("git %s: got %q, want %q", command, got, want)
			}
		}
	}
}

func TestFollowsASwitchOfBranch(t *testing.T) {
	dir := clone(t)
	for command, want := range map[string]bool{
		"checkout main": true, "checkout -t origin/main": true, "switch -": true, "checkout $B": true, "checkout file": true,
		"checkout topic -- file": true, "checkout .": true, "log topic": true,
		"switch -c x": false, "checkout -qb x main": false, "checkout topic": false, "switch --detach main": false,
	} {
		branch, _ := Switches(call(command))
		if reason := CheckOn(branch, dir, call("push -u origin HEAD"), []string{"main"}); (reason != "") != want {
			t.Errorf("after git %s: reason %q, want stopped = %v", command, reason, want)
		}
	}
}

func FuzzAnyCallAndConfiguration(f *testing.F) {
	f.Add("-c a=b branch -M x", "[alias]\n p = \"push\" # x")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, command, config string) {
		parseConfig(config)
		Switches(call(command))
		if reason := Check(dir, call(command), []string{"main"}); reason != "" && !strings.HasSuffix(reason, " main") {
			t.Errorf("%q does not name the branch", reason)
		}
	})
}
