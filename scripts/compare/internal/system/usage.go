//go:build linux

package system

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// tick is the unit of CPU time in /proc.
const tick = 10 * time.Millisecond

// CPU is processor time, by who used it.
type CPU struct {
	// Nodes starts with the leader, and includes each node's child processes.
	Nodes [NodeCount]time.Duration
	// Load is this process's.
	Load time.Duration
	// Others is that of all other processes, kernel threads aside.
	Others time.Duration
}

// ReadCPU reads the time used so far.
func (c *Cluster) ReadCPU() (CPU, error) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return CPU{}, err
	}
	offsetByPID := map[int]int{}
	for i := range NodeCount {
		offsetByPID[c.Nodes[c.GetNodeIndex(i)].PID()] = i
	}
	var used CPU
	for _, process := range processes {
		stat, err := process.Stat()
		if err != nil || stat.VSize == 0 {
			continue // gone, or a kernel thread
		}
		own := time.Duration(stat.UTime+stat.STime) * tick
		withChildren := own + time.Duration(stat.CUTime+stat.CSTime)*tick
		if i, ok := offsetByPID[stat.PID]; ok {
			used.Nodes[i] += withChildren
		} else if i, ok := offsetByPID[stat.PPID]; ok {
			used.Nodes[i] += withChildren
		} else if stat.PID == os.Getpid() {
			used.Load = own
		} else {
			used.Others += withChildren
		}
	}
	return used, nil
}

// Since is the time used after an earlier reading.
func (u CPU) Since(earlier CPU) CPU {
	for i := range u.Nodes {
		u.Nodes[i] -= earlier.Nodes[i]
	}
	u.Load -= earlier.Load
	u.Others = max(0, u.Others-earlier.Others)
	return u
}

// ReadMemory returns the node's resident bytes, mapped files included: now, and at their peak.
func (n *Node) ReadMemory() (now, peak uint64, err error) {
	process, err := procfs.NewProc(n.PID())
	if err != nil {
		return 0, 0, err
	}
	status, err := process.NewStatus()
	return status.VmRSS, status.VmHWM, err
}

// ReadDiskBytes returns the space that the node's whole data directory takes.
func (n *Node) ReadDiskBytes() (total int64, err error) {
	err = filepath.Walk(n.dataDir, func(_ string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) { // compacted away meanwhile
			return nil
		}
		if err == nil {
			total += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	})
	return total, err
}
