# Settings and helpers that the set-up and the trial share.
# shellcheck shell=bash disable=SC2034

# The trial's users must be able to read what is made here.
umask 022

cache=$(realpath -m "${REALMODEL_CACHE:-/var/tmp/sayso-realmodel}")
llama_build=9222
llama=$cache/llama.cpp-$llama_build

say() { printf 'realmodel: %s\n' "$*" >&2; }

die() {
	say "$@"
	exit 1
}

need() {
	local program
	for program; do
		command -v "$program" >/dev/null || die "$program is not on PATH; install it"
	done
}

# Programs are run from the cache, and anyone could have made it first in /var/tmp.
open_cache() {
	mkdir -p "$cache"
	[[ -O $cache ]] || die "$cache belongs to another user; set REALMODEL_CACHE to a folder of your own"
}
