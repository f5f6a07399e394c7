package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Attributes start a process in namespaces of its own, able to call Enter. It
// keeps the user's ids, so that files keep their owners.
func Attributes() (*syscall.SysProcAttr, error) {
	return &syscall.SysProcAttr{
		Setsid:      true,
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWNET | unix.CLONE_NEWPID | unix.CLONE_NEWIPC,
		UidMappings: sameIDs("uid_map", os.Geteuid()), GidMappings: sameIDs("gid_map", os.Getegid()),
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SETPCAP, unix.CAP_DAC_OVERRIDE},
	}, nil
}

// sameIDs maps every id for root, who works on other users' files too, and else the user's own.
func sameIDs(file string, own int) (mappings []syscall.SysProcIDMap) {
	table, _ := os.ReadFile("/proc/self/" + file)
	for line := range strings.Lines(string(table)) {
		var inside, outside, size int
		if n, _ := fmt.Sscan(line, &inside, &outside, &size); n == 3 && os.Geteuid() == 0 {
			mappings = append(mappings, syscall.SysProcIDMap{ContainerID: inside, HostID: inside, Size: size})
		}
	}
	if mappings == nil {
		mappings = []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return mappings
}

// Explain adds the likely fix to a failure to start or Enter a sandbox.
func Explain(err error) error {
	fix := "it needs Linux 5.12 or later with user namespaces allowed (sysctl user.max_user_namespaces and kernel.unprivileged_userns_clone); most containers forbid them"
	if restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); strings.HasPrefix(string(restricted), "1") {
		fix = "AppArmor restricts user namespaces, as on Ubuntu 24.04; give sayso a profile with `userns,` or run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
	}
	return fmt.Errorf("the sandbox cannot be enforced here (%w): %s", err, fix)
}

