package fsm

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"example.com/numero/audit"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

func newAuditScenario(t *testing.T) *scenario {
	return &scenario{testMachine: newTestMachine(t), tokens: map[string]TokenHash{}}
}

// runScript runs scenario commands, one a line, and fails on an error.
func (s *scenario) runScript(script string) {
	s.tb.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		for _, output := range s.runLine(line) {
			if code, _, _ := strings.Cut(output, ":"); errorcode.Code(code).Status() != 0 {
				s.tb.Fatalf("%s: %s", strings.TrimSpace(line), output)
			}
		}
	}
}

func writeExport(v *View, seq *Sequence, period string, createFile func(string) (io.Writer, error)) error {
	tree := must(v.OpenAuditTree(seq, audit.FormatPeriod(period)))
	exporter := must(audit.NewExporter(must(v.NewSigner()), createFile))
	if err := tree.ExportLeaves(exporter); err != nil {
		return err
	}
	return exporter.Finish(tree.GetHead(), func(func([]string, error) bool) {})
}

// exportPeriod returns an export whose report is empty.
func (machine *testMachine) exportPeriod(name, period string) fstest.MapFS {
	machine.tb.Helper()
	buffers := map[string]*bytes.Buffer{}
	err := readView(machine.Machine, func(v *View) error {
		return writeExport(v, must(v.GetSequence(machine.tenant, name)), period, func(file string) (io.Writer, error) {
			buffers[file] = new(bytes.Buffer)
			return buffers[file], nil
		})
	})
	if err != nil {
		machine.tb.Fatal(err)
	}
	files := fstest.MapFS{}
	for file, buffer := range buffers {
		files[file] = &fstest.MapFile{Data: buffer.Bytes()}
	}
	return files
}

func (machine *testMachine) getPublicKey() audit.PublicKey {
	return readView(machine.Machine, func(v *View) audit.PublicKey { return must(audit.ParsePublicKey(must(v.NewSigner()).GetPublicKey())) })
}

func (machine *testMachine) requireVerifies(export, previous fstest.MapFS) *audit.Verification {
	machine.tb.Helper()
	verification, err := audit.Verify(export, machine.getPublicKey(), previous)
	if err != nil {
		machine.tb.Fatal(err)
	}
	return verification
}

// listRecordIDs reads a ledger in pages of three records.
func listRecordIDs(v *View, seq *Sequence, query Query, keep func(*Record) bool) (ids []string) {
	for cursor, isFirst := Cursor(""), true; isFirst || cursor != ""; isFirst = false {
		recordCount := 0
		cursor = must(v.ScanLedger(seq, query, cursor, func(r *Record) bool {
			recordCount++
			if recordCount <= 3 && keep(r) {
				ids = append(ids, r.ID.String())
			}
			return recordCount <= 3
		}))
	}
	return ids
}

// readFeed reads to the end in pages of two records, and returns each record's id and text.
func (machine *testMachine) readFeed(after string) (ids, texts []string, cursor string, err error) {
	v := must(machine.OpenView())
	defer func() { check(v.Close()) }()
	cursor = after
	for hasMore := true; hasMore && err == nil; {
		limit := len(ids) + 2
		query := FeedQuery{Tenant: machine.tenant, After: cursor, IncludesSequence: func(string) bool { return true }}
		cursor, hasMore, err = v.ScanFeed(query, func(r *Record) bool {
			if len(ids) == limit {
				return false
			}
			text := r.Kind.String()
			if r.Kind.HasNumbers() {
				text = r.Revision.FormatNumber(&r.Allocation, r.Allocation.First)
			}
			ids, texts = append(ids, r.ID.String()), append(texts, text)
			return true
		})
	}
	return ids, texts, cursor, err
}

