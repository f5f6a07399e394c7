package gate

import (
	"path"
	"slices"
	"strings"

	"sayso/internal/places"
	"sayso/internal/shell"
	"sayso/internal/vetted"
)

// denied returns why a deny rule refuses the command, or nothing.
func (g *Gate) denied(findings []finding) string {
	return firstObjection(findings, func(f finding) string {
		for _, rule := range g.deny {
			if len(f.Args) > 0 && rule.catches(f.Args) {
				return "matches the deny rule " + rule.String()
			}
		}
		return ""
	})
}

// touchesOwnFiles finds a visible change to sayso's rules, trust or home.
func (g *Gate) touchesOwnFiles(findings []finding) string {
	return firstObjection(findings, func(f finding) string {
		if readsOnly := f.fault == nil && f.use.Effect != vetted.Edits; readsOnly && !runsSayso(f.Args) {
			return ""
		}
		if runsSayso(f.Args) || g.namesOwnFile(f) {
			return "may change sayso's own rules, trust or home"
		}
		return ""
	})
}

// runsSayso matches the subcommands that change what sayso will allow or keep.
func runsSayso(args []vetted.Arg) bool {
	changes := []string{"trust", "add", "init", "auth", "use", "rm", "memory", "new"}
	return len(args) > 0 && path.Base(args[0].Text) == "sayso" &&
		slices.ContainsFunc(args[1:], func(arg vetted.Arg) bool { return slices.Contains(changes, arg.Text) })
}

func (g *Gate) namesOwnFile(f finding) bool {
	var paths []string
	for _, p := range f.use.Paths {
		paths = append(paths, p.Text)
	}
	if f.fault != nil {
		for _, arg := range f.Args {
			paths = append(paths, possiblePaths(arg)...)
		}
		// A script for another language names its files inside a word.
		text := f.Text + f.Input
		for _, dir := range g.places.Readable {
			text = strings.ReplaceAll(text, dir, "")
		}
		for _, sign := range []string{"approved_commands.json", ".sayso", "SAYSO_HOME", g.places.Home} {
			if sign != "" && strings.Contains(text, sign) {
				return true
			}
		}
	}
	removes := f.Kind == shell.Call && path.Base(f.Args[0].Text) == "rm"
	return slices.ContainsFunc(paths, func(path string) bool {
		file := places.Resolve(f.Dir, path)
		mayOnlyRead := f.fault != nil && !removes && g.places.IsReadable(file) // as when a skill's script is run
		return file != "" && (g.places.IsOwn(file) && !mayOnlyRead || removes && places.Within(file, g.places.Home))
	})
}
