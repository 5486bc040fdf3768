//go:build linux

package faultcluster

import (
	"os"

	"golang.org/x/sys/unix"
)

func (n *Node) getVolumeSnapshotDir() string { return n.logPrefix + ".snapshot" }

// SnapshotVolume kills the node and copies its data directory, as a volume snapshot would.
func (n *Node) SnapshotVolume() error {
	n.Kill()
	return replaceDirectory(n.getVolumeSnapshotDir(), n.Dir)
}

// RollBackVolume kills the node and replaces its data directory with the last SnapshotVolume.
func (n *Node) RollBackVolume() error {
	n.Kill()
	return replaceDirectory(n.Dir, n.getVolumeSnapshotDir())
}

func replaceDirectory(destination, source string) error {
	if err := os.RemoveAll(destination); err != nil {
		return err
	}
	if err := os.CopyFS(destination, os.DirFS(source)); err != nil {
		return err
	}
	unix.Sync() // the copy must survive a later power loss
	return nil
}