// TestAuditInvariants runs the random commands of TestNoTextTwice, with its
// clock steps, erasures, scope deletions and restores.
func TestAuditInvariants(t *testing.T) {
	removedCount := int64(0)
	runForSeeds(t, 3, func(t *testing.T, random *rand.Rand) {
		p := newProperty(newAuditScenario(t), random, map[string]int{})
		p.isExtended = true
		exports := map[[2]string]fstest.MapFS{}
		forkCount := 0
		for range 5 {
			for range 30 {
				p.runStep()
			}
			v := must(p.OpenView())
			if len(v.state.meta.Audit.Forks) != forkCount {
				forkCount, exports = len(v.state.meta.Audit.Forks), map[[2]string]fstest.MapFS{}
			}
			sequences, _, err := v.ListSequences(p.tenant, "", 100, func(*Sequence) bool { return true })
			check(err)
			var allIDs []string
			for _, seq := range sequences {
				allIDs = append(allIDs, listRecordIDs(v, seq, Query{}, func(*Record) bool { return true })...)
				checkDateSelection(t, v, seq, random)
				removedCount += checkExports(p.testMachine, v, seq, exports)
			}
			check(v.Close())
			feedIDs, _, _, err := p.readFeed("")
			check(err)
			assertEqual(t, "the feed's records", fmt.Sprint(feedIDs), fmt.Sprint(slices.Sorted(slices.Values(allIDs))))
		}
	})
	if removedCount == 0 && *seedCount == 0 {
		t.Error("no export had a removed record, so the test says nothing of erasure")
	}
}

// checkExports verifies the export of each period against the last, and returns how many records they lack.
func checkExports(machine *testMachine, v *View, seq *Sequence, exports map[[2]string]fstest.MapFS) (removedCount int64) {
	idsByPeriod := map[string][]string{}
	listRecordIDs(v, seq, Query{}, func(r *Record) bool {
		if date, found := v.state.dates.getDocumentDate(r); found {
			idsByPeriod[date.period] = append(idsByPeriod[date.period], r.ID.String())
		}
		return false
	})
	for period, ids := range idsByPeriod {
		name := [2]string{seq.Current.Key, period}
		export := machine.exportPeriod(seq.Current.Key, period)
		if exports[name] == nil {
			exports[name] = export
		}
		verification := machine.requireVerifies(export, exports[name])
		exports[name], removedCount = export, removedCount+verification.RemovedCount
		isPruned := slices.ContainsFunc(verification.Removed, func(removed audit.RemovedRange) bool { return removed.Cause == audit.RemovedByRetention })
		for _, id := range ids {
			if !isPruned && !bytes.Contains(export[audit.RecordsFile].Data, []byte(id)) {
				machine.tb.Errorf("the export of %s lacks record %s", name, id)
			}
		}
	}
	return removedCount
}

// checkDateSelection compares what the indexes select with a filter over everything.
func checkDateSelection(t *testing.T, v *View, seq *Sequence, random *rand.Rand) {
	times := []rule.Civil{0}
	listRecordIDs(v, seq, Query{}, func(r *Record) bool {
		date, _ := v.state.dates.getDocumentDate(r)
		times = append(times, date.at)
		return false
	})
	first, second := pickRandom(random, times...).Day(), pickRandom(random, times...).Day()
	selected := v.SelectDates(&DateRange{min(first, second).Civil(), (max(first, second) + 1).Civil() - 1})
	expected := listRecordIDs(v, seq, Query{}, func(r *Record) bool { return r.Kind.HasValues() && selected.isRecordInDates(r) })
	slices.Sort(expected)
	assertEqual(t, "selected records", fmt.Sprint(listRecordIDs(selected, seq, Query{}, func(*Record) bool { return true })), fmt.Sprint(expected))
	slices.Reverse(expected)
	assertEqual(t, "selected records, newest first", fmt.Sprint(listRecordIDs(selected, seq, Query{Descending: true}, func(*Record) bool { return true })), fmt.Sprint(expected))

	dates := selected.selection.dates
	for _, order := range []func(*View) *View{(*View).Descending, func(v *View) *View { return v }} {
		all, _, err := order(v).ListCounters(seq, "", "", 10_000)
		check(err)
		all = slices.DeleteFunc(all, func(c ListedCounter) bool {
			return c.Period.GetEnd() < dates.From || c.Period.GetStart() > dates.Through || !selected.isCounterInDates(&c)
		})
		actual, _, err := order(selected).ListCounters(seq, "", "", 10_000)
		check(err)
		assertEqual(t, "selected counters", len(actual), len(all))
	}

	// Every value is counted under one date, so the report of all dates is the sum of two halves.
	if v.state.usages.getUsage(seq.ID).hasMissingRecords || seq.Current.Spec.AllowRepeats {
		return
	}
	sumReport := func(ranges ...*DateRange) (sums [StatusIssued + 1]int64) {
		for _, dates := range ranges {
			reports, _, err := v.SelectDates(dates).ListReport(seq, "", "", 10_000)
			check(err)
			for _, report := range reports {
				for status, count := range report.Counts {
					sums[status] += count
				}
			}
		}
		return sums
	}
	halves := sumReport(&DateRange{0, dates.Through}, &DateRange{dates.Through + 1, (rule.LastDay + 1).Civil() - 1})
	assertEqual(t, "the report of "+seq.Current.Key+" in two halves", halves, sumReport(nil))
}

