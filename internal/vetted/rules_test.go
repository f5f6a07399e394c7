package vetted

import (
	"slices"
	"strings"
	"testing"
)

func TestRulesWithinTheTableAreGoverned(t *testing.T) {
	for want, rules := range map[bool]string{
		true: "git,git branch,git remote,git stash,git config,git --no-pager,git log --oneline,git remote -v,sed,sed -n,grep -e,awk,tar," +
			"unzip,[,printf,curl,curl -s,wget,docker,kubectl get,npm,go,pip,python3,python3.12,python3 --version,node,perl,bash,env,ip addr",
		false: "git fetch,git remote add,git branch -D,git stash pop,sed -i,sed -n -i,tar -x,go test,npm run lint,python3 -m pytest," +
			"mkdir,tee,make,cargo,pytest,gcc,ssh,curl -X POST,ip addr add,systemctl restart,./gradlew,",
	} {
		for rule := range strings.SplitSeq(rules, ",") {
			if Governs(strings.Fields(rule)) != want {
				t.Errorf("Governs(%s) is %v", rule, !want)
			}
		}
	}
}

func TestTheStarterListIsGovernedAndStaysOffTheNetwork(t *testing.T) {
	var rules []string
	for _, words := range Starter() {
		rules = append(rules, strings.Join(words, " "))
		if !Governs(words) {
			t.Errorf("%v is not governed", words)
		}
	}
	for want, list := range map[bool]string{
		true:  "ls,sed,git status,make --version,curl --version",
		false: "git,curl,make,tee,docker ps,getent,getent hosts,npm ls",
	} {
		for rule := range strings.SplitSeq(list, ",") {
			if slices.Contains(rules, rule) != want {
				t.Errorf("%s is listed: %v", rule, !want)
			}
		}
	}
}

func TestEveryLoaderHoldsToItsExamples(t *testing.T) {
	scripts := []loader{
		{programs: "sed", pass: examples{"-i s/a/b/ a", "-i '' -e p a", "-i p -- $x"}, ask: examples{"-i s/a/b/e a", "-i -f a b", "-i p a -e e", "-i '' e a", "-i $x a"}},
		{programs: "awk", pass: examples{"-F, 1 a"}, ask: examples{`'{system("a")}'`, "-f a"}},
		{programs: "uv", pass: examples{"run pytest -x"}, ask: examples{"run pytest -p a", "run python -c a"}},
	}
	for _, l := range slices.Concat(loaders, scripts) {
		if len(l.pass) == 0 || len(l.ask) == 0 {
			t.Errorf("%s lacks examples", l.programs)
		}
		program := "./bin/" + strings.Fields(l.programs)[0] + " "
		for _, example := range l.pass {
			if flag := LoadsCode(split(program + example)); flag != "" {
				t.Errorf("%s%s loads code by %s", program, example, flag)
			}
		}
		for _, example := range l.ask {
			if LoadsCode(split(program+example)) == "" {
				t.Errorf("%s%s loads no code", program, example)
			}
		}
	}
	if flag := LoadsCode(split("go test -v -toolexec=a -exec b")); flag != "-toolexec=a" {
		t.Errorf("got %s, want the first such flag", flag)
	}
}

func TestPrefixesOffered(t *testing.T) {
	// A bar marks the end of the prefix.
	for _, example := range []string{
		"go test| ./...", "go mod tidy|", "npm run lint| -- --fix", "npm run clean|", "npm test|", "git commit| -m a", "git stash pop|",
		"make test| -j4", "make| -j4", "pytest| tests/a.py", "python3 -m pytest| -x", "python3 -m pip install| a", "docker compose up| -d",
		"./gradlew test|", "uv run pytest| -x", "npx tsc| -p .", "cargo build|", "mkdir| -p a",
		"|./run.sh", "|python a.py", "|python3", "|python3 -c a", "|bash -c a", "|npx", "|npm run", "|npm run $x", "|uv run python a.py",
		"|go run a.go", "|docker run a", "|docker compose exec a sh", "|rm a", "|/bin/rm a", "|sudo ls", "|ssh host", "|git push",
		"|git -C a commit", "|git stash drop", "|git stash", "|git branch -D a", "|git log --output=a", "|sed -i p a", "|find . -delete", "|$x a",
	} {
		want, rest, _ := strings.Cut(example, "|")
		if got := strings.Join(Prefix(split(want+rest)), " "); got != want {
			t.Errorf("%s: got %q", example, got)
		}
	}
}
