//go:build linux

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/internal/testcluster"
	"example.com/numero/scripts/chaos/internal/faultcluster"
	"example.com/numero/scripts/chaos/internal/flood"
	"example.com/numero/scripts/chaos/internal/mutation"
	"example.com/numero/scripts/chaos/internal/scenario"
)

// newTestWorkspace outlasts the test under `go test -artifacts`.
func newTestWorkspace(t *testing.T) *workspace {
	return &workspace{dir: t.ArtifactDir(), out: t.Output(), log: t.Output()}
}

// TestShortRun injects about one of each fault that needs no root, and each disaster that a witness must detect.
func TestShortRun(t *testing.T) {
	binary, err := mutation.BuildBinary(t.TempDir(), mutation.Failpoints)
	if err != nil {
		t.Fatal(err)
	}
	rounds := map[string]scenario.Options{
		"faults": {Seed: 2, FaultCount: 20, Kinds: new(runCommand).listKinds()}, // the seed selects archive-restore
	}
	for _, disaster := range []string{"rollback", "majority-rollback", "predecessor", "partitioned-predecessor"} {
		rounds[disaster] = scenario.Options{Seed: 1, FaultCount: 1, Kinds: []string{disaster}}
	}
	for name, options := range rounds {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.Binary = binary
			result, err := newTestWorkspace(t).runRound(t.Context(), options)
			if err != nil || len(result.Findings) > 0 {
				t.Fatalf("got %v and %d findings", err, len(result.Findings))
			}
		})
	}
}

// Unbounded, these calls would all print at once and starve the leader's heartbeats.
func TestLargeBatchesAreRejectedUnderOverload(t *testing.T) {
	binary, err := testcluster.GetBinary()
	if err != nil {
		t.Fatal(err)
	}
	w := newTestWorkspace(t)
	w.flags = []string{"--failure-timeout", "5s"} // a busy test machine must not cause an election
	if err := w.withCluster(t.Context(), faultcluster.Options{Binary: binary}, func(r *faultcluster.Cluster) error {
		group := flood.CallerGroup{Connections: 200, Items: api.MaxTotalCount / api.MaxCount, Count: api.MaxCount}
		stats, _, err := runCallerGroups(t.Context(), r, 2*time.Second, []flood.CallerGroup{group}, func(int) *faultcluster.Node { return r.Nodes[0] })
		if err == nil && (len(stats[0].Served) == 0 || len(stats[0].Rejected) == 0) {
			t.Errorf("%d calls were served and %d rejected; expected some of each", len(stats[0].Served), len(stats[0].Rejected))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
}

func TestGuaranteesNameTestsThatExist(t *testing.T) {
	var tests strings.Builder
	err := filepath.WalkDir(testcluster.GetRepositoryRoot(), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(entry.Name(), "_test.go") {
			return err
		}
		source, err := os.ReadFile(path)
		tests.Write(source)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(filepath.Join(testcluster.GetRepositoryRoot(), "docs/guarantees.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range regexp.MustCompile(`\bTest[A-Z]\w+`).FindAllString(string(page), -1) {
		if !strings.Contains(tests.String(), "func "+name+"(") {
			t.Errorf("there is no %s", name)
		}
	}
}
