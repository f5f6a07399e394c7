package vetted

import (
	"path"
	"strings"
)

const (
	// neverOffered are too destructive, or run whatever they are given.
	neverOffered = "rm rmdir unlink shred mv cp ln install dd truncate tee chmod chown chgrp chattr setfacl kill pkill killall " +
		"sudo su doas pkexec runuser ssh scp sftp rsync nc ncat netcat socat telnet eval source . exec command builtin trap alias " +
		"env xargs timeout nice nohup setsid stdbuf time watch parallel strace ltrace gdb lldb valgrind chroot unshare nsenter " +
		"flock script screen tmux at crontab mount umount fdisk parted wipefs mkswap shutdown reboot halt poweroff " +
		"useradd userdel usermod passwd iptables nft ufw vi vim nvim nano emacs ed ex less more man open xdg-open " +
		"sqlite3 psql mysql mongosh redis-cli patch ip sysctl openssl"
	// withSubcommands do such different things that a rule must name one.
	withSubcommands = "git go cargo npm pnpm yarn bun deno pip pip3 pipx uv poetry pdm hatch pipenv conda mamba docker podman " +
		"docker-compose kubectl helm terraform gh systemctl service apt apt-get dnf yum apk brew gem bundle composer dotnet swift " +
		"mix rustup flutter dart zig bazel ruff npx bunx uvx"
	// withTargets name a target if they have one.
	withTargets = "make gmake just task rake ninja gradle gradlew mvn mvnw golangci-lint"
	// groups are the subcommands that need one more word.
	groups = "npm:run npm:run-script npm:exec pnpm:run pnpm:exec pnpm:dlx yarn:run yarn:exec yarn:dlx bun:run bun:x deno:task " +
		"uv:run uv:pip uv:tool poetry:run pdm:run hatch:run pipenv:run pipx:run bundle:exec composer:run go:mod go:tool go:work " +
		"docker:compose docker:container docker:image docker:volume docker:network docker:system docker:buildx podman:compose " +
		"git:remote git:stash git:worktree git:submodule git:bisect git:lfs gh:pr gh:issue gh:run gh:repo gh:release gh:workflow " +
		"kubectl:rollout kubectl:config"
	// riskySubcommands lose work, publish it, or run any command, in whichever program has them.
	riskySubcommands = "push reset clean checkout restore config rebase filter-branch update-ref gc prune reflog branch tag drop clear " +
		"rm rmi remove purge delete destroy uninstall publish unpublish kill exec eval x dlx foreach api auth login token secret " +
		"credential shell repl env apply cp"
	riskyRuns = "go:run deno:run docker:run podman:run docker-compose:run compose:run container:run bisect:run tool:run " +
		"kubectl:run kubectl:get kubectl:describe conda:run mamba:run rustup:run"
)

// Prefix returns the words of the rule to offer for a call that is not vetted, or
// nil if no rule should be offered. They are always the first words of the call.
func Prefix(args []Arg) []string {
	var words []string
	for _, a := range args[:min(len(args), 6)] {
		if !a.literal() || a.Text == "" {
			break
		}
		words = append(words, a.Text)
	}
	n := prefixLength(words)
	if n == 0 || Governs(words[:n]) { // such a rule would not cover this call
		return nil
	}
	return words[:n:n]
}

func prefixLength(words []string) int {
	if len(words) == 0 {
		return 0
	}
	program := family(path.Base(words[0]))
	switch {
	case among(program, neverOffered), strings.HasPrefix(program, "mkfs"), isScript(program):
		return 0
	case among(program, withSubcommands):
		return subcommandLength(program, words)
	case strings.HasPrefix(program, "python") && len(words) > 2 && words[1] == "-m":
		if among(words[2], "pdb code runpy timeit trace cProfile profile") {
			return 0
		}
		return after(2, words)
	case among(program, interpreters), Governs([]string{program}):
		return 0
	case among(program, withTargets) && len(words) > 1 && isName(words[1]):
		return 2
	}
	return 1
}

// after is prefixLength for a command that starts at words[n].
func after(n int, words []string) int {
	if len(words) <= n || !isName(words[n]) {
		return 0
	}
	if inner := prefixLength(words[n:]); inner > 0 {
		return n + inner
	}
	return 0
}

func subcommandLength(program string, words []string) int {
	if among(program, runners) {
		return after(1, words)
	}
	if len(words) < 2 || !isName(words[1]) {
		return 0
	}
	pair := program + ":" + words[1]
	switch {
	case among(pair, runners):
		return after(2, words)
	case !among(pair, groups):
		if among(words[1], riskySubcommands) || among(pair, riskyRuns) {
			return 0
		}
		return 2
	case len(words) < 3 || !isName(words[2]):
		return 0
	case !among(words[1], "run run-script task") && among(words[2], riskySubcommands), among(words[1]+":"+words[2], riskyRuns):
		return 0
	}
	return 3
}

func isScript(name string) bool {
	return among(path.Ext(name), ".sh .bash .zsh .py .js .mjs .cjs .ts .rb .pl .php .lua .out")
}

// isName is true of a word that could be a subcommand or a target.
func isName(word string) bool {
	return word[0] != '-' && word[0] != '.' && madeOf(word, wordChars+"-:.") && !isScript(word)
}
