package shell

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sayso/internal/vetted"
)

func TestAWordThatIsKnownIsWhatBashMakesOfIt(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a", "b", "ab", "a b", "[a]", "*", ".a", "d/a", "d/.b", "!", "-", "~"} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	pieces := strings.Fields(`a b d / . * ? [ ] ! ^ - ~ = : , { } {a} ,} {a,b} {,a} {1..3} {a..c} [ab] [!a] [a-c] \* \[ \\ \a \, \{ \~ \" '' "" '*' "?" "[" '\' "\a" "\\" "\$" "a," '}' $'\n' $v "$v" ${v} "$w" $w $e "$e" $ "$" $HOME é`)
	random := rand.New(rand.NewPCG(5, 6))
	const setup = "v=a; w='a *'; e=; "
	script := setup
	var words, wanted []string
	for len(words) < 4000 {
		word := ""
		for range 1 + random.IntN(4) {
			word += pieces[random.IntN(len(pieces))]
		}
		parts := Analyse(setup+"show "+word, Start{Dir: dir, UserHome: dir, Exported: func(string) bool { return false }})
		parts = slices.DeleteFunc(parts, func(part Part) bool { return part.Kind == Pattern })
		if len(parts) != 1 || parts[0].Kind != Call || slices.ContainsFunc(parts[0].Args, func(arg vetted.Arg) bool { return arg.Computed }) {
			continue
		}
		var texts []string
		for _, arg := range parts[0].Args[1:] {
			texts = append(texts, arg.Text+"\x01")
		}
		words, wanted, script = append(words, word), append(wanted, strings.Join(texts, "")), script+"show "+word+"\n"
	}
	bash := exec.Command("bash")
	bash.Dir, bash.Env = dir, []string{"HOME=" + dir, "LC_ALL=C"}
	bash.Stdin = strings.NewReader(`shopt -u globskipdots 2>/dev/null; show() { for x; do printf '%s\1' "$x"; done; printf '\0'; }; ` + script)
	output, err := bash.Output()
	if err != nil {
		t.Fatal(err)
	}
	sorted := func(list string) []string { return slices.Sorted(strings.SplitSeq(list, "\x01")) }
	for i, got := range strings.Split(string(output), "\x00")[:len(words)] {
		if !slices.Equal(sorted(got), sorted(wanted[i])) {
			t.Errorf("%s: bash has %q, the analyser %q", words[i], got, wanted[i])
		}
	}
}
