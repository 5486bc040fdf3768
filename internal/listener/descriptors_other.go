//go:build !unix

package listener

import "math"

// countSpareDescriptors has no limit where sockets and files do not share one.
func countSpareDescriptors() int { return math.MaxInt }
