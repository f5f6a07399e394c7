package tools

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestEditKeepsLineEndingsAndOtherBytes(t *testing.T) {
	for _, c := range []struct{ before, old, fresh, after string }{
		{"a\r\nb\r\nc\n", "b", "B", "a\r\nB\r\nc\n"},
		{"a\r\nb\r\nc\n", "b", "b\nx", "a\r\nb\r\nx\r\nc\n"},
		{"a\r\nb\r\nc\n", "c", "c\nx", "a\r\nb\r\nc\nx\n"},
		{"a\r\nb\r\nc\n", "a\nb\nc\n", "A\nB\nC\n", "A\r\nB\r\nC\n"},
		{"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "x\na\nb\nc\nD", "x\r\na\r\nb\nc\r\nD\n"},
		{"a\r\nb\r\nc\n", "\nb", "", "a\r\nc\n"},
		{"a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"\ufeffa\n", "a", "b", "\ufeffb\n"},
		{"\ufeffa\n", "\ufeffa", "b", "\ufeffb\n"},
		{"caf\xe9\rx\n", "x", "$1", "caf\xe9\r$1\n"},
	} {
		f := fileWorkspace(t, "f", c.before)
		fileHas(t, fileRun(t, f.edit(editInput{Path: "f", Old: c.old, New: c.fresh})), "Changed f")
		fileEqual(t, fileContent(t, f, "f"), c.after)
	}
}

func TestEditReplacesAllWhenTold(t *testing.T) {
	f := fileWorkspace(t, "f", "aaa\r\naa\n")
	fileRun(t, f.edit(editInput{Path: "f", Old: "aa", New: "x\ny", All: true}))
	fileEqual(t, fileContent(t, f, "f"), "x\r\nya\r\nx\ny\n")
}

func TestEditSaysWhyItCannotSucceed(t *testing.T) {
	f := fileWorkspace(t, "a.go", "func f() {\n\tif ready {\n\t\treturn compute(1, 2)\n\t}\n}\n// zzz\n", "binary", "a\x00", ".env", "KEY = hunter2\n")
	for in, want := range map[editInput]string{
		{Path: "a.go", Old: "    if ready {\n        return"}: "only whitespace differs (check tabs against spaces). The real lines, each after its number and a tab:\n2\t\tif ready {\n3\t\t\treturn compute(1, 2)",
		{Path: "a.go", Old: "return compute(1, 3)"}:           "nearest lines, each after its number and a tab:\n3\t\t\treturn compute(1, 2)",
		{Path: "a.go", Old: "quite another thing"}:            "no match for old, and nothing like it",
		{Path: "a.go", Old: "}"}:                              "2 times, on lines 4, 5",
		{Path: "a.go", Old: "zz"}:                             "2 times, on line 6",
		{Path: "a.go", Old: "ready", New: "ready"}:            "no change",
		{Path: "a.go", New: "x"}:                              "old is empty",
		{Path: "absent", Old: "a"}:                            "no such file",
		{Path: "binary", Old: "a"}:                            "binary file",
	} {
		call := f.edit(in)
		if fileHas(t, fileRun(t, call), want); call.Failure == nil || len(call.Paths) != 1 {
			t.Errorf("%+v: %+v", in, call)
		}
	}
	fileEqual(t, fileRun(t, f.edit(editInput{Path: ".env", Old: "KEY="})), "error: .env: no match for old")
}

func TestEditChangesOnlyTheMatchedBytes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	f := fileWorkspace(t)
	for round := range 400 {
		endings := [][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}[round%3]
		noise := func(more ...string) (text string) {
			pieces := append(append(more, "a", "b", "é", " ", "\t"), endings...)
			for range random.IntN(15) {
				text += pieces[random.IntN(len(pieces))]
			}
			return text
		}
		head := []string{"", byteOrderMark}[random.IntN(2)] + noise("\xe9", "\rx") + endings[0] + noise()
		matched, tail := fmt.Sprintf("<%s>", noise()), noise("\xe9", "\rx")
		fresh := withLF(noise())
		filePut(t, f, "f", head+matched+tail)
		fileHas(t, fileRun(t, f.edit(editInput{Path: "f", Old: withLF(matched), New: fresh})), "Changed")
		after := fileContent(t, f, "f")
		middle, keptHead := strings.CutPrefix(after, head)
		middle, keptTail := strings.CutSuffix(middle, tail)
		if !keptHead || !keptTail || withLF(middle) != fresh || len(endings) == 1 && middle != strings.ReplaceAll(fresh, "\n", endings[0]) {
			t.Fatalf("%q to %q in %q gave %q", matched, fresh, head+matched+tail, after)
		}
	}
}
