// Package mutation builds numero with patches applied through
// `go build -overlay`. The files in the repository are never changed.
package mutation

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"example.com/numero/internal/testcluster"
)

const module = "example.com/numero"

// Patch replaces a text that occurs exactly once in the non-test files of a package.
type Patch struct {
	// Package is a directory of the module.
	Package  string
	Old, New string
	// Import is a package that New needs and the file lacks.
	Import string
}

// Failpoints are the patches that connect a node to package failpoint.
var Failpoints = []Patch{
	{Package: "cluster", Old: "c.Now = time.Now", New: "c.Now = failpoint.Now", Import: failpointPackage},
	{Package: "cluster/internal/raftlog", Old: "l.writeBegan.Store(&began)", New: "l.writeBegan.Store(&began); failpoint.BeforeLogWrite()", Import: failpointPackage},
	{Package: "fsm", Old: "o.FS = vfs.Default", New: "o.FS = failpoint.NewStateFS()", Import: failpointPackage},
}

const failpointPackage = module + "/scripts/chaos/failpoint"

var packageClause = regexp.MustCompile(`(?m)^package \w+$`)

// applyPatches returns the content of each patched file by its absolute path.
func applyPatches(patches []Patch) (map[string]string, error) {
	patched := map[string]string{}
	for _, patch := range patches {
		path, source, err := findPatchTarget(patch, patched)
		if err != nil {
			return nil, err
		}
		source = strings.Replace(source, patch.Old, patch.New, 1)
		if patch.Import != "" { // on the same line, so that stack traces keep their line numbers
			source = packageClause.ReplaceAllString(source, fmt.Sprintf("$0; import %q", patch.Import))
		}
		patched[path] = source
	}
	return patched, nil
}

// findPatchTarget returns the file that contains patch.Old. Files in patched override those on disk.
func findPatchTarget(patch Patch, patched map[string]string) (targetPath, targetSource string, err error) {
	paths, err := filepath.Glob(filepath.Join(testcluster.GetRepositoryRoot(), patch.Package, "*.go"))
	if err != nil {
		return "", "", err
	}
	matchCount := 0
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return "", "", err
		}
		source := cmp.Or(patched[path], string(content))
		if count := strings.Count(source, patch.Old); count > 0 {
			targetPath, targetSource, matchCount = path, source, matchCount+count
		}
	}
	if matchCount != 1 {
		return "", "", fmt.Errorf("package %s contains %q %d times, expected once; update the patch in scripts/chaos/internal/mutation", patch.Package, patch.Old, matchCount)
	}
	return targetPath, targetSource, nil
}

// BuildBinary builds numero with patches in dir, and returns the binary's path.
func BuildBinary(dir string, patches []Patch, buildFlags ...string) (string, error) {
	overlayFile, err := writeOverlay(dir, patches)
	if err != nil {
		return "", err
	}
	binary := filepath.Join(dir, "numero")
	return binary, testcluster.BuildBinary(testcluster.GetRepositoryRoot(), binary, append(buildFlags, "-overlay", overlayFile)...)
}

// writeOverlay writes the patched files into a new directory in dir, and returns the file for `go build -overlay`.
func writeOverlay(dir string, patches []Patch) (string, error) {
	patched, err := applyPatches(patches)
	if err != nil {
		return "", err
	}
	overlayDir, err := os.MkdirTemp(dir, "overlay")
	if err != nil {
		return "", err
	}
	replacements := map[string]string{}
	for path, source := range patched {
		replacements[path] = filepath.Join(overlayDir, fmt.Sprint(len(replacements), ".go"))
		if err := os.WriteFile(replacements[path], []byte(source), 0o600); err != nil {
			return "", err
		}
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{replacements})
	if err != nil {
		return "", err
	}
	overlayFile := filepath.Join(overlayDir, "overlay.json")
	return overlayFile, os.WriteFile(overlayFile, overlay, 0o600)
}
