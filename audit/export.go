package audit

import (
	"bufio"
	"encoding/csv"
	"encoding/hex"
	"encoding/json/v2"
	"fmt"
	"io"
	"iter"
	"strconv"

	"golang.org/x/mod/sumdb/tlog"

	"example.com/numero/internal/csvformula"
)

const fileBufferBytes = 64 << 10

// Exporter writes an export. Call AddRecord, AddRemoved and AddCheckpoint in the
// order of the tree, and then Finish. Its memory grows with the number of
// checkpoints, and not with the number of records.
type Exporter struct {
	signer     *Signer
	createFile func(name string) (io.Writer, error)
	records    *csv.Writer
	hasher     LeafHasher
	removed    *cellHasher

	size int64
	// recent covers the leaves since the last checkpoint, and tree those before.
	tree, recent Range
	// nodes holds every hash that a consistency proof between checkpoints needs.
	nodes       nodeHashes
	checkpoints []Checkpoint
}

// NewExporter starts an export. It finishes each file before it calls createFile
// for the next, as zip.Writer requires.
func NewExporter(signer *Signer, createFile func(name string) (io.Writer, error)) (*Exporter, error) {
	exporter := &Exporter{signer: signer, createFile: createFile, removed: newCellHasher(), nodes: nodeHashes{}}
	records, err := exporter.createCSV(RecordsFile)
	if err != nil {
		return nil, err
	}
	exporter.records = records
	return exporter, records.Write(recordHeader[:])
}

func (e *Exporter) createCSV(name string) (*csv.Writer, error) {
	file, err := e.createFile(name)
	if err != nil {
		return nil, err
	}
	return csv.NewWriter(bufio.NewWriterSize(file, fileBufferBytes)), nil
}

// GetSize returns the number of leaves so far.
func (e *Exporter) GetSize() int64 { return e.size }

// AddRecord appends a leaf.
func (e *Exporter) AddRecord(record *Record) error {
	leafHash := e.hasher.ComputeLeafHash(record)
	var cells recordRow
	for column, field := range record.mapFields() {
		if field != nil {
			cells[column] = *field
		}
	}
	cells[columnIndex] = strconv.FormatInt(e.size, 10)
	cells[columnChecksum] = formatChecksum(leafHash)
	if record.DetailsHash == nil {
		cells[columnProof] = hex.EncodeToString(record.Salt[:])
	} else {
		cells[columnRemoved] = string(RemovedByErasure)
		cells[columnProof] = hex.EncodeToString(record.DetailsHash[:])
	}
	for _, row := range record.Rows {
		cells.setRow(row)
		if err := e.writeRecordRow(cells); err != nil {
			return err
		}
	}
	e.appendSubtree(1, leafHash)
	return nil
}

// AddRemoved appends the complete subtree of leafCount records that no longer exist.
func (e *Exporter) AddRemoved(cause Removal, leafCount int64, hash Hash) error {
	var cells recordRow
	cells[columnCount] = strconv.FormatInt(leafCount, 10)
	cells[columnIndex] = strconv.FormatInt(e.size, 10)
	cells[columnRemoved] = string(cause)
	cells[columnProof] = hex.EncodeToString(hash[:])
	e.appendSubtree(leafCount, hash)
	return e.writeRecordRow(cells)
}

func (e *Exporter) appendSubtree(leafCount int64, hash Hash) {
	e.recent.Append(Subtree{Index: e.size, Size: leafCount, Hash: hash})
	e.size += leafCount
}

func (e *Exporter) writeRecordRow(cells recordRow) error {
	if cells[columnRemoved] != "" {
		e.removed.addRow(cells[:])
	}
	return writeEscapedRow(e.records, cells[:])
}

// writeEscapedRow modifies cells.
func writeEscapedRow(writer *csv.Writer, cells []string) error {
	for column, cell := range cells {
		cells[column] = csvformula.Escape(cell)
	}
	return writer.Write(cells)
}

func (e *Exporter) computeRoot() (Hash, error) {
	for _, subtree := range e.recent {
		e.tree.appendSubtree(subtree, e.nodes)
	}
	e.recent = e.recent[:0]
	return e.tree.ComputeRoot()
}

// AddCheckpoint adds an earlier checkpoint, which must cover exactly the leaves
// so far. If it does not, the stored records have changed since it was made.
func (e *Exporter) AddCheckpoint(checkpoint Checkpoint) error {
	root, err := e.computeRoot()
	if err != nil {
		return err
	}
	if checkpoint.Size != e.size || checkpoint.Root != root {
		return fmt.Errorf("the stored records of %s (size=%d, root=%s) contradict their checkpoint of %s (size=%d, root=%s)",
			checkpoint.Origin, e.size, root, checkpoint.Time.Format(TimeLayout), checkpoint.Size, checkpoint.Root)
	}
	e.checkpoints = append(e.checkpoints, checkpoint)
	return nil
}

// Finish writes the rows of the report, header first, and the proofs, and signs
// the head. The caller sets the head's Origin, Time, Forks and ClosedThrough.
func (e *Exporter) Finish(head Checkpoint, reportRows iter.Seq2[[]string, error]) error {
	e.records.Flush()
	if err := e.records.Error(); err != nil {
		return err
	}
	root, err := e.computeRoot()
	if err != nil {
		return err
	}
	head.Size, head.Root, head.Reason = e.size, root, ReasonExport
	head.RemovedHash, head.ProofCount = e.removed.computeHash(), len(e.checkpoints)
	head.ReportHash, err = e.writeReport(reportRows)
	if err != nil {
		return err
	}
	if err := e.writeProofs(); err != nil {
		return err
	}
	signed, err := e.signer.SignCheckpoint(&head)
	if err != nil {
		return err
	}
	file, err := e.createFile(CheckpointFile)
	if err != nil {
		return err
	}
	_, err = file.Write(signed)
	return err
}

func (e *Exporter) writeReport(rows iter.Seq2[[]string, error]) (Hash, error) {
	writer, err := e.createCSV(ReportFile)
	if err != nil {
		return Hash{}, err
	}
	hasher := newCellHasher()
	var cells []string
	for row, err := range rows {
		if err != nil {
			return Hash{}, err
		}
		cells = append(cells[:0], row...)
		hasher.addRow(cells)
		if err := writeEscapedRow(writer, cells); err != nil {
			return Hash{}, err
		}
	}
	writer.Flush()
	return hasher.computeHash(), writer.Error()
}

func (e *Exporter) writeProofs() error {
	file, err := e.createFile(ProofsFile)
	if err != nil {
		return err
	}
	for i := range e.checkpoints {
		signed, err := e.signer.SignCheckpoint(&e.checkpoints[i])
		if err != nil {
			return err
		}
		proof, err := tlog.ProveTree(e.size, e.checkpoints[i].Size, e.nodes)
		if err != nil {
			return err
		}
		line, err := json.Marshal(proofLine{Checkpoint: string(signed), Proof: proof})
		if err != nil {
			return err
		}
		if _, err := file.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return nil
}
