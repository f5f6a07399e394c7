package gate

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sayso/internal/places"
	"sayso/internal/shell"
	"sayso/internal/vetted"
	"sayso/protocol"
)

// finding is one part of a command, and what is known of it before any rule is asked.
type finding struct {
	shell.Part
	// use is what the part does, if fault is nil.
	use vetted.Use
	// fault is a clause that says why the part is not a vetted form.
	fault error
	// trespass is a clause that names a path that the part may not touch unasked.
	trespass string
}

func (g *Gate) examine(command protocol.Command) (findings []finding) {
	dir := filepath.Clean(command.Cwd)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(g.config.Workspace, dir)
	}
	start := shell.Start{
		Dir: dir, UserHome: os.Getenv("HOME"), POSIX: command.Shell == protocol.Sh,
		Exported: func(name string) bool { _, set := os.LookupEnv(name); return set },
	}
	for _, part := range shell.Analyse(command.Run, start) {
		f := finding{Part: part}
		switch part.Kind {
		case shell.Call:
			f.use, f.fault = g.vet(part)
		case shell.Read:
			f.use.Paths = []vetted.Path{{Text: part.Path, Access: vetted.Contents}}
		case shell.Write:
			f.use = vetted.Use{Effect: vetted.Edits, Paths: []vetted.Path{{Text: part.Path, Access: vetted.Write}}}
		case shell.Unclear, shell.Unreadable:
			f.fault = errors.New(part.Why)
		}
		if f.fault != nil && part.Kind == shell.Call {
			f.trespass = g.unvettedTrespass(part)
		} else {
			f.trespass = g.trespass(part.Dir, f.use.Paths)
		}
		if info, err := os.Stat(places.Resolve(part.Dir, part.Path)); part.Kind == shell.Read && err == nil && info.IsDir() {
			f.trespass = "opens a folder, which a program could search as /dev/stdin"
		}
		findings = append(findings, f)
	}
	for i, f := range findings {
		earlier := findings[:i]
		if f.Repeats {
			earlier = findings
		}
		if f.Kind == shell.Pattern && slices.ContainsFunc(earlier, func(other finding) bool { return other.use.Effect == vetted.Edits }) {
			findings[i].trespass = "may match files that the command itself makes"
		}
	}
	return findings
}

func (g *Gate) vet(part shell.Part) (vetted.Use, error) {
	args := slices.Clone(part.Args)
	if args[0].Text = shell.ProgramName(args[0].Text); strings.Contains(args[0].Text, "/") {
		return vetted.Use{}, vetted.ErrUnknown
	}
	use, err := vetted.Check(args)
	if err == nil && args[0].Text == "git" && part.Args[0].Text != "git" {
		return vetted.Use{}, errors.New("calls git by its path, so a repository's diff programs cannot be turned off")
	}
	if err == nil && g.isShadowed(part.Args[0].Text, part.Dir) {
		return vetted.Use{}, errors.New("may run a file of the workspace, which is on the PATH")
	}
	return use, err
}

// isShadowed reports whether the PATH leads to a program that came with the workspace.
func (g *Gate) isShadowed(program, dir string) bool {
	for _, entry := range filepath.SplitList(os.Getenv("PATH")) {
		inWorkspace := slices.ContainsFunc(g.places.Roots, func(root string) bool { return !g.places.IsBroad(root) && places.Within(root, entry) })
		if !filepath.IsAbs(entry) {
			entry, inWorkspace = filepath.Join(dir, entry), true
		}
		if inWorkspace && shell.ProgramName(filepath.Join(entry, program)) != program {
			if _, err := os.Stat(filepath.Join(entry, program)); err == nil {
				return true
			}
		}
	}
	return false
}

func (g *Gate) trespass(dir string, paths []vetted.Path) string {
	for _, path := range paths {
		if err := g.places.Check(dir, path); err != nil {
			verb := "reads"
			switch path.Access {
			case vetted.Write:
				verb = "writes"
			case vetted.Names, vetted.Selects:
				verb = "names"
			}
			if path.Text == "." {
				path.Text = dir
			}
			return fmt.Sprintf("%s %s, which %v", verb, path.Text, err)
		}
	}
	return ""
}

// unvettedTrespass checks what can be checked of a program that sayso does not know.
func (g *Gate) unvettedTrespass(part shell.Part) string {
	if !g.places.InRoots(places.Resolve("/", part.Dir)) {
		return "runs in " + part.Dir + ", which " + places.ErrOutside.Error()
	}
	for _, arg := range part.Args[1:] {
		if arg.Computed {
			return "has an argument that is only known when it runs"
		}
		for _, path := range possiblePaths(arg) {
			file := places.Resolve(part.Dir, path)
			// A word such as "credentials" may be no path at all.
			if _, err := os.Lstat(file); (err == nil || strings.ContainsAny(path, "./")) && !strings.Contains(path, " ") && g.places.NamesSecret(path, file) {
				return "names " + path + ", which " + places.ErrSecret.Error()
			}
			if g.leaves(file) && !places.IsSink(path) && !slices.Contains(actElsewhere[:], shell.ProgramName(part.Args[0].Text)) {
				return "names " + path + ", which " + places.ErrOutside.Error()
			}
		}
	}
	if flag := vetted.LoadsCode(part.Args); flag != "" {
		return "has " + flag + ", which loads other code"
	}
	return ""
}

// actElsewhere are programs whose whole point is to reach past the workspace.
var actElsewhere = [...]string{"ssh", "sudo", "doas"}

// leaves reports whether an argument, resolved, is a place outside the workspace.
// One such as /api/v1, whose first folder does not exist, is no path.
func (g *Gate) leaves(file string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(file, "/"), "/")
	_, err := os.Lstat("/" + first)
	return err == nil && !g.places.InRoots(file) && !g.places.IsReadable(file)
}

// possiblePaths also looks behind -C, --flag=, key= and @.
func possiblePaths(arg vetted.Arg) []string {
	paths := []string{arg.Text}
	if i := strings.LastIndexAny(arg.Text, "=@"); i >= 0 {
		paths = append(paths, arg.Text[i+1:])
	}
	if len(arg.Text) > 2 && isFlag(arg.Text) && arg.Text[1] != '-' {
		paths = append(paths, arg.Text[2:])
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (f finding) unreadable() bool { return f.Kind == shell.Unreadable }

// notReadOnly returns a clause that says why, or nothing.
func (f finding) notReadOnly() string {
	switch {
	case errors.Is(f.fault, vetted.ErrUnknown):
		return "is not vetted as read-only"
	case f.fault != nil:
		return f.fault.Error()
	case f.use.Effect == vetted.Network:
		return "reaches the network"
	case f.use.Effect == vetted.Edits && f.trespass == "" && len(f.use.Paths) > 0:
		return "writes " + f.use.Paths[len(f.use.Paths)-1].Text
	case f.use.Effect == vetted.Edits && f.trespass == "":
		return "is not vetted as read-only"
	}
	return f.trespass
}

// firstObjection names the first part that object has something against.
func firstObjection(findings []finding, object func(finding) string) string {
	for _, f := range findings {
		if clause := object(f); clause != "" {
			return f.quoted() + " " + clause
		}
	}
	return ""
}

func (f finding) quoted() string {
	const longest = 60
	text, _, cut := strings.Cut(strings.TrimSpace(f.Text), "\n")
	if len(text) > longest {
		text, cut = strings.ToValidUTF8(text[:longest], ""), true
	}
	if cut {
		text += "…"
	}
	return "`" + text + "`"
}
