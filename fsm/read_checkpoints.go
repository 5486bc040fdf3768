package fsm

import (
	"math"
	"time"

	"example.com/numero/audit"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// NewSigner returns the signer of the cluster's checkpoints. Its key derives from
// the replicated seed, so every member and every restore of a backup has the same.
func (v *View) NewSigner() (*audit.Signer, error) {
	if !v.state.meta.indexesLedgerPages() {
		return nil, newError(errorcode.Conflict, catalog.AuditNeedsUpgrade())
	}
	return audit.NewSigner(v.state.meta.Seed)
}

// PeriodCheckpoint is a stored checkpoint, and the name of its period.
type PeriodCheckpoint struct {
	audit.Checkpoint
	Period string
}

// ListCheckpoints lists a sequence's checkpoints by period and size. If tree is
// not nil, it lists only that tree's.
func (v *View) ListCheckpoints(seq *Sequence, tree *AuditTree, after Cursor, limit int) ([]PeriodCheckpoint, Cursor, error) {
	prefix := tableCheckpoint.getSequencePrefix(seq.ID)
	if tree != nil {
		prefix = getTreeID(seq.ID, tree.Period).getKey(tableCheckpoint)
	}
	return v.listPage(prefix, after, limit, func(k key, data []byte) (PeriodCheckpoint, bool) {
		name := parseTreeID(k).getPeriod()
		return PeriodCheckpoint{v.describeCheckpoint(seq, name, parse[storedCheckpoint](data)), name}, true
	})
}

func (v *View) describeCheckpoint(seq *Sequence, period string, stored storedCheckpoint) audit.Checkpoint {
	checkpoint := audit.Checkpoint{
		Origin: audit.FormatOrigin(seq.Current.Tenant, seq.Current.Key, period),
		Size:   stored.Added.GetEnd(),
		Root:   stored.Root,
		Time:   time.UnixMilli(stored.Time).UTC(),
		Reason: stored.Reason,
	}
	for _, restore := range v.state.meta.Audit.Forks[:stored.ForkCount] {
		checkpoint.Forks = append(checkpoint.Forks, time.UnixMilli(restore.AsOf).UTC())
	}
	return checkpoint
}

// AuditTree is the tree of one sequence and period, as of a View.
type AuditTree struct {
	view     *View
	sequence *Sequence
	// Period is the name of the period, and empty for counters that never reset.
	Period string
	// Dates spans the period under every definition that the sequence has had.
	Dates DateRange
}

// OpenAuditTree returns the tree of a period in which the sequence can have records.
// The period audit.AllTime has the counters that never reset, and the imported numbers
// that no format prints. It is the default only while the sequence never resets.
func (v *View) OpenAuditTree(seq *Sequence, period string) (tree *AuditTree, err error) {
	defer recoverStorageError(&err)
	if err := v.CheckIndexes(); err != nil {
		return nil, err
	}
	if period == "" && seq.Current.Rule.GetReset() == rule.Never {
		period = audit.AllTime
	}
	tree = &AuditTree{view: v, sequence: seq, Dates: DateRange{From: math.MaxInt64}}
	for serial := range seq.Revision {
		definition := v.state.sequences.getRevision(seq.ID, serial+1).Rule
		found, ok := definition.ParsePeriod(period)
		if period == audit.AllTime {
			found, ok = definition.GetPeriodForReset(rule.Never, 0), true
		}
		if ok && (found.Reset == definition.GetReset() || found.Reset == rule.Never && seq.ForeignNumberCount > 0) {
			tree.Period = found.String()
			tree.Dates = DateRange{min(tree.Dates.From, found.GetStart()), max(tree.Dates.Through, found.GetEnd())}
		}
	}
	if tree.Dates.From <= tree.Dates.Through {
		return tree, nil
	}
	example := audit.FormatPeriod(seq.Current.Rule.GetPeriod(rule.Civil(v.state.meta.WrittenAt / 1000)).String())
	message := catalog.ExportPeriodUnknown(seq.Current.Key, period, example)
	if period == "" {
		message = catalog.ExportPeriodMissing(seq.Current.Key, example)
	}
	return nil, newError(errorcode.InvalidRequest, message).withField("period")
}

// GetHead returns the fields of an export's checkpoint that audit.Exporter.Finish needs.
func (t *AuditTree) GetHead() audit.Checkpoint {
	meta := &t.view.state.meta
	head := t.view.describeCheckpoint(t.sequence, t.Period, storedCheckpoint{Time: meta.WrittenAt, ForkCount: len(meta.Audit.Forks)})
	if firstOpenDay := t.sequence.GetFirstOpenDay(nil); firstOpenDay > 0 {
		head.ClosedThrough = (firstOpenDay - 1).String()
	}
	return head
}

// ExportLeaves passes the exporter every leaf and stored checkpoint of the tree. It
// hashes the records again, so it fails if they contradict a checkpoint.
func (t *AuditTree) ExportLeaves(exporter *audit.Exporter) (err error) {
	defer recoverStorageError(&err)
	s := t.view.state
	days := s.dates.listDays(t.sequence.ID, t.Dates.From.Day(), t.Dates.Through.Day())
	var firstPage int64
	for k, data := range s.scanPrefix(getTreeID(t.sequence.ID, t.Period).getKey(tableCheckpoint)) {
		stored := parse[storedCheckpoint](data)
		if stored.IsPruned {
			err = exportPrunedLeaves(exporter, stored.Added)
		} else {
			err = t.exportPages(exporter, days, firstPage, k.parseLastInt64())
		}
		if err != nil {
			return err
		}
		if err := exporter.AddCheckpoint(t.view.describeCheckpoint(t.sequence, t.Period, stored)); err != nil {
			return err
		}
		firstPage = k.parseLastInt64() + 1
	}
	return t.exportPages(exporter, days, firstPage, math.MaxInt64)
}

func exportPrunedLeaves(exporter *audit.Exporter, leaves audit.Range) error {
	for _, subtree := range leaves {
		if err := exporter.AddRemoved(audit.RemovedByRetention, subtree.Size, subtree.Hash); err != nil {
			return err
		}
	}
	return nil
}

func (t *AuditTree) exportPages(exporter *audit.Exporter, days []rule.Day, firstPage, lastPage int64) error {
	s := t.view.state
	for k, data := range s.dates.scanPages(t.sequence.ID, days, firstPage, false) {
		if parsePageID(k).number > lastPage {
			break
		}
		for r := range iteratePageRecords(k, data) {
			if date, found := s.dates.getDocumentDate(r); !found || date.period != t.Period {
				continue
			}
			if err := t.exportRecord(exporter, r); err != nil {
				return err
			}
		}
		s.scopes.cache.trim(cachedSequences)
	}
	return nil
}

func (t *AuditTree) exportRecord(exporter *audit.Exporter, r *Record) error {
	s := t.view.state
	if r.Kind == kindPurged {
		return exporter.AddRemoved(audit.RemovedByScopeDeletion, 1, *r.preservedHash)
	}
	s.ledger.resolveRecord(r)
	leaf := s.leaves.buildLeaf(r, t.Period)
	leaf.Scope = r.Scope
	// A verifier needs the text of the scope, so without that the details count as erased.
	if r.Erased || leaf.Scope == "" && leaf.ScopeDigest != "" {
		leaf.DetailsHash = new(s.leaves.hasher.ComputeDetailsHash(leaf))
	}
	return exporter.AddRecord(leaf)
}
