package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"

	"golang.org/x/mod/sumdb/tlog"
)

// The columns of records.csv. The first are those of the ledger's CSV.
const (
	columnID = iota
	columnTime
	columnKind
	columnNumber
	columnCount
	columnFirst
	columnLast
	columnPeriod
	columnDate
	columnScope
	columnVars
	columnReference
	columnHolder
	columnReason
	columnCaller
	columnCallerID
	columnActor
	columnSource
	columnRevision
	// columnIndex is the index of the leaf. The rows of one record share it.
	columnIndex
	// columnRemoved is a Removal, or empty.
	columnRemoved
	// columnProof is the salt, the details hash of an erased record, or the hash
	// of the subtree that replaces deleted records.
	columnProof
	// columnChecksum is the start of the leaf hash. It tells which row was altered.
	columnChecksum
	columnTotal
)

// recordRow is one row of records.csv, without the formula escape.
type recordRow [columnTotal]string

var recordHeader = recordRow{
	"id", "time", "kind", "number", "count", "first", "last", "period", "date", "scope", "vars", "reference",
	"holder", "reason", "caller", "caller_id", "actor", "source", "revision", "index", "removed", "proof", "checksum",
}

// Removal is why an export lacks a record, or its details.
type Removal string

// The causes of a removal. Only a record with RemovedByErasure keeps any fields.
const (
	RemovedByErasure       Removal = "erased"
	RemovedByRetention     Removal = "retention"
	RemovedByScopeDeletion Removal = "scope_deleted"
)

// mapFields returns the field of a record for each column that its rows share.
func (r *Record) mapFields() [columnIndex]*string {
	return [columnIndex]*string{
		columnID: &r.ID, columnTime: &r.Time, columnKind: &r.Kind, columnPeriod: &r.Period, columnDate: &r.Date,
		columnScope: &r.Scope, columnVars: &r.Vars, columnReference: &r.Reference, columnHolder: &r.Holder,
		columnReason: &r.Reason, columnCaller: &r.Caller, columnCallerID: &r.CallerID, columnActor: &r.Actor,
		columnSource: &r.Source, columnRevision: &r.Revision,
	}
}

func (cells *recordRow) getRow() Row {
	return Row{Number: cells[columnNumber], Count: cells[columnCount], First: cells[columnFirst], Last: cells[columnLast]}
}

func (cells *recordRow) setRow(row Row) {
	cells[columnNumber], cells[columnCount], cells[columnFirst], cells[columnLast] = row.Number, row.Count, row.First, row.Last
}

func formatChecksum(leafHash Hash) string { return hex.EncodeToString(leafHash[:4]) }

// cellHasher hashes rows of cells, so that the result does not depend on quoting
// or line ends.
type cellHasher struct {
	digest hash.Hash
	buffer []byte
}

func newCellHasher() *cellHasher { return &cellHasher{digest: sha256.New()} }

func (h *cellHasher) addRow(cells []string) {
	h.buffer = appendTexts(binary.AppendUvarint(h.buffer[:0], uint64(len(cells))), cells...)
	h.digest.Write(h.buffer)
}

func (h *cellHasher) computeHash() Hash { return Hash(h.digest.Sum(nil)) }

// proofLine is one line of proofs.jsonl.
type proofLine struct {
	Checkpoint string `json:"checkpoint"`
	// Proof shows that the checkpoint's tree is a prefix of the export's tree.
	Proof tlog.TreeProof `json:"proof"`
}