func TestRecordsOfFormat1AreIndexedAfterTheUpgrade(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript(`
		format 1
		define a A-{yyyy}-{seq}
		define b B{seq}
		reserve a date=2023-12-30 actor=ann
		reserve b
		wait 24h
		void a A-2023-1
		erase a by=ann
		tick
		close a 2023-12-31`)
	for range stepBudget {
		s.applyOperation(newSingleReserve("a"))
	}
	s.format = Version
	s.applyCommands(EncodeTick())
	selectLastYear := func() int {
		lastYear := DateRange{rule.DayOf(2023, 1, 1).Civil(), rule.DayOf(2024, 1, 1).Civil() - 1}
		return readView(s.Machine, func(v *View) int {
			return len(listRecordIDs(v.SelectDates(&lastYear), s.findSequence("a"), Query{}, func(*Record) bool { return true }))
		})
	}
	_, _, _, err := s.readFeed("")
	assertEqual(t, "the feed is unavailable after one step", errors.Is(err, errorcode.Overloaded), true)
	assertEqual(t, "records of 2023 during the migration", selectLastYear(), 2)

	s.runScript("reserve b\ntick")
	assertEqual(t, "records of 2023", selectLastYear(), 2)
	_, texts, _, err := s.readFeed("")
	check(err)
	assertEqual(t, "the feed", fmt.Sprint(len(texts), texts[:6], texts[len(texts)-1:]), "1006 [A-2023-1 B1 A-2023-1 erased closed A-2024-1] [B2]")
	export := s.exportPeriod("a", "2023")
	verification := s.requireVerifies(export, export)
	assertEqual(t, "size, checkpoints and erased records", fmt.Sprint(verification.Checkpoint.Size, verification.Checkpoint.ProofCount, verification.RemovedCount), "3 2 1")
	s.checkReplica(func(*Machine) {})
}

func TestUndatedClaimIsSelectedWithItsVoid(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("define a A{seq}\nclaim a A7\nwait 8760h\nvoid a A7")
	year := DateRange{rule.DayOf(2024, 1, 1).Civil(), rule.DayOf(2025, 1, 1).Civil() - 1}
	counts := readView(s.Machine, func(v *View) string {
		reports, _, err := v.SelectDates(&year).ListReport(s.findSequence("a"), "", "", 10)
		ids := listRecordIDs(v.SelectDates(&year), s.findSequence("a"), Query{}, func(*Record) bool { return true })
		check(err)
		return fmt.Sprint(len(ids), reports[0].Counts[StatusClaimed], reports[0].Counts[StatusVoided])
	})
	assertEqual(t, "records, claimed and voided", counts, "2 0 1")
}

