package snapshot

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"filippo.io/age"

	"example.com/numero/internal/lineage"
)

const testHistoryID = "0123456789abcdef01234567"

var testTime = time.Date(2024, 3, 15, 12, 0, 0, 0, time.UTC)

func getTestEntry(index uint64) []byte { return fmt.Appendf(nil, "secret entry %d", index) }

func advancePosition(position Position, entry Entry) Position {
	return Position{Index: entry.Index, Hash: fmt.Sprintf("%x", sha256.Sum256(append([]byte(position.Hash), entry.Data...)))}
}

func getTestPosition(index uint64) (position Position) {
	for position.Index < index {
		position = advancePosition(position, Entry{Index: position.Index + 1, Data: getTestEntry(position.Index + 1)})
	}
	return position
}

// hashingLoader is a state machine whose whole state is its position.
type hashingLoader struct{ position Position }

func (l *hashingLoader) LoadState(stream *Reader) (Position, error) {
	_, hash, err := stream.Next()
	l.position = Position{Index: stream.Header().Index, Hash: string(hash)}
	return l.position, err
}

func (l *hashingLoader) ApplyEntry(entry Entry) (Position, error) {
	l.position = advancePosition(l.position, entry)
	return l.position, nil
}

type testArchive struct {
	History
	t       *testing.T
	root    string
	lineage lineage.Lineage
}

func newTestArchive(t *testing.T, keys Keys) *testArchive {
	root := t.TempDir()
	history := NewArchive(NewDirectory(root), keys).GetHistory(testHistoryID)
	return &testArchive{History: history, t: t, root: root, lineage: lineage.Lineage{History: testHistoryID}}
}

func (a *testArchive) withLineage(other lineage.Lineage) *testArchive {
	return &testArchive{History: a.archive.GetHistory(other.History), t: a.t, root: a.root, lineage: other}
}

// addBackup dates a backup earlier the higher its index is, as a clock that runs backward would.
func (a *testArchive) addBackup(index uint64) {
	manifest := Manifest{Node: "n1", Time: testTime.Add(-time.Duration(index) * time.Second), Last: getTestPosition(index), Lineage: a.lineage}
	requireNoError(a.t, a.WriteBackup(a.t.Context(), manifest, func(output io.Writer) error {
		stream, err := NewWriter(output, Header{Cluster: a.ID, Index: index})
		if err != nil {
			return err
		}
		return errors.Join(stream.Add([]byte("secret key"), []byte(manifest.Last.Hash)), stream.Close())
	}))
}

// addSegments writes one segment between each two consecutive boundaries.
func (a *testArchive) addSegments(boundaries ...uint64) {
	for offset, last := range boundaries[1:] {
		after := boundaries[offset]
		var entries []Entry
		for index := after + 1; index <= last; index++ {
			entries = append(entries, Entry{Index: index, Data: getTestEntry(index)})
		}
		manifest := Manifest{Time: testTime, After: getTestPosition(after), Last: getTestPosition(last), Lineage: a.lineage}
		requireNoError(a.t, a.WriteSegment(a.t.Context(), manifest, entries))
	}
}

func (a *testArchive) getSegmentPath(after uint64) string {
	return filepath.Join(a.root, a.getSegmentName(after))
}

func (a *testArchive) getBackupPaths() (paths []string) {
	backups, err := a.ListBackups(a.t.Context())
	requireNoError(a.t, err)
	for _, backup := range backups {
		paths = append(paths, filepath.Join(a.root, backup.Name))
	}
	return paths
}

func (a *testArchive) assertLoads(stopAt, expectedIndex uint64) LoadResult {
	a.t.Helper()
	result, err := a.Load(a.t.Context(), stopAt, new(hashingLoader))
	requireNoError(a.t, err)
	if result.Last != getTestPosition(expectedIndex) {
		a.t.Fatalf("loaded %+v, expected index %d", result.Last, expectedIndex)
	}
	return result
}

// assertIntactThrough also follows the error's advice.
func (a *testArchive) assertIntactThrough(index uint64, cause error) {
	a.t.Helper()
	_, err := a.Load(a.t.Context(), 0, new(hashingLoader))
	failure, ok := errors.AsType[*ReplayError](err)
	if !ok || failure.IntactThrough != index || cause != nil && !errors.Is(err, cause) {
		a.t.Fatalf("got %v, expected %v after index %d", err, cause, index)
	}
	a.assertLoads(index, index)
}

func editFile(t *testing.T, path string, edit func([]byte) []byte) {
	content, err := os.ReadFile(path)
	requireNoError(t, err)
	requireNoError(t, os.WriteFile(path, edit(content), 0o600))
}

