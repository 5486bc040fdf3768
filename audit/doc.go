// Package audit defines the evidence that Numero gives an auditor, and verifies
// it offline. It reads no clock and no network.
//
// The ledger records of one sequence and period are the leaves of an RFC 6962
// Merkle tree, in commit order. A [Checkpoint] is the head of that tree, signed
// as a note of golang.org/x/mod/sumdb/note. An export is four files:
//
//	records.csv   every leaf: a record, or the hash that remains of it
//	report.csv    the totals of each counter
//	checkpoint    the signed head, which also covers the other three files
//	proofs.jsonl  earlier checkpoints, each with its consistency proof
//
// [Exporter] writes an export, and [Verify] checks one.
package audit

// The files of an export.
const (
	RecordsFile    = "records.csv"
	ReportFile     = "report.csv"
	CheckpointFile = "checkpoint"
	ProofsFile     = "proofs.jsonl"
)
