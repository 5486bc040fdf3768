package fsm

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// applyEveryCommand applies each kind of command, and leaves a record in each table.
func applyEveryCommand(tb testing.TB) *testMachine {
	s := &scenario{testMachine: newTestMachine(tb), tokens: map[string]TokenHash{}}
	for line := range strings.Lines(string(must(os.ReadFile("testdata/every-command.txt")))) {
		s.runLine(line)
	}
	s.applyBatches(Batch{Session: SessionID{1}, Serial: 1, Commands: [][]byte{EncodeBarrier()}})
	return s.testMachine
}

func extractCommands(log [][]byte) (commands [][]byte) {
	for _, data := range log {
		for _, b := range must(parseEntry(data)).batches {
			commands = append(commands, b.Commands...)
		}
	}
	return commands
}

// TestStoredFormats pins the bytes of the log and of the state in the newest format.
// Once a release has written them, a difference here needs a new Version.
func TestStoredFormats(t *testing.T) {
	machine := applyEveryCommand(t)
	var log, state strings.Builder
	for _, entry := range machine.log {
		fmt.Fprintf(&log, "%x\n", entry)
	}
	tables := map[table]bool{}
	for _, p := range dumpState(machine.Machine) {
		fmt.Fprintf(&state, "%c %x =%x\n", p.key[0], p.key[1:], p.value)
		tables[table(p.key[0])] = true
	}
	checkGolden(t, "testdata/log.golden", log.String())
	checkGolden(t, "testdata/state.golden", state.String())

	for _, table := range append([]table{tableMeta, tableSession, tableTenant, tableToken, tableJob, tableExpiry, tableIdempotency}, tenantTables...) {
		assertEqual(t, fmt.Sprintf("table %c is pinned", table), tables[table], true)
	}
	commands := append(extractCommands(machine.log), EncodeVerify())
	for code, kind := range operationKinds {
		pinned := slices.ContainsFunc(commands, func(command []byte) bool { return int(command[1]) == code })
		assertEqual(t, fmt.Sprint("command ", code, " is pinned"), pinned, kind.newOperation != nil)
	}
}

func appendChecksum(data []byte) []byte {
	return binary.BigEndian.AppendUint32(data, crc32.Checksum(data, castagnoli))
}

func TestUnknownEncodingStopsTheMachine(t *testing.T) {
	withCall := func(command []byte) func(*testMachine) []byte {
		return func(machine *testMachine) []byte {
			return machine.encodeEntry(Batch{Serial: 9, Commands: [][]byte{machine.encodeOperation(newSingleReserve("orders")), command}})
		}
	}
	reserve, lift := (&Command{Operation: newSingleReserve("orders")}).Encode(Version), (&Command{Operation: &LiftFloor{}}).Encode(Version)
	for name, c := range map[string]struct {
		entry   func(*testMachine) []byte
		message string
	}{
		"command":        {withCall([]byte{Version, 200}), "command 200 of format 2 is not known to this numero: upgrade it"},
		"command format": {withCall(append([]byte{Version + 1}, reserve[1:]...)), "of format 3 is not known to this numero: upgrade it"},
		"packed field":   {withCall(append(slices.Clone(reserve), 0)), "command 4: malformed record"},
		"CBOR field":     {withCall(append(lift[:len(lift)-1:len(lift)-1], 0xa1, 0x09, 0x01)), "unknown field"},
		"entry format":   {func(*testMachine) []byte { return appendChecksum([]byte{Version + 1}) }, "entry format 3 is not known to this numero: upgrade it"},
		"flipped bit":    {func(machine *testMachine) []byte { entry := machine.encodeEntry(); entry[2] ^= 1; return entry }, "fails its checksum"},
	} {
		t.Run(name, func(t *testing.T) {
			machine := newOrders(t)
			must(machine.Sync())
			before, good := computeHash(machine.Machine), machine.encodeEntry()
			if _, err := machine.Apply(2, c.entry(machine)); err == nil || !strings.Contains(err.Error(), c.message) {
				t.Fatalf("got %v, expected %q", err, c.message)
			}
			if _, err := machine.Apply(3, good); err == nil {
				t.Error("the machine skipped the entry")
			}
			if machine.Close() == nil {
				t.Error("Close hid the failure")
			}
			machine.Machine = must(Open("state", Options{FS: machine.fs}))
			assertEqual(t, "state, with no part of the entry", computeHash(machine.Machine), before)
		})
	}
}

