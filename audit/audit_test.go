package audit

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/mod/sumdb/tlog"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requireErrorContains(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Fatalf("got error %v, expected one that contains %q", err, expected)
	}
}

func newTestKeys(t *testing.T, seed string) (*Signer, PublicKey) {
	signer, err := NewSigner([]byte(seed))
	requireNoError(t, err)
	key, err := ParsePublicKey(signer.GetPublicKey())
	requireNoError(t, err)
	return signer, key
}

// newTestRecords returns records with awkward text, of which every third is a batch.
func newTestRecords(recordCount int) []Record {
	records := make([]Record, recordCount)
	for index := range records {
		record := Record{
			ID: fmt.Sprint("id-", index), Time: "2027-01-04T09:00:00.000Z", Kind: "issued", Period: "2026", Date: "2026-12-31",
			Caller: "billing", CallerID: "00000000000000a1", Revision: "1", Scope: "@acme", ScopeDigest: ComputeScopeDigest("@acme"),
			Reference: fmt.Sprint("=SUM(", index, ")"), Reason: "two\nlines, \"quoted\"", Actor: "'Zoë", Source: "api", Salt: Salt{byte(index)},
		}
		for row := range 1 + 2*min(index%3, 1) {
			value := strconv.Itoa(10*index + row)
			record.Rows = append(record.Rows, Row{Number: "INV-" + value, Count: "1", First: value, Last: value})
		}
		records[index] = record
	}
	return records
}

// testExport describes an export. A checkpoint is stored at each of checkpointSizes.
type testExport struct {
	records         []Record
	checkpointSizes []int
	// prunedSize is one of checkpointSizes, up to which retention has removed the records.
	prunedSize int
	forks      []time.Time
}

func (e testExport) buildFiles(t *testing.T, signer *Signer) fstest.MapFS {
	buffers := map[string]*bytes.Buffer{}
	exporter, err := NewExporter(signer, func(name string) (io.Writer, error) {
		buffers[name] = new(bytes.Buffer)
		return buffers[name], nil
	})
	requireNoError(t, err)
	head := Checkpoint{Origin: FormatOrigin("default", "invoices", "2026"), Time: time.Unix(1_800_000_000, 0), Reason: ReasonDaily}
	var tree, added Range
	for index := range e.records {
		leaf := Subtree{Index: int64(index), Size: 1, Hash: new(LeafHasher).ComputeLeafHash(&e.records[index])}
		tree.Append(leaf)
		if index < e.prunedSize {
			added.Append(leaf)
		} else {
			requireNoError(t, exporter.AddRecord(&e.records[index]))
		}
		if !slices.Contains(e.checkpointSizes, index+1) {
			continue
		}
		for _, subtree := range added {
			requireNoError(t, exporter.AddRemoved(RemovedByRetention, subtree.Size, subtree.Hash))
		}
		added = nil
		head.Size = tree.GetEnd()
		head.Root, err = tree.ComputeRoot()
		requireNoError(t, err)
		requireNoError(t, exporter.AddCheckpoint(head))
	}
	head.Forks = e.forks
	requireNoError(t, exporter.Finish(head, func(yield func([]string, error) bool) {
		_ = yield([]string{"scope", "issued"}, nil) && yield([]string{"@acme", "7"}, nil)
	}))
	files := fstest.MapFS{}
	for name, buffer := range buffers {
		files[name] = &fstest.MapFile{Data: buffer.Bytes()}
	}
	return files
}

func eraseRecord(record *Record) {
	record.DetailsHash = new(new(LeafHasher).ComputeDetailsHash(record))
	record.Scope, record.Reference, record.Actor, record.Salt = "", "", "", Salt{}
}

func replaceFile(files fstest.MapFS, name string, data []byte) fstest.MapFS {
	changed := maps.Clone(files)
	changed[name] = &fstest.MapFile{Data: data}
	return changed
}

func parseRows(t *testing.T, data []byte) [][]string {
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	requireNoError(t, err)
	return rows
}

func formatRows(t *testing.T, rows [][]string) []byte {
	var data bytes.Buffer
	requireNoError(t, csv.NewWriter(&data).WriteAll(rows))
	return data.Bytes()
}