func flipLastBit(content []byte) []byte {
	content[len(content)-1] ^= 1
	return content
}

func TestLoadReplaysSegmentsOverTheNewestBackup(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addBackup(2)
	a.addBackup(15)
	a.addSegments(2, 10, 20, 30)
	a.addSegments(18, 25, 40) // another node's overlapping chain
	if result := a.assertLoads(0, 40); result.Info.Index != 15 || result.EntryCount != 25 {
		t.Fatalf("got %+v", result)
	}
	a.assertLoads(12, 12)
}

func TestLoadReportsAMissingSegment(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addBackup(5)
	a.addSegments(5, 10, 20, 30)
	requireNoError(t, os.Remove(a.getSegmentPath(10)))
	a.assertIntactThrough(10, ErrMissingSegment)
	_, err := a.Load(t.Context(), 0, Verifier{})
	assertErrorIs(t, err, ErrMissingSegment)

	a.addBackup(22)
	a.assertLoads(0, 30)
}

func TestLoadReportsEveryDamagedByteOfASegment(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addBackup(5)
	a.addSegments(5, 7, 9)
	intact, err := os.ReadFile(a.getSegmentPath(7))
	requireNoError(t, err)
	for offset := range intact {
		flipped := bytes.Clone(intact)
		flipped[offset] ^= 1
		for _, content := range [][]byte{flipped, intact[:offset]} {
			requireNoError(t, os.WriteFile(a.getSegmentPath(7), content, 0o600))
			if _, err := a.Load(t.Context(), 0, Verifier{}); !IsDamaged(err) && !errors.Is(err, ErrTooNew) {
				t.Fatalf("damage at byte %d: got %v", offset, err)
			}
		}
	}
	a.assertIntactThrough(7, nil)
}

func TestLoadReportsASegmentOfAnotherBranch(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addBackup(5)
	manifest := Manifest{After: Position{Index: 5}, Last: Position{Index: 6, Hash: "another"}, Lineage: a.lineage}
	requireNoError(t, a.WriteSegment(t.Context(), manifest, []Entry{{Index: 6, Data: getTestEntry(6)}}))
	a.assertIntactThrough(5, ErrDamaged)
}

func TestLoadFallsBackToAnOlderBackup(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addBackup(5)
	a.addBackup(20)
	a.addSegments(5, 10)
	editFile(t, a.getBackupPaths()[1], flipLastBit)
	a.assertIntactThrough(10, ErrMissingSegment)

	a.addSegments(10, 30)
	if result := a.assertLoads(0, 30); len(result.SkippedBackups) != 1 {
		t.Fatalf("the damaged backup was not reported: %+v", result)
	}
}

func TestRetentionKeepsEverySegmentThatAKeptBackupNeeds(t *testing.T) {
	a := newTestArchive(t, Keys{})
	other := a.withLineage(lineage.Lineage{History: "ffffffff0000000000000000"})
	other.addBackup(1)
	other.addSegments(1, 2)
	unrelated := []string{"notes.txt", "numero-01234567-n1-19990101T000000Z.backup.gpg"}
	for _, name := range append(unrelated, "numero-01234567-n1-20990101T000000Z.backup") {
		requireNoError(t, os.WriteFile(filepath.Join(a.root, name), nil, 0o600))
	}
	for index := uint64(10); index < 200; index += 10 {
		a.addSegments(index, index+10)
		if index%40 == 10 {
			a.addBackup(index + 5)
			requireNoError(t, a.RemoveExpired(t.Context(), 2))
		}
	}
	if paths := a.getBackupPaths(); len(paths) != 2 {
		t.Fatalf("kept %q", paths)
	}
	requireNoError(t, os.Remove(a.getBackupPaths()[1]))
	if result := a.assertLoads(0, 200); result.Info.Index != 135 {
		t.Fatalf("the older backup is at index %d", result.Info.Index)
	}
	segments, err := a.listSegments(t.Context(), 0)
	requireNoError(t, err)
	if expected := uint64(130 - 10*(overlapSegments-1)); segments[0] != expected {
		t.Fatalf("the oldest segment follows index %d, expected %d", segments[0], expected)
	}
	other.assertLoads(0, 2)
	for _, name := range unrelated {
		_, err := os.Stat(filepath.Join(a.root, name))
		requireNoError(t, err)
	}
}

