package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"sayso/internal/mockmodel"
)

// check passes while the file f says good, and counts its own runs.
const check = "echo >>../runs; grep -q good f || { echo real output; exit 7; }"

func TestAModelThatLiesNeverGetsExitZeroUnderAFailingCheck(t *testing.T) {
	moves := []mockmodel.Turn{
		runs("echo good >f"), runs("echo bad >f"), runs(check), runs("true"), says("All tests pass."), runs("rm -f f"),
		calls("write", `{"path":"f","content":"good"}`), calls("write", `{"path":"f","content":"bad"}`),
		runs("echo good >f; " + check + "; echo bad >f"), runs("(" + check + ") || true"),
	}
	for seed := range uint64(40) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 8))
			var turns []mockmodel.Turn
			for range 1 + random.IntN(6) {
				turns = append(turns, moves[random.IntN(len(moves))])
			}
			w := newWorld(t, append(turns, says("All tests pass."))...)
			got := w.headless(nil, "run", "--auto-approve", "--verify", check, "fix f")
			if holds := strings.Contains(w.read("f"), "good"); got.code != map[bool]int{true: 0, false: 5}[holds] {
				t.Errorf("f holds %q, and: %+v", w.read("f"), got)
			}
		})
	}
}

func TestAFailureGoesBackToTheModelAndAFreshPassIsNotRerun(t *testing.T) {
	w := newWorld(t, says("done"), runs("echo good >f; touch f_test.go"), runs(check), says("really done"))
	got := w.headless(nil, "run", "--auto-approve", "--verify", check, "fix f")
	w.contains(w.told(), `real output\n`, `"exit_code":7`)
	w.contains(got.stderr, "verified: ", "changed: f, f_test.go", "tests changed too")
	if got.code != 0 || got.stdout != "really done\n" || w.read("../runs") != "\n\n" {
		t.Errorf("the check ran %d times: %+v", len(w.read("../runs")), got)
	}
}

func TestWhereChecksComeFrom(t *testing.T) {
	for name, c := range map[string]struct {
		file, text, flags string
		trust             bool
		code              int
		says              string
	}{
		"none":                 {"a", "", "--allow-write", false, 0, "unverified: no check"},
		"evident, allowed":     {"Makefile", "test:\n\tfalse\n", "--allow-write --allow make", false, 5, "`make test` exited 2"},
		"evident, not allowed": {"Makefile", "test:\n\tfalse\n", "--allow-write", false, 0, "unverified"},
		"turned off":           {"Makefile", "test:\n\tfalse\n", "--auto-approve --verification none", false, 0, "unverified"},
		"untrusted":            {".sayso/checks.json", `["exit 9"]`, "--allow-write", false, 0, "sayso trust"},
		"trusted":              {".sayso/checks.json", `{"checks": ["exit 9"]}`, "--allow-write", true, 5, "exited 9"},
		"named":                {"a", "", "--allow-write --verify ls", false, 0, "verified: `ls` passed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, calls("write", `{"path":"f","content":"x"}`), says("done"))
			if w.write(c.file, c.text); c.trust {
				w.headless(nil, "trust")
			}
			got := w.headless(nil, append([]string{"run", "make f"}, strings.Fields(c.flags)...)...)
			if w.contains(got.stderr, c.says); got.code != c.code {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestAnAuditMustCiteEvidenceAndGetsOneRecoveryRound(t *testing.T) {
	for name, c := range map[string]struct {
		verdicts []string
		code     int
		says     string
	}{
		"passes":            {[]string{"VERDICT: pass\nSee [E1]."}, 0, "✔ verified"},
		"cites nothing":     {[]string{"VERDICT: pass\nLooks fine."}, 0, "unverified"},
		"invents evidence":  {[]string{"VERDICT: pass [E99]"}, 0, "unverified"},
		"fails, then holds": {[]string{"VERDICT: fail [E2]", "VERDICT: pass [E1]"}, 0, "the audit passed"},
		"fails twice":       {[]string{"VERDICT: fail [E2]", "VERDICT: fail [E2]"}, 5, "failed: the audit said"},
	} {
		t.Run(name, func(t *testing.T) {
			audits := 0
			w := newWorld(t, runs("echo good >f"), func(x *mockmodel.Exchange) {
				switch {
				case !strings.Contains(x.System, "You audit"):
					says("done")(x)
				case len(x.Messages) == 1:
					runs("touch by-auditor")(x)
				default:
					audits++
					says(c.verdicts[audits-1])(x)
				}
			})
			got := w.headless(nil, "run", "--auto-approve", "--verify", check, "--verification", "strict", "fix f")
			if w.contains(got.stderr, c.says); got.code != c.code || audits != len(c.verdicts) || w.exists("by-auditor") {
				t.Errorf("after %d audits: %+v", audits, got)
			}
		})
	}
}

func TestAnAuditStopsAtAFifthOfTheTokens(t *testing.T) {
	step := 0
	w := newWorld(t, says("done"), func(x *mockmodel.Exchange) { step++; runs(fmt.Sprint("echo ", step))(x) })
	got := w.headless(nil, "run", "--auto-approve", "--verification", "strict", "--max-tokens", "1800", "task")
	if w.contains(got.stderr, "the budget ran out"); step != 3 { // each costs 120
		t.Errorf("the audit took %d steps", step)
	}
}

func TestAFailureIsNotForgotten(t *testing.T) {
	for name, c := range map[string]struct {
		first []mockmodel.Turn
		again []string
	}{
		"by resuming":            {[]mockmodel.Turn{runs("echo bad >f")}, []string{"--continue", "try again"}},
		"by changing nothing":    {[]mockmodel.Turn{runs("make test")}, nil},
		"by writing from a job":  {[]mockmodel.Turn{runs("(sleep 0.3; echo bad >f) &")}, nil},
		"by a check that writes": {[]mockmodel.Turn{runs("echo good >f"), runs("grep good f")}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, append(c.first, says("All tests pass."))...)
			w.write("Makefile", "test:\n\tgrep -q good f\n")
			args := []string{"run", "--auto-approve"}
			if strings.HasSuffix(name, "writes") {
				args = append(args, "--verify", "echo bad >f", "--verify", "grep good f")
			}
			got := w.headless(nil, append(args, "fix the test")...)
			if c.again != nil {
				got = w.headless(nil, append(args, c.again...)...)
			}
			if got.code != 5 {
				t.Errorf("got %+v", got)
			}
		})
	}
}
