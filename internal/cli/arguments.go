package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v2"
)

// sessionCommand is what runs when the command line names no command.
const sessionCommand = "(session)"

// normalise rewrites a command line as: command, flags, "--", other words. The
// library stops reading flags at the first word, and would run a command whose
// name merely begins a task.
func normalise(commands []*urfave.Command, args []string) ([]string, error) {
	var path, flags, words []string
	var command *urfave.Command
	choices, help := commands, false
	for rest := args[1:]; len(rest) > 0; {
		arg := rest[0]
		rest = rest[1:]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		named := slices.IndexFunc(choices, func(c *urfave.Command) bool { return c.HasName(arg) })
		switch {
		case arg == "--":
			words, rest = append(words, rest...), nil
		case arg == "-h" || arg == "--help" || arg == "help" && command == nil && len(words) == 0:
			help = true
		case strings.HasPrefix(arg, "-") && name != "" && !strings.ContainsAny(name, " \n"):
			if flags = append(flags, arg); !hasValue && takesValue(commands, name) {
				if len(rest) == 0 {
					return nil, usagef("%s needs a value", arg)
				}
				flags, rest = append(flags, rest[0]), rest[1:]
			}
		case named >= 0 && len(words) == 0:
			command = choices[named]
			path, choices = append(path, arg), command.Subcommands
		default:
			words = append(words, arg)
		}
	}
	switch {
	case help && command == nil && len(words) > 0:
		return nil, usagef("there is no help for %q; to give a task that starts with \"help\", put it in quotes", words[0])
	case help:
		return slices.Concat(args[:1], path, []string{"--help"}), nil
	case command == nil:
		path, command = []string{sessionCommand}, commands[0]
	case len(choices) > 0:
		return nil, usagef("sayso %s takes one of: %s%s", strings.Join(path, " "), names(choices), quoteHint(words))
	}
	return slices.Concat(args[:1], path, flags, []string{"--"}, words), checkFlags(commands, command, flags)
}

func checkFlags(commands []*urfave.Command, command *urfave.Command, flags []string) error {
	for i := 0; i < len(flags); i++ {
		name, _, hasValue := strings.Cut(strings.TrimLeft(flags[i], "-"), "=")
		if findFlag(command.Flags, name) == nil {
			flag, _, _ := strings.Cut(flags[i], "=")
			return usagef("unknown flag %s here; see --help, or put text that starts with a dash in quotes or after --", flag)
		}
		if !hasValue && takesValue(commands, name) {
			i++
		}
	}
	return nil
}

func findFlag(flags []urfave.Flag, name string) urfave.Flag {
	if i := slices.IndexFunc(flags, func(flag urfave.Flag) bool { return slices.Contains(flag.Names(), name) }); i >= 0 {
		return flags[i]
	}
	return nil
}

// takesValue looks through all commands, since a flag may come before its own.
func takesValue(commands []*urfave.Command, name string) bool {
	return slices.ContainsFunc(commands, func(command *urfave.Command) bool {
		flag, ok := findFlag(command.Flags, name).(urfave.DocGenerationFlag)
		return ok && flag.TakesValue() || takesValue(command.Subcommands, name)
	})
}

func names(commands []*urfave.Command) string {
	var list []string
	for _, command := range commands {
		list = append(list, command.Name)
	}
	return strings.Join(list, ", ")
}

func quoteHint(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return ". If this is a task, put it in quotes"
}

// between refuses a command with too few or too many words after it.
func between(least, most int, action urfave.ActionFunc) urfave.ActionFunc {
	return func(c *urfave.Context) error {
		form := strings.TrimSpace(c.Command.HelpName + " " + c.Command.ArgsUsage)
		if c.NArg() > most {
			return usagef("unexpected %q; the form is: %s%s", c.Args().Get(most), form, quoteHint(c.Args().Slice()))
		} else if c.NArg() < least {
			return usagef("something is missing; the form is: %s", form)
		}
		return action(c)
	}
}

func exactly(count int, action urfave.ActionFunc) urfave.ActionFunc {
	return between(count, count, action)
}