func TestRemovalLeavesOnlyHashes(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript(`
		define a {$customer}-{yyyy}-{seq} scoped retention=30
		reserve a scope=early $customer=Ito count=2
		reserve a scope=early $customer=Ito
		wait 2h
		tick
		wait 480h
		reserve a scope=leaver $customer=Okafor reference=secret-1
		reserve a scope=stayer $customer=Tanaka reference=secret-2 count=3
		reserve a scope=stayer $customer=Meier actor=secret-3
		reserve a scope=stayer $customer=Novak`)
	before := s.exportPeriod("a", "2024")
	s.runScript(`
		erase a reference=secret-2
		erase a by=secret-3
		delete-scope a leaver
		tick
		wait 300h
		tick`)
	after := s.exportPeriod("a", "2024")
	verification := s.requireVerifies(after, before)
	assertEqual(t, "removed records", fmt.Sprint(verification.Removed), "[{0 1 retention} {2 2 scope_deleted} {3 4 erased}]")

	// A guess at erased text can be tested only with the record's salt.
	records := string(after[audit.RecordsFile].Data)
	for line := range strings.Lines(string(before[audit.RecordsFile].Data)) {
		cells := strings.Split(line, ",")
		salt, isKept := cells[len(cells)-2], strings.Contains(line, "Novak") || strings.HasPrefix(line, "id,")
		assertEqual(t, "the export has the salt of "+line, strings.Contains(records, salt), isKept)
	}
	for _, text := range []string{"Ito", "early", "Okafor", "leaver", "Tanaka", "secret"} {
		assertEqual(t, "the export has "+text, strings.Contains(records, text), false)
	}

	s.runScript("wait 720h\ntick")
	verification = s.requireVerifies(s.exportPeriod("a", "2024"), before)
	assertEqual(t, "records that retention removed", verification.RemovedCount, 6)
	for _, stored := range dumpState(s.Machine) {
		if kind := table(stored.key[0]); kind == tableDate || kind == tableFeed || kind == tableUnhashed {
			t.Errorf("retention left the key %q", stored.key)
		}
	}
	s.checkReplica(clearCaches)
}

func TestHashingTakesBoundedStepsAndNoneInAReserve(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("define a A-{yyyy}-{seq}")
	batch := s.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "a", Count: 10_000}}})
	s.applyCommands(batch, batch, batch)
	assertEqual(t, "ticks before midnight", s.runDueTicks(), 0)
	s.runScript("wait 12h")
	s.applyCommands(EncodeTick())
	// The close takes over a tree that the daily request has left in the middle of a page.
	s.runScript("reserve a\nclose a 2024-03-15")
	assertEqual(t, "ticks for 20,000 more numbers", s.runDueTicks() >= 3, true)
	checkpoints := readView(s.Machine, func(v *View) (described []string) {
		listed, _, err := v.ListCheckpoints(s.findSequence("a"), nil, "", 10)
		check(err)
		for _, checkpoint := range listed {
			described = append(described, fmt.Sprint(checkpoint.Period, " ", checkpoint.Size, " ", checkpoint.Reason))
		}
		return described
	})
	assertEqual(t, "checkpoints", fmt.Sprint(checkpoints), "[2024 3 daily 2024 5 close]")
	export := s.exportPeriod("a", "2024")
	s.requireVerifies(export, export)
}

func TestExportFailsIfAStoredRecordWasAltered(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("define a A{seq}\nreserve a reference=original\nwait 24h\ntick")
	altered := dumpState(s.Machine)
	for index, stored := range altered {
		altered[index].value = bytes.ReplaceAll(stored.value, []byte("original"), []byte("tampered"))
	}
	check(s.Replace(newPairReader(altered, io.EOF)))
	err := readView(s.Machine, func(v *View) error {
		return writeExport(v, s.findSequence("a"), "", func(string) (io.Writer, error) { return io.Discard, nil })
	})
	if err == nil || !strings.Contains(err.Error(), "contradict their checkpoint") {
		t.Errorf("got error %v, expected a contradiction", err)
	}
}

func TestRestoreForksTheFeedAndTheCheckpoints(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("define a A{seq}\nreserve a")
	_, _, keptCursor, _ := s.readFeed("")
	kept, key := s.exportPeriod("a", ""), s.getPublicKey()
	s.runScript("backup\nwait 1s\nreserve a")
	_, _, lostCursor, _ := s.readFeed(keptCursor)
	lost := s.exportPeriod("a", "")
	s.runScript("wait 1h\nrestore\nunseal skip=10\ntick\nreserve a")

	_, texts, _, err := s.readFeed(keptCursor)
	assertEqual(t, "the feed after the last kept record", fmt.Sprint(texts, err), "[skipped A12] <nil>")
	_, _, _, err = s.readFeed(lostCursor)
	if !errors.Is(err, errorcode.CursorDiverged) || !strings.HasSuffix(err.Error(), "after="+keptCursor) {
		t.Errorf("got error %v, expected cursor_diverged with after=%s", err, keptCursor)
	}

	restored := s.exportPeriod("a", "")
	verification, err := audit.Verify(restored, key, kept)
	check(err)
	assertEqual(t, "forks", fmt.Sprint(verification.Checkpoint.Forks), fmt.Sprint([]time.Time{epoch}))
	if _, err := audit.Verify(restored, key, lost); err == nil || !strings.Contains(err.Error(), "forked when the cluster was restored") {
		t.Errorf("got error %v, expected one that names the restore", err)
	}
}

