// Package atomicfile replaces files so that a crash leaves either the old
// content or all of the new.
package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/natefinch/atomic"
)

// TemporaryPattern matches, as in filepath.Match, the name of a file that Write
// has not finished. A crash can leave one beside the destination.
const TemporaryPattern = ".numero-*.partial"

// Write durably replaces the file at path with the output of writeContent. Only
// its owner can read the new file. If writeContent fails, the old file stays.
func Write(path string, writeContent func(io.Writer) error) error {
	temporary, err := os.CreateTemp(filepath.Dir(path), TemporaryPattern)
	if err != nil {
		return err
	}
	defer os.Remove(temporary.Name())
	if err := errors.Join(writeContent(temporary), temporary.Sync(), temporary.Close()); err != nil {
		return err
	}
	return Rename(temporary.Name(), path)
}

// Rename durably replaces destination with source, a synced file in the same directory.
func Rename(source, destination string) error {
	if err := atomic.ReplaceFile(source, destination); err != nil {
		return err
	}
	return SyncDirectory(filepath.Dir(destination))
}

// WriteBytes is Write for content that is in memory.
func WriteBytes(path string, content []byte) error {
	return Write(path, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// SyncDirectory makes the entries of a directory durable.
func SyncDirectory(path string) error {
	directory, err := vfs.Default.OpenDir(path)
	if err != nil {
		return err
	}
	return errors.Join(directory.Sync(), directory.Close())
}
