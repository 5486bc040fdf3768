package audit

import (
	"bufio"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"example.com/numero/internal/csvformula"
)

// maxRecordRows is far above the numbers that one request can reserve.
const maxRecordRows = 1 << 20

// readCSV calls visit with each row of a file, without the formula escape, and
// with its line number. The cells are valid until visit returns.
func readCSV(export fs.FS, name string, visit func(line int, cells []string) error) error {
	file, err := export.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReaderSize(file, fileBufferBytes)
	if start, _ := buffered.Peek(len(byteOrderMark)); string(start) == byteOrderMark {
		_, _ = buffered.Discard(len(start)) // these bytes are buffered
	}
	reader := csv.NewReader(buffered)
	reader.ReuseRecord = true
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		line, _ := reader.FieldPos(0)
		for column, cell := range cells {
			cells[column] = csvformula.Unescape(cell)
			if csvformula.Escape(cells[column]) != cell {
				return fmt.Errorf("%s line %d was altered: column %d lacks the apostrophe before a formula", name, line, column+1)
			}
		}
		if err := visit(line, cells); err != nil {
			return err
		}
	}
}

// recordVerifier rebuilds the tree from the rows of records.csv.
type recordVerifier struct {
	head    *Checkpoint
	result  *Verification
	hasher  LeafHasher
	removed *cellHasher
	tree    Range

	// prefix is the largest prefix of the tree, of at most prefixLimit leaves,
	// that does not end inside a removed subtree.
	prefixLimit int64
	prefix      Range
	hasPrefix   bool

	hasHeader bool
	// record is the record whose rows are being read, if it has Rows. Its first
	// row is firstRow, on firstLine.
	record    Record
	firstRow  recordRow
	firstLine int
}

func newLineError(line int, format string, arguments ...any) error {
	return fmt.Errorf("%s line %d %s", RecordsFile, line, fmt.Sprintf(format, arguments...))
}

func (v *recordVerifier) verifyFile(export fs.FS) error {
	if err := readCSV(export, RecordsFile, v.addRow); err != nil {
		return err
	}
	if err := v.finishRecord(); err != nil {
		return err
	}
	if !v.hasPrefix {
		v.prefix = v.tree
	}
	root, err := v.tree.ComputeRoot()
	switch {
	case err != nil:
		return err
	case !v.hasHeader:
		return fmt.Errorf("%s is empty", RecordsFile)
	case v.tree.GetEnd() != v.head.Size:
		return fmt.Errorf("%s has %d records, and the checkpoint covers %d: records were removed", RecordsFile, v.tree.GetEnd(), v.head.Size)
	case root != v.head.Root:
		return fmt.Errorf("%s was altered: its root hash is %s, and the checkpoint's is %s", RecordsFile, root, v.head.Root)
	case v.removed.computeHash() != v.head.RemovedHash:
		return fmt.Errorf("%s was altered: the rows that it marks as removed are not those that the checkpoint covers", RecordsFile)
	}
	return nil
}

func (v *recordVerifier) addRow(line int, fields []string) error {
	if !v.hasHeader {
		v.hasHeader = true
		if !slices.Equal(fields, recordHeader[:]) {
			return newLineError(line, "is not the header %s; verify the file as it was exported, not as a spreadsheet saved it", strings.Join(recordHeader[:], ","))
		}
		return nil
	}
	cells := (*recordRow)(fields)
	if cells[columnRemoved] != "" {
		v.removed.addRow(fields)
	}
	if len(v.record.Rows) > 0 && cells[columnIndex] == v.firstRow[columnIndex] {
		return v.continueRecord(line, cells)
	}
	if err := v.finishRecord(); err != nil {
		return err
	}
	if expected := strconv.FormatInt(v.tree.GetEnd(), 10); cells[columnIndex] != expected {
		return newLineError(line, "has index %.20q where %s is expected: a record was removed, inserted or reordered", cells[columnIndex], expected)
	}
	if cause := Removal(cells[columnRemoved]); cause != "" && cause != RemovedByErasure {
		return v.addRemovedSubtree(line, cells)
	}
	return v.startRecord(line, cells)
}

// parseHex fills dst from lower-case hexadecimal text, and reports whether it could.
func parseHex(dst []byte, text string) bool {
	if len(text) != hex.EncodedLen(len(dst)) || strings.ToLower(text) != text {
		return false
	}
	_, err := hex.Decode(dst, []byte(text))
	return err == nil
}

func (v *recordVerifier) startRecord(line int, cells *recordRow) error {
	record := &v.record
	previousScope := record.Scope
	for column, field := range record.mapFields() {
		if field != nil {
			*field = cells[column]
		}
	}
	if record.Scope != previousScope {
		record.ScopeDigest = ComputeScopeDigest(record.Scope)
	}
	proof := record.Salt[:]
	record.DetailsHash = nil
	if cells[columnRemoved] != "" {
		record.DetailsHash = new(Hash)
		proof = record.DetailsHash[:]
	}
	if !parseHex(proof, cells[columnProof]) {
		return newLineError(line, "was altered: proof must be %d bytes in hexadecimal", len(proof))
	}
	record.Rows = append(record.Rows, cells.getRow())
	v.firstRow, v.firstLine = *cells, line
	return nil
}

func (v *recordVerifier) continueRecord(line int, cells *recordRow) error {
	expected := v.firstRow
	expected.setRow(cells.getRow())
	if *cells != expected || len(v.record.Rows) >= maxRecordRows {
		return newLineError(line, "was altered or inserted: it has the index of line %d, and is not a row of that record", v.firstLine)
	}
	v.record.Rows = append(v.record.Rows, cells.getRow())
	return nil
}

func (v *recordVerifier) finishRecord() error {
	rowCount := len(v.record.Rows)
	if rowCount == 0 {
		return nil
	}
	leafHash := v.hasher.ComputeLeafHash(&v.record)
	v.record.Rows = v.record.Rows[:0]
	if formatChecksum(leafHash) != v.firstRow[columnChecksum] {
		return newLineError(v.firstLine, "starts a record that was altered: its %d rows do not match its checksum", rowCount)
	}
	return v.appendSubtree(v.firstLine, Removal(v.firstRow[columnRemoved]), 1, leafHash)
}

func (v *recordVerifier) addRemovedSubtree(line int, cells *recordRow) error {
	var hash Hash
	leafCount, err := strconv.ParseInt(cells[columnCount], 10, 64)
	if err != nil || !parseHex(hash[:], cells[columnProof]) {
		return newLineError(line, "was altered: a removed row needs a count and a hash")
	}
	return v.appendSubtree(line, Removal(cells[columnRemoved]), leafCount, hash)
}

func (v *recordVerifier) appendSubtree(line int, cause Removal, leafCount int64, hash Hash) error {
	subtree := Subtree{Index: v.tree.GetEnd(), Size: leafCount, Hash: hash}
	if leafCount > v.head.Size-subtree.Index {
		return newLineError(line, "was inserted: the checkpoint covers only %d records", v.head.Size)
	}
	if !subtree.isAligned() {
		return newLineError(line, "was altered: count=%d is not a subtree at index %d", leafCount, subtree.Index)
	}
	if !v.hasPrefix && subtree.Index+leafCount > v.prefixLimit {
		v.prefix, v.hasPrefix = slices.Clone(v.tree), true
	}
	v.tree.Append(subtree)
	if cause != "" {
		v.result.addRemoved(cause, subtree)
	}
	return nil
}
