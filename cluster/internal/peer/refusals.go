//go:build !windows

package peer

import "syscall"

// refusalErrors are how the system says that nothing listens at the other end.
var refusalErrors = []error{syscall.ECONNREFUSED, syscall.ECONNRESET, syscall.EPIPE}
