//go:build !linux

package testcluster

import "syscall"

// newChildAttributes returns nil: only Linux can signal a child when its parent exits.
func newChildAttributes(syscall.Signal) *syscall.SysProcAttr { return nil }
