package audit

import (
	"bufio"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

const (
	// MaxListedRanges bounds Verification.Removed.
	MaxListedRanges    = 1000
	maxCheckpointBytes = 1 << 20
)

// Verification describes an export that verified.
type Verification struct {
	Checkpoint Checkpoint `json:"checkpoint"`
	// RemovedCount is the number of records that erasure, retention or the deletion
	// of a scope has removed. Removed lists their first MaxListedRanges ranges.
	RemovedCount int64          `json:"removed_count"`
	Removed      []RemovedRange `json:"removed"`
	// Previous is the checkpoint of the previous export, if one was given.
	Previous *Checkpoint `json:"previous,omitempty"`
	// UncomparedCount is the number of records at the end of the previous export
	// that could not be compared, because retention has since removed them.
	UncomparedCount int64 `json:"uncompared_count,omitzero"`
}

// RemovedRange is consecutive records, by their index, that were removed for one cause.
type RemovedRange struct {
	FirstIndex int64   `json:"first_index"`
	LastIndex  int64   `json:"last_index"`
	Cause      Removal `json:"cause"`
}

func (v *Verification) addRemoved(cause Removal, subtree Subtree) {
	v.RemovedCount += subtree.Size
	lastIndex := subtree.Index + subtree.Size - 1
	count := len(v.Removed)
	switch {
	case count > 0 && v.Removed[count-1].Cause == cause && v.Removed[count-1].LastIndex+1 == subtree.Index:
		v.Removed[count-1].LastIndex = lastIndex
	case count < MaxListedRanges:
		v.Removed = append(v.Removed, RemovedRange{FirstIndex: subtree.Index, LastIndex: lastIndex, Cause: cause})
	}
}

// Verify checks that every file of an export is as the holder of the key signed
// it. It reads each file once, in constant memory.
//
// If previous is not nil, it is an earlier export of the same tree, or holds only
// an earlier checkpoint. Verify then also checks that the export starts with
// exactly the records that the earlier checkpoint covers.
func Verify(export fs.FS, key PublicKey, previous fs.FS) (*Verification, error) {
	if previous == nil {
		result, _, err := verifyExport(export, key, 0)
		return result, err
	}
	earlier, err := ReadCheckpoint(previous, key)
	if err != nil {
		return nil, fmt.Errorf("previous export: %w", err)
	}
	result, prefix, err := verifyExport(export, key, earlier.Size)
	if err != nil {
		return nil, err
	}
	result.Previous, result.UncomparedCount = earlier, earlier.Size-prefix.GetEnd()
	if err := checkConsistency(&result.Checkpoint, prefix, earlier, previous, key); err != nil {
		return nil, err
	}
	return result, nil
}

// checkConsistency compares the prefix of the head's tree with an earlier export.
func checkConsistency(head *Checkpoint, prefix Range, earlier *Checkpoint, previous fs.FS, key PublicKey) error {
	if earlier.Origin != head.Origin {
		return fmt.Errorf("the previous export is of %s, and this one of %s", earlier.Origin, head.Origin)
	}
	if earlier.Size > head.Size {
		return newHistoryError(head, earlier, fmt.Sprintf("it covers %d records, and this one only %d", earlier.Size, head.Size))
	}
	_, recordsErr := fs.Stat(previous, RecordsFile)
	expectedRoot := earlier.Root
	if recordsErr == nil {
		_, earlierPrefix, err := verifyExport(previous, key, prefix.GetEnd())
		if err != nil {
			return fmt.Errorf("previous export: %w", err)
		}
		expectedRoot, err = earlierPrefix.ComputeRoot()
		if err != nil {
			return err
		}
	} else if prefix.GetEnd() < earlier.Size {
		return fmt.Errorf("retention has removed the records at the end of the previous checkpoint, so the comparison needs the whole previous export: %w", recordsErr)
	}
	root, err := prefix.ComputeRoot()
	if err == nil && root != expectedRoot {
		return newHistoryError(head, earlier, fmt.Sprintf("their first %d records differ", prefix.GetEnd()))
	}
	return err
}

func newHistoryError(head, earlier *Checkpoint, detail string) error {
	var cause string
	switch {
	case len(head.Forks) > 0 && (len(earlier.Forks) == 0 || !head.Forks[len(head.Forks)-1].Equal(earlier.Forks[len(earlier.Forks)-1])):
		cause = "; the history forked when the cluster was restored to its state of " + head.Forks[len(head.Forks)-1].Format(TimeLayout)
	case earlier.Time.After(head.Time):
		cause = "; the previous export is the newer of the two"
	}
	return fmt.Errorf("the history was rewritten since the previous export: %s%s", detail, cause)
}

// verifyExport also returns the prefix of the tree, as recordVerifier defines it.
func verifyExport(export fs.FS, key PublicKey, prefixLimit int64) (*Verification, Range, error) {
	head, err := ReadCheckpoint(export, key)
	if err != nil {
		return nil, nil, err
	}
	if head.Reason != ReasonExport {
		return nil, nil, fmt.Errorf("%s has reason %q, so it is not the checkpoint of an export", CheckpointFile, head.Reason)
	}
	result := &Verification{Checkpoint: *head}
	records := recordVerifier{head: head, result: result, removed: newCellHasher(), prefixLimit: prefixLimit}
	err = errors.Join(records.verifyFile(export), verifyReport(export, head), verifyProofs(export, head, key))
	if err != nil {
		return nil, nil, err
	}
	return result, records.prefix, nil
}

// ReadCheckpoint returns the checkpoint of an export, and verifies only its signature.
func ReadCheckpoint(export fs.FS, key PublicKey) (*Checkpoint, error) {
	file, err := export.Open(CheckpointFile)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	signed, err := io.ReadAll(io.LimitReader(file, maxCheckpointBytes))
	if err != nil {
		return nil, err
	}
	checkpoint, err := key.OpenCheckpoint(signed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", CheckpointFile, err)
	}
	return checkpoint, nil
}

func verifyReport(export fs.FS, head *Checkpoint) error {
	hasher := newCellHasher()
	err := readCSV(export, ReportFile, func(_ int, cells []string) error {
		hasher.addRow(cells)
		return nil
	})
	if err == nil && hasher.computeHash() != head.ReportHash {
		return fmt.Errorf("%s was altered: its hash is not the one in the checkpoint", ReportFile)
	}
	return err
}

func verifyProofs(export fs.FS, head *Checkpoint, key PublicKey) error {
	file, err := export.Open(ProofsFile)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, maxCheckpointBytes)
	proofCount := 0
	var lastSize int64
	for lines.Scan() {
		text := strings.TrimSpace(strings.TrimPrefix(lines.Text(), byteOrderMark))
		if text == "" {
			continue
		}
		proofCount++
		lastSize, err = verifyProof(text, head, key, lastSize)
		if err != nil {
			return fmt.Errorf("%s, proof %d: %w", ProofsFile, proofCount, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", ProofsFile, err)
	}
	if proofCount != head.ProofCount {
		return fmt.Errorf("%s has %d proofs, and the checkpoint covers %d", ProofsFile, proofCount, head.ProofCount)
	}
	return nil
}

// verifyProof returns the size of the line's checkpoint, which must exceed lastSize.
func verifyProof(text string, head *Checkpoint, key PublicKey, lastSize int64) (int64, error) {
	var line proofLine
	if err := json.Unmarshal([]byte(text), &line); err != nil {
		return 0, err
	}
	earlier, err := key.OpenCheckpoint([]byte(line.Checkpoint))
	if err != nil {
		return 0, err
	}
	if earlier.Origin != head.Origin || earlier.Size <= lastSize {
		return 0, errors.New("its checkpoint is of another tree, or out of order")
	}
	return earlier.Size, tlog.CheckTree(line.Proof, head.Size, head.Root, earlier.Size, earlier.Root)
}
