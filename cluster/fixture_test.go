package cluster

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"os"
	"testing"

	"example.com/numero/cluster/internal/datadir"
)

var rewriteFixtures = flag.Bool("rewrite-fixtures", false, "write the data directories of the current format")

// fixtureValues were issued from each fixture. The last few are only in its log.
const fixtureValues = 110

func getFixturePath(format int, store string) string {
	return fmt.Sprintf("testdata/format-%d-%s.zip", format, store)
}

func TestDirectoryOfEveryFormatStillRuns(t *testing.T) {
	if *rewriteFixtures {
		writeFixture(t, LogPebble)
	}
	for _, path := range []string{getFixturePath(1, LogBolt), getFixturePath(1, LogPebble), getFixturePath(datadir.Format, LogPebble)} {
		archive, err := zip.OpenReader(path)
		requireNoError(t, err)
		n := newTestNode(t, "n1", withLogStore(""))
		requireNoError(t, os.CopyFS(n.config.DataDir, archive))
		requireNoError(t, archive.Close())
		n.start().assertNextValues(fixtureValues+1, fixtureValues+1)
	}
}

func writeFixture(t *testing.T, store string) {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	requireNoError(t, w.AddFS(os.DirFS(createCrashedDirectory(t, withLogStore(store)))))
	requireNoError(t, w.Close())
	requireNoError(t, os.WriteFile(getFixturePath(datadir.Format, store), archive.Bytes(), 0o644))
}

// createCrashedDirectory is that of a lone node which was killed soon after a compaction.
func createCrashedDirectory(t *testing.T, store option) string {
	n := startCluster(t, 1, store, func(c *Config) { c.SnapshotEntries, c.TrailingEntries = 100, 1 })[0]
	n.assertNextValues(1, fixtureValues-5)
	waitUntil(t, "compaction ends", func() bool { return !n.compactor.IsDue() })
	n.assertNextValues(fixtureValues-4, fixtureValues)
	var image Config
	n.copyDataDirectory()(&image)
	n.kill()
	return image.DataDir
}