func TestRangeAgreesWithTlog(t *testing.T) {
	stored := nodeHashes{}
	var leaves []Subtree
	for size := int64(1); size <= 70; size++ {
		leaf := tlog.RecordHash([]byte{byte(size)})
		hashes, err := tlog.StoredHashesForRecordHash(size-1, leaf, stored)
		requireNoError(t, err)
		for offset, hash := range hashes {
			stored[tlog.StoredHashIndex(0, size-1)+int64(offset)] = hash
		}
		expected, err := tlog.TreeHash(size, stored)
		requireNoError(t, err)
		leaves = append(leaves, Subtree{Index: size - 1, Size: 1, Hash: leaf})
		for split := range leaves {
			var tree, suffix Range
			tree.Append(leaves[:split]...)
			suffix.Append(leaves[split:]...)
			tree.Append(suffix...)
			if root, err := tree.ComputeRoot(); root != expected || err != nil {
				t.Fatalf("size=%d split=%d: root is %s (%v), expected %s", size, split, root, err, expected)
			}
		}
	}
}

// Exports and checkpoints that were signed long ago depend on these two values.
func TestLeafEncodingAndKeyDerivationAreStable(t *testing.T) {
	leafHash := new(LeafHasher).ComputeLeafHash(&newTestRecords(2)[1])
	signer, _ := newTestKeys(t, "seed")
	actual := hex.EncodeToString(leafHash[:]) + " " + signer.GetPublicKey()
	const expected = "b26110baa986571ac95233e3c2bbb435ff3fbaf5507e0c74f82cfcd39359821b numero+a3aa38c5+Ab3+u/3yjK2chYFyC5/Y2bp5mNUCPHCzpZ5mSBvkQvaO"
	if actual != expected {
		t.Errorf("got %s, expected %s", actual, expected)
	}
}

func TestEveryChangeToAnExportFailsVerification(t *testing.T) {
	signer, key := newTestKeys(t, "seed")
	records := newTestRecords(12)
	eraseRecord(&records[7])
	files := testExport{records: records, checkpointSizes: []int{3, 6, 11}, prunedSize: 3}.buildFiles(t, signer)
	verification, err := Verify(files, key, nil)
	requireNoError(t, err)
	expected := []RemovedRange{{0, 2, RemovedByRetention}, {7, 7, RemovedByErasure}}
	if !slices.Equal(verification.Removed, expected) || verification.RemovedCount != 4 || verification.Checkpoint.Size != 12 {
		t.Fatalf("got %+v, expected 12 records with %v removed", verification, expected)
	}

	for _, name := range []string{RecordsFile, ReportFile} {
		original := parseRows(t, files[name].Data)
		assertFails := func(change string, edit func(rows [][]string) [][]string) {
			t.Helper()
			data := formatRows(t, edit(parseRows(t, files[name].Data)))
			if _, err := Verify(replaceFile(files, name, data), key, nil); err == nil {
				t.Errorf("%s still verifies after this change: %s", name, change)
			}
		}
		for row := range original {
			assertFails(fmt.Sprint("remove row ", row), func(rows [][]string) [][]string { return slices.Delete(rows, row, row+1) })
			assertFails(fmt.Sprint("repeat row ", row), func(rows [][]string) [][]string { return slices.Insert(rows, row, rows[row]) })
			assertFails(fmt.Sprint("append row ", row), func(rows [][]string) [][]string { return append(rows, rows[row]) })
			assertFails(fmt.Sprint("truncate at row ", row), func(rows [][]string) [][]string { return rows[:row] })
			if row > 0 {
				assertFails(fmt.Sprint("swap row ", row), func(rows [][]string) [][]string {
					rows[row-1], rows[row] = rows[row], rows[row-1]
					return rows
				})
			}
			for column, cell := range original[row] {
				for _, changed := range []string{cell + "0", "0" + cell, strings.ToUpper(cell), strings.TrimPrefix(cell, "'")} {
					if changed != cell {
						assertFails(fmt.Sprintf("row %d column %d becomes %q", row, column, changed), func(rows [][]string) [][]string {
							rows[row][column] = changed
							return rows
						})
					}
				}
			}
		}
	}

	proofs := bytes.SplitAfter(files[ProofsFile].Data, []byte("\n"))
	for change, changed := range map[string]fstest.MapFS{
		"has 2 proofs":         replaceFile(files, ProofsFile, bytes.Join(proofs[1:], nil)),
		"out of order":         replaceFile(files, ProofsFile, slices.Concat(proofs[0], proofs[0], proofs[2])),
		"signature is invalid": replaceFile(files, CheckpointFile, bytes.Replace(files[CheckpointFile].Data, []byte("\n12\n"), []byte("\n11\n"), 1)),
	} {
		_, err = Verify(changed, key, nil)
		requireErrorContains(t, err, change)
	}
	_, otherKey := newTestKeys(t, "another seed")
	_, err = Verify(files, otherKey, nil)
	requireErrorContains(t, err, "not signed by this public key")
}

