#!/bin/sh
# Stands in for git in read-only commands. No setting turns off every external
# diff and textconv driver, so this adds the flags that do, after the subcommand.
# It is first on the PATH, and the real git is further on.
PATH=${PATH#*:}
state=options
for word do
	shift
	set -- "$@" "$word"
	case $state:$word in
	options:-C) state=value ;;
	options:-*) ;;
	value:*) state=options ;;
	options:stash) state=stash ;;
	options:diff | options:log | options:show | options:whatchanged | stash:show | stash:list)
		set -- "$@" --no-ext-diff --no-textconv
		state=rest
		;;
	options:blame | options:annotate)
		set -- "$@" --no-textconv
		state=rest
		;;
	*) state=rest ;;
	esac
done
exec git "$@"
