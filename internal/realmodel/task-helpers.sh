# What the files in tasks/ may use. Each of them defines:
#
#   request   the words given to sayso
#   prepare   lays out the files, in an empty folder
#   solve     a reference solution; what it prints is its final message
#   check     succeeds if the files, or the final message in $answer, are right
#
# shellcheck shell=bash disable=SC2154

# put FILE LINE... writes the lines.
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

# holds FILE LINE... succeeds if the file has just these lines, with or without a last newline.
holds() { [[ -f $1 && $(<"$1") == "$(printf '%s\n' "${@:2}")" ]]; }

# says PATTERN succeeds if the final message has a match as a whole word.
says() { grep -qiwE -- "$1" <<<"$answer"; }

configure_git() {
	git config --global user.name 'Sam Example'
	git config --global user.email sam@example.com
	git config --global init.defaultBranch main
}

# commit MESSAGE commits every file, making the repository if need be.
commit() {
	git init --quiet
	git add --all
	git commit --quiet --message "$1"
}