// Enter gives a process that was started with Attributes its view of the files, and a loopback.
func (l *Layout) Enter() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return fmt.Errorf("making the mounts private: %w", err)
	}
	mounts := append(devices(), l.Mounts...)
	// What is to stay in sight is picked up before anything covers it.
	trees := make([]int, len(mounts))
	for i, m := range mounts {
		var err error
		if trees[i], err = m.pickUp(); err != nil {
			return fmt.Errorf("%s: %w", m.Path, err)
		}
	}
	if err := restrict(unix.AT_FDCWD, "/", unix.MOUNT_ATTR_RDONLY|unix.MOUNT_ATTR_NODEV); err != nil {
		return fmt.Errorf("making the files read-only: %w", err)
	}
	var sealed []string
	for i, m := range mounts {
		seal, err := m.attach(trees[i])
		if err != nil {
			return fmt.Errorf("%s: %w", m.Path, err)
		} else if seal {
			sealed = append(sealed, m.Path)
		}
	}
	for _, path := range sealed {
		if err := unix.MountSetattr(unix.AT_FDCWD, path, 0, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}); err != nil && !errors.Is(err, unix.ENOENT) && !errors.Is(err, unix.EINVAL) {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return errors.Join(finishDevices(), raiseLoopback(),
		// Read-only, because root needs no capability to write the kernel's settings.
		unix.Mount("proc", "/proc", "proc", unix.MS_RDONLY|unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""),
		// Commands must not reach into this process, which keeps its capabilities.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0))
}

func devices() []Mount {
	mounts := []Mount{{Path: "/dev", Access: Private}}
	for _, name := range []string{"null", "zero", "full", "random", "urandom", "tty"} {
		if _, err := os.Stat("/dev/" + name); err == nil {
			mounts = append(mounts, Mount{Path: "/dev/" + name, Access: ReadOnly})
		}
	}
	return mounts
}

func finishDevices() error {
	err := errors.Join(os.MkdirAll("/dev/pts", 0o755), os.MkdirAll("/dev/shm", 0o777))
	for _, link := range [...][2]string{{"fd", "/proc/self/fd"}, {"stdin", "fd/0"}, {"stdout", "fd/1"}, {"stderr", "fd/2"}, {"ptmx", "pts/ptmx"}} {
		err = errors.Join(err, os.Symlink(link[1], "/dev/"+link[0]))
	}
	return errors.Join(err, unix.Mount("devpts", "/dev/pts", "devpts", unix.MS_NOSUID|unix.MS_NOEXEC, "newinstance,ptmxmode=0666"))
}

func restrict(dirFD int, path string, attributes uint64) error {
	return unix.MountSetattr(dirFD, path, unix.AT_RECURSIVE|unix.AT_EMPTY_PATH, &unix.MountAttr{Attr_set: attributes | unix.MOUNT_ATTR_NOSUID})
}

// pickUp returns a detached copy of what is to appear at the path, or -1 for an empty folder.
func (m Mount) pickUp() (tree int, err error) {
	source, attributes := m.Path, uint64(unix.MOUNT_ATTR_NODEV)
	switch info, statErr := os.Stat(m.Path); {
	case m.Access == Private || m.Access == Hidden && (statErr != nil || info.IsDir()):
		return -1, nil
	case m.Access == Hidden:
		source, attributes = os.DevNull, unix.MOUNT_ATTR_RDONLY
	case m.Access == ReadOnly && statErr == nil && info.Mode()&fs.ModeDevice != 0:
		attributes = unix.MOUNT_ATTR_RDONLY // which stops chmod, and not writing to the device
	case m.Access == ReadOnly:
		attributes |= unix.MOUNT_ATTR_RDONLY
	case m.Access == Overlaid:
		source = m.Source + "/merged"
		if err := overlay(m.Path, m.Source); err != nil {
			return -1, fmt.Errorf("laying an overlay: %w", err)
		}
	case m.Source != "":
		source = m.Source
	}
	if tree, err = unix.OpenTree(unix.AT_FDCWD, source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE); err != nil {
		return -1, err
	}
	return tree, restrict(tree, "", attributes)
}

func overlay(lower, scratch string) error {
	escape := strings.NewReplacer(`\`, `\\`, ",", `\,`, ":", `\:`).Replace
	options := fmt.Sprintf("lowerdir=%s,upperdir=%s/upper,workdir=%[2]s/work,userxattr", escape(lower), escape(scratch))
	return unix.Mount("overlay", scratch+"/merged", "overlay", 0, options)
}

// attach puts a tree, or an empty folder, in place. It reports whether that must
// be made read-only once what belongs inside it is there.
func (m Mount) attach(tree int) (seal bool, err error) {
	if tree >= 0 {
		defer unix.Close(tree)
	}
	if _, err := os.Lstat(m.Path); err != nil && m.Access == Hidden {
		return false, nil // something above it hides it already
	} else if err != nil {
		if err := makeMountPoint(m.Path, tree); err != nil {
			return false, err
		}
	}
	if tree < 0 {
		mode := "mode=1777"
		if m.Path == "/dev" {
			mode = "mode=755" // in a sticky folder, the kernel would refuse >/dev/null to all but its owner
		}
		return m.Access == Hidden, unix.Mount("tmpfs", m.Path, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, mode)
	} else if m.Path == "/" {
		return false, errors.New("the whole file system cannot be the workspace of a sandbox")
	}
	return false, unix.MoveMount(tree, "", unix.AT_FDCWD, m.Path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

func makeMountPoint(path string, tree int) error {
	var stat unix.Stat_t
	if tree < 0 || unix.Fstat(tree, &stat) != nil || stat.Mode&unix.S_IFMT == unix.S_IFDIR {
		return os.MkdirAll(path, 0o755)
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o600))
}

// Guard makes the Guarded paths read-only and pins the Pinned, where that is not so yet.
func (l *Layout) Guard() error {
	for _, path := range l.Pinned {
		var stat unix.Statx_t
		if unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_TYPE, &stat) != nil || stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0 {
			continue
		}
		access := ReadOnly // in a linked work tree, .git is a file that says where the config is
		if stat.Mode&unix.S_IFMT == unix.S_IFDIR {
			access = Writable
		}
		if filepath.Base(path) == ".git" {
			_ = os.Mkdir(path+"/hooks", 0o755) // or a command could make it
		}
		if err := rebind(path, access); err != nil {
			return err
		}
	}
	for _, path := range l.Guarded {
		var stat unix.Statfs_t
		if unix.Statfs(path, &stat) == nil && stat.Flags&unix.ST_RDONLY == 0 {
			if err := rebind(path, ReadOnly); err != nil {
				return err
			}
		}
	}
	return nil
}

func rebind(path string, access Access) error {
	resolved, err := filepath.EvalSymlinks(path)
	m, tree := Mount{Path: resolved, Access: access}, -1
	if err == nil {
		tree, err = m.pickUp()
	}
	if err == nil {
		_, err = m.attach(tree)
	}
	if err != nil {
		return fmt.Errorf("protecting %s: %w", path, err)
	}
	return nil
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP | unix.IFF_LOOPBACK | unix.IFF_RUNNING)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
