package e2e

import (
	"context"
	"strings"
	"testing"

	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
)

func TestFeedAndSigningKeySurviveFailoverAndRestore(t *testing.T) {
	t.Parallel()
	c := startWithOrders(t, 3)
	leader, followers := findRoles(t, c)
	writer, reader := c.NewClient(), c.NewClient(leader, followers[0], followers[1])
	publicKey := strings.TrimSpace(runNumero(t, c, "audit", "public-key"))
	records := new(externalRecords)
	recordNumbers(t, writer, records, 20)
	runNumero(t, c, "snapshot", "save", "at-20.backup")
	runNumero(t, c, "audit", "export", "orders", "--output", "at-20")

	// The reader starts on the leader, which is killed between two of its pages.
	ctx, cancel := context.WithTimeout(t.Context(), testcluster.Timeout)
	defer cancel()
	var lastID string
	recordCount := 0
	for page, err := range reader.FollowFeed(ctx, client.FeedQuery{}) {
		requireNoError(t, err)
		for _, record := range page.Items {
			recordCount++
			if record.Number != formatOrder(recordCount) || record.ID <= lastID {
				t.Fatalf("record %d of the feed is %s with id=%s, after id=%s", recordCount, record.Number, record.ID, lastID)
			}
			lastID = record.ID
		}
		if recordCount == 40 {
			break
		}
		if leader.IsRunning() {
			leader.Kill()
			recordNumbers(t, writer, records, 20)
		}
	}
	runNumero(t, c, "audit", "export", "orders", "--output", "at-40")
	runNumero(t, c, "audit", "verify", "at-40", "--public-key", publicKey, "--previous", "at-20")

	restoreInPlace(t, c, "at-20.backup")
	runNumero(t, c, "cluster", "unseal", "--skip", "100", "--yes")
	runNumero(t, c, "audit", "export", "orders", "--output", "restored")
	assertContains(t, runNumero(t, c, "audit", "verify", "restored", "--public-key", publicKey, "--previous", "at-20"), "The history forks")
	assertContains(t, runNumeroExpectingError(t, c, "audit", "verify", "restored", "--public-key", publicKey, "--previous", "at-40"), "the history forked")
	assertContains(t, runNumeroExpectingError(t, c, "ledger", "--after", lastID), "resume with after=")
	assertContains(t, runNumero(t, c, "audit", "log"), "member.add", "backup.download", "cluster.restore", "cluster.unseal")
}
