//go:build linux

package faultcluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/failpoint"
	"example.com/numero/scripts/chaos/internal/disk"
)

// crashLoopCount is the number of unexpected exits after which WaitHealthy gives up on a node.
const crashLoopCount = 3

// Node is a testcluster.Node that records unexpected exits. Faults overlap, so
// its methods are idempotent and safe for concurrent use.
type Node struct {
	*testcluster.Node
	// Index is the position in Cluster.Nodes, and the node's number in Cluster.Network.
	Index    int
	Controls *failpoint.Controls

	disk             *disk.Disk
	logPrefix        string
	advertisedGossip string

	mu sync.Mutex
	// logFiles has one file for each start.
	logFiles []string
	// expectedRunning is set while no fault would explain an exit.
	expectedRunning bool
	// disabled makes Start do nothing.
	disabled        bool
	unexpectedExits []string
}

// Start starts the node if it is down, and does not wait until it is ready.
func (n *Node) Start() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.disabled || n.IsRunning() {
		return nil
	}
	n.allowExit()
	n.LogFile = fmt.Sprintf("%s.%03d.log", n.logPrefix, len(n.logFiles)+1)
	n.logFiles, n.expectedRunning = append(n.logFiles, n.LogFile), true
	return n.Node.Start()
}

// StartNodes starts those of nodes that are down.
func StartNodes(nodes []*Node) error {
	for _, n := range nodes {
		if err := n.Start(); err != nil {
			return err
		}
	}
	return nil
}

// allowExit records an unexpected exit that has already happened, and makes a
// later exit expected. The caller holds n.mu.
func (n *Node) allowExit() {
	if n.expectedRunning && !n.IsRunning() {
		lines := strings.Split(strings.TrimSpace(n.ReadLog()), "\n")
		n.unexpectedExits = append(n.unexpectedExits, fmt.Sprintf("%s: unexpected exit after: %s", n.LogFile, lines[len(lines)-1]))
	}
	n.expectedRunning = false
}

func (n *Node) isCrashLooping() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.unexpectedExits) >= crashLoopCount
}

func (n *Node) setDisabled(disabled bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.allowExit()
	n.disabled = disabled
}

func (n *Node) removeMember(ctx context.Context, name string) error {
	return n.Post(ctx, "/v1/cluster/leave", api.MemberRequest{Name: name}, nil)
}

// Kill sends SIGKILL and waits for the exit.
func (n *Node) Kill() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.allowExit()
	n.Node.Kill()
}

// Terminate sends SIGTERM and waits for the exit.
func (n *Node) Terminate(ctx context.Context) error {
	n.mu.Lock()
	n.allowExit()
	pid := n.PID()
	n.Signal(syscall.SIGTERM)
	n.mu.Unlock()
	return testcluster.WaitUntil(ctx, func() error {
		if pid != 0 && n.PID() == pid {
			return fmt.Errorf("%s has not exited after SIGTERM", n.Name)
		}
		return nil
	})
}

// Signal sends signal if the node is running, and does not wait.
func (n *Node) Signal(signal syscall.Signal) {
	_ = n.Node.Signal(signal) // fails only if the node is down
}

// Wipe kills the node and removes its data directory.
func (n *Node) Wipe() error {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.allowExit()
	return n.Node.Wipe()
}

// LimitFileSize simulates a full disk: the kernel fails each write of the node
// beyond maxBytes in a file. The limit is raised so that the node can still log the error.
func (n *Node) LimitFileSize(maxBytes int64) (removeLimit func(), err error) {
	const logReserveBytes = 8 << 10
	n.mu.Lock()
	defer n.mu.Unlock()
	n.allowExit()
	pid := n.PID()
	if pid == 0 {
		return func() {}, nil
	}
	setLimit := func(size uint64) error {
		return unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil)
	}
	if err := setLimit(uint64(max(maxBytes, int64(len(n.ReadLog()))+logReserveBytes))); err != nil && !errors.Is(err, unix.ESRCH) {
		return nil, err
	}
	return func() {
		if n.PID() == pid {
			_ = setLimit(unix.RLIM_INFINITY) // fails only if the node has just exited
		}
	}, nil
}

// CutPower kills nodes simultaneously, and discards their unsynced writes.
// To keep the lock order, nodes must be sorted by Index.
func CutPower(nodes []*Node) error {
	for _, n := range nodes {
		n.mu.Lock()
		defer n.mu.Unlock()
		n.allowExit()
	}
	for _, n := range nodes {
		n.Signal(syscall.SIGKILL)
	}
	var err error
	for _, n := range nodes {
		n.Node.Kill()
		err = errors.Join(err, n.disk.CutPower())
	}
	for _, n := range nodes {
		err = errors.Join(err, n.disk.PowerOn())
	}
	return err
}
