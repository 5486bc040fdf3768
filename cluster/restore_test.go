package cluster

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/numero/fsm"
	"example.com/numero/internal/errorcode"
	"example.com/numero/snapshot"
)

func saveBackup(t *testing.T, n *testNode) string {
	var backup bytes.Buffer
	requireNoError(t, n.WriteBackup(newTestContext(t), &backup))
	path := filepath.Join(t.TempDir(), "backup")
	requireNoError(t, os.WriteFile(path, backup.Bytes(), 0o600))
	return path
}

// unseal checks that the node refuses to issue, lifts the seal, and returns the next value.
func (n *testNode) unseal(skip int64) int64 {
	n.t.Helper()
	n.waitUntilReady()
	if commandError := n.submitCommand(reserveOne).Error; commandError == nil || commandError.Code != errorcode.Sealed {
		n.t.Fatalf("before unsealing, a reserve returned %v", commandError)
	}
	if commandError := n.submitCommand(encodeCommand(&fsm.Unseal{Skip: skip})).Error; commandError != nil {
		n.t.Fatal(commandError)
	}
	waitUntil(n.t, "the seal is lifted", func() bool { _, sealed := n.GetState().GetSeal(); return !sealed })
	value, err := reserveValue(newTestContext(n.t), n.Node)
	requireNoError(n.t, err)
	return value
}

func TestRestoreMakesANewSealedCluster(t *testing.T) {
	t.Parallel()
	old := startCluster(t, 2)
	old[0].assertNextValues(1, 10)
	backup := saveBackup(t, old[1])
	old[0].assertNextValues(11, 15)
	if old[0].GetStatus(newTestContext(t)).LastBackup.IsZero() {
		t.Error("the status does not show the backup")
	}

	second, third := newTestNode(t, "n2").start(), newTestNode(t, "n3").start()
	first := newTestNode(t, "n1", withJoin(second, third, old[0]))
	info, err := Restore(t.Context(), RestoreOptions{Source: backup, DataDir: first.config.DataDir})
	requireNoError(t, err)
	if info.Cluster != old[0].identity.GetClusterID() || info.Summary.Sequences != 1 || info.Final {
		t.Errorf("info = %+v", info)
	}
	waitForVoters(t, first.start(), second, third)
	if next := third.unseal(1000); next != 1011 {
		t.Errorf("the first value after the restore is %d", next)
	}
	assertEqualStates(t, second, 3)
	waitForVoters(t, old...)
}

func TestRestoreFindsAnEarlierRestoreOfAnotherBackup(t *testing.T) {
	t.Parallel()
	old := startCluster(t, 1)[0]
	backups := []string{saveBackup(t, old)}
	old.assertNextValues(1, 3)
	backups = append(backups, saveBackup(t, old))
	// The names are those of a format-1 --backup-dir, which has no manifests. "." is that directory.
	prefix := "numero-" + old.identity.GetClusterID()[:8] + "-n1-"
	names := []string{prefix + "20240315T120000Z.backup", prefix + "20240316T120000Z.backup"}
	for _, sources := range [][2]string{{names[0], names[1]}, {names[1], "."}, {".", names[0]}} {
		directory := t.TempDir()
		for index, backup := range backups {
			requireNoError(t, os.Link(backup, filepath.Join(directory, names[index])))
		}
		first, err := Restore(t.Context(), RestoreOptions{Source: filepath.Join(directory, sources[0]), DataDir: filepath.Join(directory, "data.restored")})
		requireNoError(t, err)
		second, err := Restore(t.Context(), RestoreOptions{Source: filepath.Join(directory, sources[1]), DataDir: t.TempDir()})
		requireNoError(t, err)
		if len(first.Warnings) > 0 || !strings.Contains(strings.Join(second.Warnings, " "), first.NewCluster) {
			t.Errorf("sources=%q: the first restore warned %q, and the second %q", sources, first.Warnings, second.Warnings)
		}
	}
}

func TestFinalBackupGoesOnAtTheNextValue(t *testing.T) {
	t.Parallel()
	old := startCluster(t, 1)[0]
	old.assertNextValues(1, 3)
	old.submitCommand(encodeCommand(&fsm.SealForFinalBackup{}))
	n := newTestNode(t, "", withSecrets())
	info, err := Restore(t.Context(), RestoreOptions{Source: saveBackup(t, old), DataDir: n.config.DataDir})
	requireNoError(t, err)
	if next := n.start().unseal(0); next != 4 || !info.Final {
		t.Errorf("next = %d, final = %t", next, info.Final)
	}
}

func TestRestoreRefusesBeforeItWrites(t *testing.T) {
	n := startCluster(t, 1)[0]
	good := saveBackup(t, n)
	whole, err := os.ReadFile(good)
	requireNoError(t, err)
	altered := bytes.Clone(whole)
	altered[len(altered)-50] ^= 1
	var tooNew bytes.Buffer
	stream, err := snapshot.NewWriter(&tooNew, snapshot.Header{StateVersion: fsm.Version + 1})
	requireNoError(t, errors.Join(err, stream.Close()))
	for expected, content := range map[error][]byte{
		snapshot.ErrTruncated: whole[:len(whole)-1], snapshot.ErrDamaged: altered,
		snapshot.ErrTooNew: tooNew.Bytes(), snapshot.ErrNotSnapshot: []byte("number,date\n"),
	} {
		file, target := filepath.Join(t.TempDir(), "backup"), filepath.Join(t.TempDir(), "data")
		requireNoError(t, os.WriteFile(file, content, 0o600))
		if _, err := Restore(t.Context(), RestoreOptions{Source: file, DataDir: target}); !errors.Is(err, expected) {
			t.Errorf("got %v, expected %v", err, expected)
		}
		if _, err := os.Stat(target); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("after %v, the directory exists", expected)
		}
	}
	n.kill()
	for _, occupied := range []string{n.config.DataDir, filepath.Dir(good)} {
		_, err = Restore(t.Context(), RestoreOptions{Source: good, DataDir: occupied})
		assertErrorContains(t, err, "not empty")
	}
	n.start().assertNextValues(1, 1)
}

func TestRecoverSealsASurvivorAndShutsOutTheOldCluster(t *testing.T) {
	t.Parallel()
	leader, followers := waitForLeader(t, startCluster(t, 3))
	leader.assertNextValues(1, 10)
	survivor := followers[0]
	assertErrorContains(t, Recover(survivor.config.DataDir), "in use")
	assertErrorContains(t, Recover(t.TempDir()), "holds no Numero node")
	requireNoError(t, survivor.WaitForReadIndex(newTestContext(t)))
	survivor.configure([]option{survivor.copyDataDirectory()}) // the values are only in its log
	survivor.kill()
	requireNoError(t, Recover(survivor.config.DataDir))
	if next := survivor.start(withJoin(leader)).unseal(100); next != 111 {
		t.Errorf("the first value after the recovery is %d", next)
	}
	waitForVoters(t, survivor)
	waitUntil(t, "it names the old cluster", func() bool {
		return strings.Contains(survivor.logs.String(), leader.identity.GetClusterID()+" and this node")
	})
}
