//go:build unix

package snapshot

import (
	"context"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestDirectoryReturnsWhenTheFileSystemHangs(t *testing.T) {
	root := t.TempDir()
	// Opening a FIFO that has no writer blocks in the kernel, as a hung mount does.
	fifo := filepath.Join(root, "hung")
	requireNoError(t, syscall.Mkfifo(fifo, 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := NewDirectory(root).Open(ctx, "hung")
	assertErrorIs(t, err, context.DeadlineExceeded)

	writer, err := os.OpenFile(fifo, os.O_RDWR, 0)
	requireNoError(t, err)
	requireNoError(t, writer.Close())
}
