package testcluster

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// GetRepositoryRoot returns the checkout that this package was compiled from.
func GetRepositoryRoot() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(file, "../../..")
}

// BuildBinary compiles the numero command of the module in sourceDir into outputFile.
func BuildBinary(sourceDir, outputFile string, buildFlags ...string) error {
	args := append([]string{"build", "-buildvcs=false", "-o", outputFile}, buildFlags...)
	build := exec.Command("go", append(args, "./cmd/numero")...)
	build.Dir = sourceDir
	// With both on one file system, go renames the result into place, so no process runs a partial file.
	build.Env = append(os.Environ(), "GOTMPDIR="+filepath.Dir(outputFile))
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build numero in %s: %w\n%s", sourceDir, err, output)
	}
	return nil
}

// GetBinary returns the path of an up-to-date build of the checkout, or the path
// in NUMERO_TEST_BINARY. All test processes share one build in the user's cache.
var GetBinary = sync.OnceValues(func() (string, error) {
	if path := os.Getenv("NUMERO_TEST_BINARY"); path != "" {
		return filepath.Abs(path)
	}
	if err := registerSourcesWithTestCache(); err != nil {
		return "", err
	}
	return buildInCache(GetRepositoryRoot(), func(binary string) error { return BuildBinary(GetRepositoryRoot(), binary) })
})

// buildInCache calls build with the path of the binary for cacheKey, under a lock that all processes share.
func buildInCache(cacheKey string, build func(binary string) error) (string, error) {
	cacheDir, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cacheDir, "numero-harness", fmt.Sprintf("%.6x", sha256.Sum256([]byte(cacheKey))))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	binary := filepath.Join(dir, "numero")
	return binary, build(binary)
}

// registerSourcesWithTestCache lists every source directory, so that `go test`
// invalidates a cached result when the server's code changes. Tests do not import that code.
func registerSourcesWithTestCache() error {
	root := GetRepositoryRoot()
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if path != root && entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return nil
	})
}