// Whoever holds an export can compute any checksum and any hash of a removed record.
func TestConsistentForgeryFailsVerification(t *testing.T) {
	signer, key := newTestKeys(t, "seed")
	files := testExport{records: newTestRecords(6)}.buildFiles(t, signer)
	altered, erased := newTestRecords(6), newTestRecords(6)
	altered[2].Date = "2026-12-30"
	eraseRecord(&erased[2])
	for expected, forged := range map[string]testExport{
		"its root hash is":               {records: altered},
		"that it marks as removed":       {records: erased},
		"are not those that the checkpo": {records: newTestRecords(6), checkpointSizes: []int{2}, prunedSize: 2},
	} {
		_, err := Verify(replaceFile(files, RecordsFile, forged.buildFiles(t, signer)[RecordsFile].Data), key, nil)
		requireErrorContains(t, err, expected)
	}
}

func TestExportVerifiesAfterATextModeTransfer(t *testing.T) {
	signer, key := newTestKeys(t, "seed")
	files := testExport{records: newTestRecords(5), checkpointSizes: []int{2}}.buildFiles(t, signer)
	for _, file := range files {
		file.Data = slices.Concat([]byte(byteOrderMark), bytes.ReplaceAll(file.Data, []byte("\n"), []byte("\r\n")), []byte("\r\n"))
	}
	_, err := Verify(files, key, nil)
	requireNoError(t, err)
}

func TestPreviousExportExposesARewrittenHistory(t *testing.T) {
	signer, key := newTestKeys(t, "seed")
	previous := testExport{records: newTestRecords(7), checkpointSizes: []int{3}}.buildFiles(t, signer)
	onlyCheckpoint := fstest.MapFS{CheckpointFile: previous[CheckpointFile]}
	verifyLater := func(later testExport, earlier fstest.MapFS) (*Verification, error) {
		return Verify(later.buildFiles(t, signer), key, earlier)
	}

	erased := newTestRecords(20)
	eraseRecord(&erased[5])
	for _, earlier := range []fstest.MapFS{previous, onlyCheckpoint} {
		_, err := verifyLater(testExport{records: erased, checkpointSizes: []int{3, 12}, prunedSize: 3}, earlier)
		requireNoError(t, err)
		for index := range 7 {
			rewritten := newTestRecords(20)
			rewritten[index].Reference = "other"
			_, err = verifyLater(testExport{records: rewritten}, earlier)
			requireErrorContains(t, err, "their first 7 records differ")
		}
	}
	erased[5].Kind = "voided"
	_, err := verifyLater(testExport{records: erased}, previous)
	requireErrorContains(t, err, "their first 7 records differ")

	_, err = verifyLater(testExport{records: newTestRecords(6), forks: []time.Time{time.Unix(0, 0)}}, previous)
	requireErrorContains(t, err, "this one only 6; the history forked when the cluster was restored to its state of 1970-01-01")

	// Retention has replaced records 3 to 11 by subtrees, of which [4, 8) spans the end of the previous export.
	pruned := testExport{records: newTestRecords(20), checkpointSizes: []int{3, 12}, prunedSize: 12}
	verification, err := verifyLater(pruned, previous)
	requireNoError(t, err)
	if verification.UncomparedCount != 3 {
		t.Errorf("UncomparedCount is %d, expected 3", verification.UncomparedCount)
	}
	_, err = verifyLater(pruned, onlyCheckpoint)
	requireErrorContains(t, err, "needs the whole previous export")
	pruned.records[1].Reference = "other"
	_, err = verifyLater(pruned, previous)
	requireErrorContains(t, err, "their first 4 records differ")
}

func TestExporterRejectsRecordsThatContradictACheckpoint(t *testing.T) {
	signer, _ := newTestKeys(t, "seed")
	exporter, err := NewExporter(signer, func(string) (io.Writer, error) { return io.Discard, nil })
	requireNoError(t, err)
	requireNoError(t, exporter.AddRecord(&newTestRecords(1)[0]))
	requireErrorContains(t, exporter.AddCheckpoint(Checkpoint{Size: 1, Root: Hash{1}}), "contradict their checkpoint")
}