func TestFeedReportsWhatRetentionDeleted(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("define kept K{seq}\ndefine brief B{seq} retention=1")
	_, _, start, _ := s.readFeed("")
	s.runScript("reserve kept\nreserve kept")
	ids, _, behind, _ := s.readFeed(start)
	s.runScript("reserve brief")
	_, _, caughtUp, _ := s.readFeed(behind)
	s.runScript("wait 2h\ntick\nwait 48h\ntick\nreserve kept")

	for _, cursor := range []string{start, behind, ids[0]} {
		_, _, _, err := s.readFeed(cursor)
		assertEqual(t, "cursor "+cursor+" is expired", errors.Is(err, errorcode.CursorExpired), true)
	}
	_, texts, _, err := s.readFeed(caughtUp)
	assertEqual(t, "the feed of a reader that missed nothing", fmt.Sprint(texts, err), "[K3] <nil>")
	// A new reader's cursors pass the deleted record too, and it has lost nothing.
	_, texts, _, err = s.readFeed("")
	assertEqual(t, "the feed of a new reader", fmt.Sprint(texts, err), "[K1 K2 K3] <nil>")

	_, _, end, _ := s.readFeed(FeedEnd)
	s.stepWallClock(epoch.Add(-time.Hour))
	s.runScript("reserve kept")
	_, texts, _, err = s.readFeed(end)
	assertEqual(t, "the feed after the clock stepped back", fmt.Sprint(texts, err), "[K4] <nil>")
}

func TestRefusalsLastByTimeAndByCount(t *testing.T) {
	s := newAuditScenario(t)
	s.runScript("format 1\ndefine a A{seq}")
	applyRejectedReserves := func(count int, reference string) {
		command := s.encodeOperation(&Reserve{Items: []ReserveItem{{Sequence: "a", Count: 1, Scope: "wrong", Reference: reference, Actor: "ann"}}})
		s.applyCommands(slices.Repeat([][]byte{command}, count)...)
	}
	listRefusals := func() (all []RejectedReserve) {
		return readView(s.Machine, func(v *View) []RejectedReserve {
			for cursor := Cursor(""); all == nil || cursor != ""; {
				page, next, err := v.ListRefusals(s.findSequence("a"), s.now.UnixMilli(), cursor, 999)
				check(err)
				all, cursor = append(append([]RejectedReserve{}, all...), page...), next
			}
			return all
		})
	}
	countStored := func() int {
		return len(slices.DeleteFunc(dumpState(s.Machine), func(stored pair) bool { return table(stored.key[0]) != tableRefusal }))
	}
	applyRejectedReserves(150, "dropped")
	assertEqual(t, "refusals in format 1", len(listRefusals()), minRefusals)
	s.format = Version
	applyRejectedReserves(50, "order-7")
	refusals := listRefusals()
	assertEqual(t, "refusals after the upgrade", fmt.Sprint(len(refusals), countStored(), " ", refusals[0].Reference, " ", refusals[0].Attribution.Actor), "150 150 order-7 ann")
	s.runScript("wait 721h")
	assertEqual(t, "refusals after 30 days", len(listRefusals()), minRefusals)
	applyRejectedReserves(maxRefusals+5, "order-7")
	assertEqual(t, "refusals in a flood", fmt.Sprint(len(listRefusals()), countStored()), "10000 10000")
	s.runScript("erase a reference=order-7\ntick")
	assertEqual(t, "the reference is stored", s.runLine("stored order-7")[0], "false")
}