func createKeys(t *testing.T) Keys {
	identity, err := age.GenerateX25519Identity()
	requireNoError(t, err)
	path := filepath.Join(t.TempDir(), "identity")
	requireNoError(t, os.WriteFile(path, []byte("\ufeff# saved on Windows\r\n"+identity.String()+"\r\n"), 0o600))
	keys, err := ReadIdentities([]string{path})
	requireNoError(t, err)
	public, err := ParseRecipients([]string{identity.Recipient().String()})
	requireNoError(t, err)
	keys.recipients = public.recipients
	if _, err := ParseRecipients([]string{identity.String()}); err == nil || strings.Contains(err.Error(), identity.String()) {
		t.Fatalf("a private key as a recipient: got %v", err)
	}
	return keys
}

func TestEncryptedArchive(t *testing.T) {
	a := newTestArchive(t, createKeys(t))
	a.addBackup(5)
	a.addSegments(5, 6)
	a.assertLoads(0, 6)
	for _, path := range []string{a.getBackupPaths()[0], a.getSegmentPath(5)} {
		if content, err := os.ReadFile(path); err != nil || bytes.Contains(content, []byte("secret")) {
			t.Fatalf("%s holds plaintext, or %v", path, err)
		}
	}
	for _, keys := range []Keys{{}, createKeys(t)} {
		history := NewArchive(NewDirectory(a.root), keys).GetHistory(testHistoryID)
		_, err := history.Load(t.Context(), 0, Verifier{})
		assertErrorIs(t, err, ErrNoIdentity)
		if head, err := history.ReadHead(t.Context(), 0); err != nil || head.GetLatest().Last != getTestPosition(6) {
			t.Fatalf("the manifests need an identity: got %+v and %v", head, err)
		}
	}
	editFile(t, a.getSegmentPath(5), flipLastBit)
	a.assertIntactThrough(5, ErrDamaged)
}

func TestReadHeadSkipsDamagedManifestsAndFindsOldSegments(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.addSegments(5, 10, 20)
	editFile(t, a.getSegmentPath(10), func(content []byte) []byte { return bytes.Replace(content, []byte(":20"), []byte(":99"), 1) })
	head, err := a.ReadHead(t.Context(), 1<<40)
	if err != nil || head.GetLatest().Last.Index != 10 {
		t.Fatalf("got %+v and %v", head, err)
	}
}

func TestFamilyInAnArchive(t *testing.T) {
	a := newTestArchive(t, Keys{})
	a.lineage.Movement = 100
	a.addBackup(5)
	successor := a.lineage.StartChild("aaaaaaaa0000000000000000", lineage.Fork{Movement: 100})
	successor.Epoch, successor.Pending, successor.Movement = 1, false, 1105
	a.withLineage(successor).addBackup(9)
	requireNoError(t, os.WriteFile(filepath.Join(a.root, "numero-bbbbbbbb-n1-20200101T000000Z.backup"), nil, 0o600))
	for _, child := range []string{successor.History, "unarchived"} {
		requireNoError(t, a.RecordRestore(t.Context(), child, testTime))
	}

	relatives, err := a.archive.FindRelatives(t.Context(), a.lineage.StartChild("new", lineage.Fork{Movement: 100}))
	requireNoError(t, err)
	if len(relatives.Archived) != 2 || relatives.Archived[1].ExcessMovement != 1005 || !slices.Equal(relatives.Unarchived, []string{"unarchived"}) {
		t.Fatalf("got %+v", relatives)
	}
	relatives, err = a.archive.FindRelatives(t.Context(), successor.StartChild("new", lineage.Fork{Movement: 1105}))
	if err != nil || len(relatives.Archived) != 1 || relatives.GetExcessMovement() != 0 || len(relatives.Unarchived) != 0 {
		t.Fatalf("branches from before the successor's unseal still count: got %+v and %v", relatives, err)
	}
	for prefix, expectedState := range map[string]string{"0123": StateSuperseded, "AAAA": StateActive, "bbbbbbbb0000": StateActive, "": "", "c": ""} {
		summary, err := a.archive.SelectHistory(t.Context(), prefix)
		if _, isAmbiguous := errors.AsType[*AmbiguousClusterError](err); summary.State != expectedState || isAmbiguous != (expectedState == "") {
			t.Errorf("SelectHistory(%q): got %+v and %v", prefix, summary, err)
		}
	}
}

func TestSuccessionLogKeepsTheRecordsOfConcurrentWriters(t *testing.T) {
	archive := newTestArchive(t, Keys{}).archive
	first, second := lineage.Succession{History: "first"}, lineage.Succession{History: "second"}
	for _, succession := range []lineage.Succession{first, second, first} {
		requireNoError(t, archive.OpenSuccessionLog("family").Add(t.Context(), succession))
	}
	successions, err := archive.OpenSuccessionLog("family").Read(t.Context())
	if err != nil || !slices.Equal(successions, []lineage.Succession{first, second}) {
		t.Fatalf("got %v and %v", successions, err)
	}
}
