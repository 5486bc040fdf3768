package archiver

import (
	"context"
	"time"

	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
	"example.com/numero/snapshot"
)

// observationPeriod is longer than a running cluster takes to archive an entry.
const observationPeriod = 1500 * time.Millisecond

// RelativesReport is what an archive knows about the relatives of a sealed cluster.
type RelativesReport struct {
	Relatives snapshot.Relatives `json:"relatives"`
	// Advancing is the id of an unsealed history of the same family that wrote to
	// the archive during the inspection, if there is one.
	Advancing string `json:"advancing,omitempty"`
}

// InspectRelatives reads an archive for a cluster with the given lineage and seal.
// With observe, it takes observationPeriod if the archive has an unsealed relative.
func InspectRelatives(ctx context.Context, archive *snapshot.Archive, own lineage.Lineage, reason fsm.SealReason, observe bool) (report RelativesReport, err error) {
	if reason == fsm.SealRollback {
		// The archive's branch has the same id, and diverged at an unknown point.
		own = own.StartChild("unsealed", lineage.Fork{Movement: own.GetInitialMovement()})
	}
	report.Relatives, err = archive.FindRelatives(ctx, own)
	if err != nil || !observe {
		return report, err
	}
	family := own.GetSuccession().Family
	hasWaited := false
	for _, relative := range report.Relatives.Archived {
		earlier := relative.Manifest
		if earlier.Sealed || earlier.Lineage.GetSuccession().Family != family {
			continue
		}
		if !hasWaited && !wait.Sleep(ctx, observationPeriod, nil) {
			return report, ctx.Err()
		}
		hasWaited = true
		head, err := archive.GetHistory(earlier.Lineage.History).ReadHead(ctx, earlier.Last.Index)
		if err != nil {
			return report, err
		}
		if later := head.GetLatest(); later != nil && !later.Sealed && later.Last.Index > earlier.Last.Index {
			report.Advancing = earlier.Lineage.History
			break
		}
	}
	return report, nil
}

// FindExistingCluster returns the location of a backup or a log of any cluster
// in an archive, or "" if it holds none.
func FindExistingCluster(ctx context.Context, archive *snapshot.Archive) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	histories, err := archive.ListHistories(ctx)
	if err != nil || len(histories) == 0 {
		return "", err
	}
	var newest snapshot.Backup
	for _, history := range histories {
		backups, err := history.ListBackups(ctx)
		if err != nil {
			return "", err
		}
		if len(backups) > 0 && backups[len(backups)-1].Time.After(newest.Time) {
			newest = backups[len(backups)-1]
		}
	}
	if newest.Name == "" {
		return archive.GetLocation("clusters/" + histories[0].ID), nil
	}
	return archive.GetLocation(newest.Name), nil
}
