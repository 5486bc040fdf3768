package testcluster

import "syscall"

// newChildAttributes makes the kernel send killSignal to a child when its parent
// exits, so that a test that panics or times out leaves no process. In its own
// process group, the child does not receive the terminal's SIGINT.
func newChildAttributes(killSignal syscall.Signal) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: killSignal, Setpgid: true}
}
