package testcluster

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"testing"
)

// Format1Commit is the release whose data directories and backups have format 1.
const Format1Commit = "950376ffb93d0d382ade31ba4062ddb5a8e018c8"

// BuildRelease returns the path of a numero binary built from commit, a full
// hash. If the checkout lacks that commit, it calls SkipUnlessCI.
func BuildRelease(t testing.TB, commit string) string {
	t.Helper()
	sourceZip, err := exec.Command("git", "-C", GetRepositoryRoot(), "archive", "--format=zip", "-0", commit).Output()
	if err != nil {
		SkipUnlessCI(t, fmt.Errorf("git archive %s needs the repository's history: %w", commit, err))
	}
	binary, err := buildInCache(commit, func(binary string) error {
		if _, err := os.Stat(binary); err == nil {
			return nil
		}
		source, err := zip.NewReader(bytes.NewReader(sourceZip), int64(len(sourceZip)))
		if err != nil {
			return err
		}
		sourceDir := t.TempDir()
		if err := os.CopyFS(sourceDir, source); err != nil {
			return err
		}
		return BuildBinary(sourceDir, binary)
	})
	if err != nil {
		t.Fatal(err)
	}
	return binary
}
