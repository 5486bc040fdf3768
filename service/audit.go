package service

import (
	"archive/zip"
	"cmp"
	"compress/flate"
	"context"
	"io"
	"strings"

	"example.com/numero/api"
	"example.com/numero/audit"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/fairshare"
)

// An export pins one view of the state until its client has read it.
const (
	maxExports       = 4
	maxTenantExports = 2
)

// Audit returns signed evidence of the ledger. audit_log.go has the record of
// administrative actions.
type Audit struct {
	executor    *executor
	exportSlots *fairshare.Semaphore
}

func newAudit(shared *executor) *Audit {
	return &Audit{executor: shared, exportSlots: fairshare.NewSemaphore(maxExports, maxTenantExports)}
}

// GetPublicKey returns the key that verifies the cluster's checkpoints.
func (a *Audit) GetPublicKey(ctx context.Context, principal Principal) (api.PublicKey, error) {
	return a.executor.run(ctx, principal, PermissionRead, func(e *execution) (api.PublicKey, error) {
		signer, err := e.read((*fsm.View).NewSigner)
		if err != nil {
			return api.PublicKey{}, err
		}
		return api.PublicKey{PublicKey: signer.GetPublicKey()}, nil
	})
}

// CheckpointQuery selects a page of checkpoints.
type CheckpointQuery struct {
	// Period is the name of a counter period, or empty for every period.
	Period     string
	Descending bool
	PageRequest
}

// ListCheckpoints returns the stored checkpoints of a sequence, by period and size.
func (a *Audit) ListCheckpoints(ctx context.Context, principal Principal, key string, query CheckpointQuery) (api.Page[api.Checkpoint], error) {
	return a.executor.runOnSequence(ctx, principal, PermissionAudit, key, func(e *execution) (api.Page[api.Checkpoint], error) {
		return readSequencePage(e, query.PageRequest, func(view *fsm.View, sequence *fsm.Sequence, page pageRange) ([]api.Checkpoint, pageCursor, error) {
			signer, err := view.NewSigner()
			var tree *fsm.AuditTree
			if query.Period != "" && err == nil {
				tree, err = view.OpenAuditTree(sequence, query.Period)
			}
			if err != nil {
				return nil, pageCursor{}, err
			}
			if query.Descending {
				view = view.Descending()
			}
			checkpoints, next, err := view.ListCheckpoints(sequence, tree, page.item, page.size)
			items := make([]api.Checkpoint, len(checkpoints))
			for index := 0; index < len(items) && err == nil; index++ {
				items[index], err = signCheckpoint(signer, &checkpoints[index])
			}
			return items, pageCursor{item: next}, err
		})
	})
}

func signCheckpoint(signer *audit.Signer, checkpoint *fsm.PeriodCheckpoint) (api.Checkpoint, error) {
	signed, err := signer.SignCheckpoint(&checkpoint.Checkpoint)
	return api.Checkpoint{
		Period: checkpoint.Period, Size: checkpoint.Size, Root: checkpoint.Root.String(), Time: checkpoint.Time,
		Reason: string(checkpoint.Reason), Signed: string(signed),
	}, err
}

// GetExportFileName returns the conventional name of an export's ZIP file.
func GetExportFileName(key, period string) string {
	return strings.ReplaceAll(key, ":", "_") + "-" + cmp.Or(period, audit.AllTime) + "-audit.zip"
}

// WriteExport streams the files of package audit for one period, as a ZIP file,
// from one view of the state. If the export cannot begin, nothing is written to output.
func (a *Audit) WriteExport(ctx context.Context, principal Principal, key, period string, output io.Writer) error {
	_, err := a.executor.runOnSequence(ctx, principal, PermissionAudit, key, func(e *execution) (noResult, error) {
		err := acquireSlot(ctx, a.exportSlots, principal.tenant, catalog.ResourceAuditExports)
		if err != nil {
			return noResult{}, err
		}
		defer a.exportSlots.Release(principal.tenant)
		err = findFirstError(e.expireDueHolds(), e.waitForCurrentState())
		if err != nil {
			return noResult{}, err
		}
		return readLocal(e.node, func(view *fsm.View) (noResult, error) {
			sequence, err := view.GetSequence(principal.tenant, key)
			if err != nil {
				return noResult{}, err
			}
			return noResult{}, writeExport(view, sequence, period, output)
		})
	})
	return err
}

func writeExport(view *fsm.View, sequence *fsm.Sequence, period string, output io.Writer) error {
	tree, err := view.OpenAuditTree(sequence, period)
	if err != nil {
		return err
	}
	signer, err := view.NewSigner()
	if err != nil {
		return err
	}
	head := tree.GetHead()
	archive := zip.NewWriter(output)
	archive.RegisterCompressor(zip.Deflate, func(file io.Writer) (io.WriteCloser, error) { return flate.NewWriter(file, flate.BestSpeed) })
	exporter, err := audit.NewExporter(signer, func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: head.Time})
	})
	if err != nil {
		return err
	}
	err = tree.ExportLeaves(exporter)
	if err != nil {
		return err
	}
	err = exporter.Finish(head, iterateReportRows(view.SelectDates(&tree.Dates), sequence, tree.Period))
	if err != nil {
		return err
	}
	return archive.Close()
}
