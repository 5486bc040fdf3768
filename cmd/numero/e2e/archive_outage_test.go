package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"filippo.io/age"

	"example.com/numero/api"
	"example.com/numero/httpapi/wire"
	"example.com/numero/internal/testcluster"
)

func TestAnEditSucceedsWithAWarningWhileNoArchiveIsAvailable(t *testing.T) {
	t.Parallel()
	c, archive := startWithArchive(t, 1)
	n := c.Nodes[0]
	requireNoError(t, os.Rename(archive, archive+".unmounted"))
	assertNextNumber(t, c.NewClient(), formatOrder(1))

	assertContains(t, runNumero(t, c, "sequence", "create", "late", "L{seq}"), "warning: ", "no archive confirmed it")
	header, err := n.Send(t.Context(), testcluster.Request{Method: http.MethodDelete, Path: "/v1/sequences/late"})
	requireNoError(t, err)
	if warning := wire.ParseWarning(header.Get(wire.HeaderWarning)); warning.Code != api.WarningNotArchived {
		t.Fatalf("the warning is %+v", warning)
	}
	if count := readMetric(t, n, "numero_archive_timeouts_total"); count != 2 {
		t.Fatalf("%g timeouts were counted", count)
	}
	if lag := getClusterStatus(t, c).Members[0].ArchiveLagMS; lag == nil || *lag < 2000 {
		t.Fatalf("the lag is %v", lag)
	}

	requireNoError(t, os.Rename(archive+".unmounted", archive))
	waitUntilArchived(t, c)
}

func TestAnEncryptedArchiveOnS3SurvivesAHangAndRestores(t *testing.T) {
	t.Parallel()
	server, address := testcluster.StartS3(t)
	identity, err := age.GenerateX25519Identity()
	requireNoError(t, err)
	archive := "s3://" + testcluster.S3Bucket + "/numero"
	c := testcluster.Prepare(t, 2, "--backup-dir", archive, "--backup-recipient", identity.Recipient().String())
	for _, n := range c.Nodes {
		n.Env = testcluster.GetS3Environment(address)
	}
	requireNoError(t, c.Bootstrap(t.Context()))
	root, records := c.NewClient(), new(externalRecords)
	defineSequence(t, root, "orders", api.Definition{Format: orderFormat})
	waitUntilArchived(t, c)

	requireNoError(t, server.Signal(syscall.SIGSTOP))
	recordNumbers(t, root, records, 20)
	assertContains(t, runNumero(t, c, "sequence", "create", "late", "L{seq}"), "no archive confirmed it")
	requireNoError(t, server.Signal(syscall.SIGCONT))
	waitUntilArchived(t, c)

	for _, n := range c.Nodes {
		requireNoError(t, n.Wipe())
	}
	restore := func(flags ...string) (string, error) {
		command := c.NewCommand(t.Context(), append([]string{"snapshot", "restore", archive, "--data-dir", c.Nodes[0].Dir}, flags...)...)
		command.Env = append(command.Env, testcluster.GetS3Environment(address)...)
		output, err := command.CombinedOutput()
		return string(output), err
	}
	output, err := restore()
	assertExitCode(t, err, 1, output)
	assertContains(t, output, ".backup.age", "--identity")
	identityFile := filepath.Join(c.Dir, "identity")
	requireNoError(t, os.WriteFile(identityFile, []byte(identity.String()), 0o600))
	if output, err := restore("--identity", identityFile); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	startNodes(t, c.Nodes...)
	runNumero(t, c, "cluster", "unseal", "--skip", "0", "--yes")
	recordNumbers(t, root, records, 1)
	records.assertContiguous(t)
	reserveNumber(t, root, "late")
}
