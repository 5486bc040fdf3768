//go:build linux

package system

import (
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// SyncWatch counts a process's fsync and fdatasync calls, and can hold each
// back before it runs. It uses seccomp_unotify(2), so it treats every program
// alike, needs no privilege, and leaves all other system calls alone.
type SyncWatch struct {
	count atomic.Int64
	delay atomic.Int64
}

// Count is how many syncs the process and its children have begun.
func (w *SyncWatch) Count() int64 { return w.count.Load() }

// SetDelay sets the time that is added to each sync from now on.
func (w *SyncWatch) SetDelay(d time.Duration) { w.delay.Store(int64(d)) }

// notification is the kernel's struct seccomp_notif.
type notification struct {
	id uint64
	_  [72]byte
}

// verdict is the kernel's struct seccomp_notif_resp.
type verdict struct {
	id    uint64
	_     [12]byte
	flags uint32
}

// filterThread watches the calling thread and every process that it starts.
func (w *SyncWatch) filterThread() error {
	const jumpIfEqual = unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the system call's number
		{Code: jumpIfEqual, K: unix.SYS_FSYNC, Jt: 2},
		{Code: jumpIfEqual, K: unix.SYS_FDATASYNC, Jt: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_USER_NOTIF},
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	// Without WAIT_KILLABLE_RECV a signal would restart the sync, and its delay.
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER,
		unix.SECCOMP_FILTER_FLAG_NEW_LISTENER|unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV,
		uintptr(unsafe.Pointer(&unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]})))
	runtime.KeepAlive(filter)
	if errno != 0 {
		return fmt.Errorf("cannot watch syncs, which takes Linux 5.19 or later: seccomp: %w", errno)
	}
	go w.serve(listener)
	return nil
}

func (w *SyncWatch) serve(listener uintptr) {
	defer unix.Close(int(listener))
	for {
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err != nil && !errors.Is(err, unix.EINTR) || ready[0].Revents&unix.POLLHUP != 0 {
			return
		}
		if ready[0].Revents&unix.POLLIN == 0 {
			continue
		}
		var sync notification
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_RECV, uintptr(unsafe.Pointer(&sync))); errno != 0 {
			continue // the caller was interrupted or killed
		}
		w.count.Add(1)
		go func() {
			// time.Sleep would round up to the next millisecond.
			left := unix.NsecToTimespec(w.delay.Load())
			for errors.Is(unix.Nanosleep(&left, &left), unix.EINTR) {
				continue
			}
			proceed := verdict{id: sync.id, flags: unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE}
			for errno := unix.EINTR; errno == unix.EINTR; {
				_, _, errno = unix.Syscall(unix.SYS_IOCTL, listener, unix.SECCOMP_IOCTL_NOTIF_SEND, uintptr(unsafe.Pointer(&proceed)))
			}
		}()
	}
}
