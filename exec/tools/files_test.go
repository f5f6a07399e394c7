package tools

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"sayso/protocol"
)

// fileWorkspace makes a workspace from pairs of a name and its content.
func fileWorkspace(t testing.TB, pairs ...string) Files {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	fileMust(t, err)
	files := Files{Roots: []string{dir}}
	for pair := range slices.Chunk(pairs, 2) {
		filePut(t, files, pair[0], pair[1])
	}
	return files
}

func fileAt(f Files, name string) string { return filepath.Join(f.Roots[0], name) }

func filePut(t testing.TB, f Files, name, content string) {
	t.Helper()
	fileMust(t, os.MkdirAll(filepath.Dir(fileAt(f, name)), 0o755))
	fileMust(t, os.WriteFile(fileAt(f, name), []byte(content), 0o644))
}

func fileContent(t testing.TB, f Files, name string) string {
	t.Helper()
	content, err := os.ReadFile(fileAt(f, name))
	fileMust(t, err)
	return string(content)
}

func fileMust(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fileRun carries a call out, and returns its output or "error: " and the cause.
func fileRun(t testing.TB, call protocol.Call) string {
	t.Helper()
	if call.Failure != nil {
		return "error: " + call.Failure.Error()
	}
	output, err := call.Run(t.Context(), nil)
	if err != nil {
		return "error: " + err.Error()
	}
	return output
}

func fileEqual(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func fileHas(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in %.2000q", part, got)
		}
	}
}

// fileCalls prepares each tool, by its JSON input, for one path.
func fileCalls(t *testing.T, f Files, path string) map[string]protocol.Call {
	input, err := json.Marshal(map[string]string{"path": path, "pattern": "a", "old": "a", "new": "b", "content": "c"})
	fileMust(t, err)
	calls := map[string]protocol.Call{}
	for _, tool := range f.Tools() {
		calls[tool.Name()] = tool.prepare(protocol.Input(input))
	}
	return calls
}

func TestFileToolsAskForFewInputsInFewWords(t *testing.T) {
	var got []string
	for _, tool := range (Files{}).Tools() {
		got = append(got, tool.Name()+" "+string(tool.spec.Effect)+" "+strings.Join(tool.spec.Input.Required, ","))
		if len(tool.spec.Description) >= 90 {
			t.Errorf("the description of %s is too long", tool.Name())
		}
	}
	fileEqual(t, strings.Join(got, "; "), "read reads path; list reads ; search reads pattern; edit writes path,old,new; write writes path,content")
}

func TestFileToolsStayInsideTheirFolders(t *testing.T) {
	f, outside := fileWorkspace(t), fileWorkspace(t, "x", "a", "sub/y", "a")
	fileMust(t, os.Symlink(fileAt(outside, "x"), fileAt(f, "file")))
	fileMust(t, os.Symlink(fileAt(outside, "sub"), fileAt(f, "folder")))
	fileMust(t, os.Symlink(fileAt(outside, "absent"), fileAt(f, "dangling")))
	for _, path := range []string{"..", "../x", fileAt(outside, "x"), f.Roots[0] + "2/x", "file", "folder/y", "folder/../x", "dangling"} {
		for name, call := range fileCalls(t, f, path) {
			fileHas(t, fileRun(t, call), "outside the workspace")
			if call.Failure == nil || len(call.Paths) == 0 || call.Summary == "" {
				t.Errorf("%s %s: %+v", name, path, call)
			}
		}
	}
	fileEqual(t, fileRun(t, f.search(searchInput{Pattern: "a"})), "[no matches]\n")
	fileEqual(t, fileRun(t, f.list(listInput{})), "dangling\nfile\nfolder\n")
}

func TestFileToolsFollowLinksThatStayInside(t *testing.T) {
	f, added := fileWorkspace(t, "real", "a\n"), fileWorkspace(t, "other", "a\n")
	f.Roots = append(f.Roots, added.Roots[0])
	for link, target := range map[string]string{"here": fileAt(f, "real"), "there": fileAt(added, "other")} {
		fileMust(t, os.Symlink(target, fileAt(f, link)))
		call := f.edit(editInput{Path: link, Old: "a", New: "b"})
		fileEqual(t, strings.Join(call.Paths, " "), fileAt(f, link)+" "+target)
		fileHas(t, fileRun(t, call), "Changed")
		fileEqual(t, fileRun(t, f.read(readInput{Path: target})), "1\tb\n")
		_, err := os.Readlink(fileAt(f, link))
		fileMust(t, err)
	}
	fileEqual(t, fileRun(t, f.search(searchInput{Pattern: "b", Path: added.Roots[0]})), fileAt(added, "other")+":1:b\n")
}

func TestFileToolsRefuseAPathThatBecameALink(t *testing.T) {
	f := fileWorkspace(t, "x", "a", ".env", "a")
	calls := fileCalls(t, f, "x")
	fileMust(t, os.Remove(fileAt(f, "x")))
	fileMust(t, os.Symlink(".env", fileAt(f, "x")))
	for _, call := range calls {
		fileHas(t, fileRun(t, call), "now leads elsewhere")
	}
}

func TestFileToolsOnlyReadTheReadableFolders(t *testing.T) {
	f, home := fileWorkspace(t), fileWorkspace(t)
	f.ReadDirs = []string{fileAt(home, "saved")}
	path := fileAt(home, "saved/out")
	fileHas(t, fileRun(t, f.read(readInput{Path: path})), "no such file")
	filePut(t, home, "saved/out", "a")
	calls := fileCalls(t, f, path)
	fileEqual(t, fileRun(t, calls["read"]), "1\ta\n")
	fileHas(t, fileRun(t, calls["edit"]), "may only be read")
	fileHas(t, fileRun(t, calls["write"]), "may only be read")
}

func TestFileToolsExplainOddPaths(t *testing.T) {
	f := fileWorkspace(t, "file", "a", "swapped", "a")
	fileMust(t, syscall.Mkfifo(fileAt(f, "pipe"), 0o644))
	fileMust(t, os.Symlink("circle", fileAt(f, "circle")))
	for path, want := range map[string]string{"pipe": "is a pipe", "circle": "circle or", "~/x": "not expanded", "file/x": "not a directory", "pipe/x": "not a directory", "a\x00b": "invalid"} {
		calls := fileCalls(t, f, path)
		for _, name := range []string{"read", "search", "edit", "write"} {
			fileHas(t, fileRun(t, calls[name]), "error: ", want)
		}
	}
	calls := fileCalls(t, f, "swapped")
	fileMust(t, os.Rename(fileAt(f, "pipe"), fileAt(f, "swapped")))
	for _, name := range []string{"read", "search", "edit", "write"} {
		fileHas(t, fileRun(t, calls[name]), "is a pipe")
	}
	fileEqual(t, fileRun(t, f.search(searchInput{Pattern: "a"})), "file:1:a\n")
	fileHas(t, fileRun(t, f.read(readInput{})), "path is empty")
}

func TestFileLinesAreClippedBetweenWords(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3", 12)
	for pad := range 150 {
		line := strings.Repeat("é", pad) + " " + token + " " + strings.Repeat("x ", 20) + "HIT " + token + strings.Repeat(" y", 80)
		for _, focus := range []int{0, strings.Index(line, "HIT")} {
			got := lineExcerpt([]byte(line), focus, 200)
			if rest := strings.ReplaceAll(got, token, ""); strings.ContainsAny(rest, "ghpaB3?") || len(got) > 206 || focus > 0 && !strings.Contains(got, "HIT") {
				t.Fatalf("pad %d, focus %d: %q", pad, focus, got)
			}
		}
	}
}
