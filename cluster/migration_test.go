package cluster

import (
	"archive/zip"
	"os"
	"testing"

	"example.com/numero/fsm"
)

func TestLeaderFinishesTheMigrationFromFormat1(t *testing.T) {
	t.Parallel()
	fixture, err := zip.OpenReader(getFixturePath(fsm.Format1, logStores[0]))
	requireNoError(t, err)
	n := newTestNode(t, "n1", withLogStore(""))
	requireNoError(t, os.CopyFS(n.config.DataDir, fixture))
	requireNoError(t, fixture.Close())
	machine := n.start().GetState()
	waitUntil(t, "the state is upgraded", func() bool { return machine.GetFormat() == fsm.Version })
	waitUntil(t, "no migration step is left", func() bool {
		command, err := machine.PlanMigrationStep()
		requireNoError(t, err)
		return command == nil
	})
}
