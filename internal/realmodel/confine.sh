# Runs commands that nobody vouches for. Source it as root, after common.sh, in
# private mount and network namespaces.
#
# A task sees the system's programs, read-only, and a small file system in
# memory. It cannot read the checkout, where the solutions are.
# shellcheck shell=bash disable=SC2154

jail=$cache/jail
# Every task gets this same path: sayso's prompt names it, and the server's
# prompt cache would miss if it changed.
workspace=/home/user/project
nobody=65534
as_nobody=(setpriv --reuid "$nobody" --regid "$nobody" --clear-groups --no-new-privs --bounding-set -all)
task_seconds=${REALMODEL_SECONDS:-900}

# open_task NAME makes a fresh jail and lays out the task's files in it.
open_task() {
	local folder device
	mkdir -p "$jail"
	mount -t tmpfs -o size=256m,nr_inodes=20k,mode=755,nosuid tmpfs "$jail"
	mkdir -p "$jail"/{dev,proc,tmp,opt/bin,"$workspace"}
	for folder in /usr /etc /bin /sbin /lib /lib64; do
		[[ -d $folder ]] || continue
		mkdir "$jail$folder"
		mount --bind -o ro,nosuid "$folder" "$jail$folder"
	done
	for device in /dev/{null,zero,random,urandom}; do
		touch "$jail$device"
		mount --bind "$device" "$jail$device"
	done
	ln -s /proc/self/fd "$jail/dev/fd"
	ln -s fd/0 "$jail/dev/stdin"
	ln -s fd/1 "$jail/dev/stdout"
	ln -s fd/2 "$jail/dev/stderr"
	chown -R "$nobody:$nobody" "$jail"/{home/user,tmp}
	in_task "$1" 'configure_git; prepare' >&2 || die "cannot prepare the task $1"
}

close_task() { umount --recursive --lazy "$jail"; }

# confined [NAME=VALUE]... COMMAND... runs in the workspace of the open task.
# Process 1 is a shell that stays root: it reaps orphans, the command cannot
# stop its timer, and its end takes every other process with it.
confined() {
	env -i PATH=/usr/bin:/bin:/opt/bin HOME=/home/user TMPDIR=/tmp LANG=C.UTF-8 \
		unshare --pid --ipc --fork --kill-child --mount-proc --root "$jail" --wd "$workspace" \
		bash --norc -c '"$@"; exit' init \
		setsid timeout --kill-after 3 "$task_seconds" \
		prlimit --nproc=256 --fsize=$((32 << 20)) --data=$((2 << 30)) --core=0 \
		"${as_nobody[@]}" env "$@" </dev/null
}

# in_task NAME CODE [ANSWER] runs CODE with the task's definitions. Checks are
# confined too, because they run scripts and git on files that the model wrote.
in_task() {
	confined answer="${3-}" bash -euc "$(cat "$here/task-helpers.sh" "$here/tasks/$1.sh")"$'\n'"$2"
}

# shellcheck disable=SC2016
task_request() { in_task "$1" 'echo "$request"'; }