func TestLaterStateFormatIsRejected(t *testing.T) {
	machine := newOrders(t)
	later := pair{[]byte(tableMeta.getPrefix()), must(cborEncoder.Marshal(map[int]int{1: Version + 1, 99: 1}))}
	if err := machine.Replace(newPairReader([]pair{later}, io.EOF)); err == nil || !strings.Contains(err.Error(), "format 3 is not known to this numero") {
		t.Fatalf("got %v", err)
	}
	assertEqual(t, "next number", machine.reserveNext("orders"), "A1")
}

// FuzzDecode checks that every decoded value survives an encoding round trip.
func FuzzDecode(f *testing.F) {
	machine := applyEveryCommand(f)
	for _, command := range extractCommands(machine.log) {
		f.Add(command)
	}
	batch := Batch{Session: SessionID{2}, Serial: 1, Commands: extractCommands(machine.log)}
	batchResult := machine.applyBatches(batch)[0]
	for _, data := range append(batchResult.Results, batch.AppendTo(nil), batchResult.AppendTo(nil)) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if command, err := new(commandDecoder).decodeCommand(data); err == nil {
			encoded := command.Encode(Version)
			if again := must(new(commandDecoder).decodeCommand(encoded)); !bytes.Equal(again.Encode(Version), encoded) {
				t.Errorf("%+v came back as %+v", command, again)
			}
		}
		checkRoundTrip[Result](t, data)
		checkRoundTrip[Batch](t, data)
		checkRoundTrip[BatchResult](t, data)
		checkRoundTrip[entry](t, data)
	})
}

func checkRoundTrip[T any](t *testing.T, data []byte) {
	var v T
	if decode(data, &v) != nil {
		return
	}
	if again := parse[T](encode(nil, &v)); !reflect.DeepEqual(again, v) {
		t.Errorf("%+v came back as %+v", v, again)
	}
}

// FuzzApply checks that no decodable command makes Apply or a later read fail: every node would stop
// at that entry, at every restart.
func FuzzApply(f *testing.F) {
	machine := applyEveryCommand(f)
	commands := extractCommands(machine.log)
	for i, command := range commands {
		f.Add(command, commands[(i+1)%len(commands)], uint16(i))
	}
	f.Fuzz(func(t *testing.T, first, second []byte, hours uint16) {
		check(machine.RunDryRun(machine.now.Add(time.Duration(hours)*time.Hour), getZoneOffset, func(dryRun *DryRun) {
			for _, data := range [][]byte{first, second, EncodeTick(), EncodeTick()} {
				if command, err := new(commandDecoder).decodeCommand(data); err == nil {
					result := dryRun.Apply(*command)
					if failure := result.Error; failure != nil && (failure.Code == "" || failure.Message.ID == "") {
						t.Errorf("%T was rejected without a cause", command.Operation)
					}
				}
			}
			readAllRecords(dryRun.state)
		}))
	})
}

func readAllRecords(s *state) {
	s.flushPendingWrites()
	v := &View{state: s}
	for _, data := range s.scanPrefix(tableSequence.getPrefix()) {
		seq := s.sequences.findSequenceByID(parse[Sequence](data).ID)
		must(v.ScanLedger(seq, Query{}, "", func(r *Record) bool {
			if r.Kind.HasNumbers() {
				number := r.Revision.FormatNumber(&r.Allocation, r.Allocation.Last)
				candidates, _ := s.explainer.listCandidates(seq, r.Scope, number, Date{})
				s.explainer.explainNumber(seq, number, candidates)
			}
			return true
		}))
		_, _, err := v.ListGaps(seq, "", "", 100)
		check(err)
	}
	must(v.GetUnsealStats(epoch))
}
