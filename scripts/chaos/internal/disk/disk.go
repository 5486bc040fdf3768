//go:build linux

// Package disk gives a node an ext4 file system of its own, in a file, whose
// power can be cut. SIGKILL leaves unsynced writes in the kernel; this loses
// them. It needs root.
package disk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	imageSize = "4G" // sparse
	loopMajor = 7
	// EXT4_IOC_SHUTDOWN, and its flag to write neither data nor the journal.
	shutdown, noFlush = 0x8004587d, 2
)

// Disk is a mounted file system.
type Disk struct{ image, dir string }

// Mount makes a file system beside dir, and mounts it there.
func Mount(dir string) (*Disk, error) {
	if os.Geteuid() != 0 {
		return nil, errors.New("cutting the power mounts a file system, which needs root")
	}
	d := &Disk{image: dir + ".img", dir: dir}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	if err := run("mkfs.ext4", "-q", d.image, imageSize); err != nil {
		return nil, err
	}
	return d, d.mount()
}

func (d *Disk) mount() error { return run("mount", "-o", "loop,noinit_itable", d.image, d.dir) }

// Unmount leaves the image, for a look after a failure.
func (d *Disk) Unmount() error { return run("umount", d.dir) }

// CutPower stops all writing to the image. What was not synced is lost.
func (d *Disk) CutPower() error {
	// A child that is just starting would inherit the descriptor, and keep the disk busy.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	root, err := os.Open(d.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	// Were the image not mounted, the call would stop the machine's own file system.
	var own, outer unix.Stat_t
	if err := errors.Join(unix.Fstat(int(root.Fd()), &own), unix.Stat(d.image, &outer)); err != nil {
		return err
	}
	if own.Dev == outer.Dev || unix.Major(own.Dev) != loopMajor {
		return fmt.Errorf("%s is not mounted on %s", d.image, d.dir)
	}
	return unix.IoctlSetPointerInt(int(root.Fd()), shutdown, noFlush)
}

// PowerOn mounts what the image holds. No process may be using the disk.
func (d *Disk) PowerOn() error {
	if err := d.Unmount(); err != nil {
		return err
	}
	return d.mount()
}

func run(program string, args ...string) error {
	if output, err := exec.Command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}
