package atomicfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestFailedWriteKeepsTheOldFileAndLeavesNoOther(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := errors.Join(WriteBytes(path, []byte("first")), WriteBytes(path, []byte("second"))); err != nil {
		t.Fatal(err)
	}
	err := Write(path, func(file io.Writer) error {
		_, _ = io.WriteString(file, "partial")
		return io.ErrUnexpectedEOF
	})
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("error = %v, expected that of the callback", err)
	}
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(content) != "second" || len(entries) != 1 {
		t.Errorf("content = %q, directory = %v", content, entries)
	}
}
