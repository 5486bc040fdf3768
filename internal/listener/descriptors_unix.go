//go:build unix

package listener

import (
	"math"
	"syscall"
)

// countSpareDescriptors returns how many file descriptors clients may
// use. The rest are for the stores, which stop the node if they cannot open a file.
func countSpareDescriptors() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return math.MaxInt
	}
	total := int(min(limit.Cur, math.MaxInt32))
	return max(total-2048, total/2)
}
