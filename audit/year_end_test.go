package audit_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io/fs"
	"iter"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"example.com/numero/api"
	"example.com/numero/audit"
	"example.com/numero/client"
	"example.com/numero/internal/testcluster"
	"example.com/numero/numerotest"
)

// must panics on an error, which fails the test with the caller's line.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func assertEqual[T any](t *testing.T, subject string, actual, expected T) {
	t.Helper()
	if difference := cmp.Diff(expected, actual); difference != "" {
		t.Errorf("%s differs (-expected +actual):\n%s", subject, difference)
	}
}

func formatItems[T any](items iter.Seq2[T, error], format func(T) string) (lines []string) {
	for _, item := range must(client.Collect(items)) {
		lines = append(lines, format(item))
	}
	return lines
}

func TestYearEnd(t *testing.T) {
	clock := numerotest.NewClock(time.Date(2026, 12, 30, 9, 0, 0, 0, time.UTC))
	numero, ctx := numerotest.New(t, numerotest.WithClock(clock)), t.Context()
	must(numero.PutSequence(ctx, "invoices", api.Definition{Format: "INV-{yyyy}-{seq:3}", Timezone: "Europe/Berlin"}))
	key := must(audit.ParsePublicKey(must(numero.AuditPublicKey(ctx)).PublicKey))
	exportYear := func() fs.FS {
		var archive bytes.Buffer
		must(0, numero.AuditExport(ctx, "invoices", "2026", &archive))
		return must(zip.NewReader(bytes.NewReader(archive.Bytes()), int64(archive.Len())))
	}
	waitForCheckpoint := func(reason string, size int64) (latest api.Checkpoint) {
		must(0, testcluster.WaitUntil(ctx, func() error {
			for _, checkpoint := range must(client.Collect(numero.Checkpoints(ctx, "invoices", "2026"))) {
				latest = checkpoint
			}
			if latest.Reason != reason || latest.Size != size {
				return fmt.Errorf("the latest checkpoint is %+v, expected reason=%s size=%d", latest, reason, size)
			}
			return nil
		}))
		return latest
	}

	must(numero.Reserve(ctx, "invoices", client.Date("2026-11-30"), client.Reference("november")))
	must(numero.ReserveN(ctx, "invoices", 3, client.Actor("clerk")))
	must(numero.Hold(ctx, "invoices", api.HoldRequest{Holder: "abandoned", TTL: api.Duration(72 * time.Hour)}))
	december := exportYear()

	// It is already 2027 in Berlin.
	clock.Set(time.Date(2026, 12, 31, 23, 30, 0, 0, time.UTC))
	assertEqual(t, "the first number of the year", must(numero.Reserve(ctx, "invoices")), "INV-2027-001")
	daily := waitForCheckpoint("daily", 3)

	clock.Set(time.Date(2027, 1, 5, 9, 0, 0, 0, time.UTC))
	must(client.Collect(numero.Gaps(ctx, "invoices", ""))) // expires the hold
	must(numero.Reserve(ctx, "invoices", client.Date("2026-12-31"), client.Reference("entered in January")))
	must(numero.Void(ctx, "invoices", api.VoidRequest{Number: "INV-2026-003", Reason: "cancelled"}))
	must(numero.Hold(ctx, "invoices", api.HoldRequest{Holder: "open at the close", Date: "2026-12-31"}))
	must(numero.ClosePeriods(ctx, "invoices", api.CloseRequest{Through: "2026-12-31"}))
	waitForCheckpoint("close", 9)

	inDecember := client.Dates{Period: "2026-12"}
	records := numero.Ledger(ctx, "invoices", client.LedgerFilter{Dates: inDecember})
	assertEqual(t, "December's ledger", formatItems(records, func(record api.Record) string {
		return record.Time.Format(time.DateOnly) + " " + record.Kind + " " + record.Number
	}), []string{
		"2026-12-30 issued INV-2026-002", "2026-12-30 held INV-2026-005", "2027-01-05 expired INV-2026-005", "2027-01-05 issued INV-2026-006",
		"2027-01-05 voided INV-2026-003", "2027-01-05 held INV-2026-007", "2027-01-05 expired INV-2026-007",
	})
	gaps := numero.Gaps(ctx, "invoices", "", client.SelectDates(client.Dates{DateTo: "2026-12-30"}))
	assertEqual(t, "gaps", formatItems(gaps, func(gap api.Gap) string { return gap.Number + " " + gap.Cause }), []string{"INV-2026-003 voided", "INV-2026-005 expired"})
	counters := numero.Counters(ctx, "invoices", "", client.SelectDates(client.Dates{DateFrom: "2027-01-01"}))
	assertEqual(t, "counters", formatItems(counters, func(counter api.Counter) string { return counter.Period }), []string{"2027"})
	assertEqual(t, "December's report", must(client.Collect(numero.Report(ctx, "invoices", "", client.SelectDates(inDecember)))), []api.ReportItem{{
		Period: "2026", First: new(api.Value(2)), Last: new(api.Value(7)), FirstNumber: "INV-2026-002", LastNumber: "INV-2026-007",
		Counts: api.StatusCounts{Issued: 3, Voided: 1, Expired: 2}, ClosedThrough: "2026-12-31",
	}})

	year := exportYear()
	_, reportRow, _ := strings.Cut(string(must(fs.ReadFile(year, audit.ReportFile))), "\n")
	assertEqual(t, "the year's report", reportRow, ",,2026,1,7,INV-2026-001,INV-2026-007,4,0,0,0,2,1,0,0,2026-12-31\n")
	verification := must(audit.Verify(year, key, december))
	assertEqual(t, "the head", fmt.Sprint(verification.Checkpoint.Size, " ", verification.Checkpoint.ClosedThrough), "9 2026-12-31")
	must(audit.Verify(year, key, fstest.MapFS{audit.CheckpointFile: {Data: []byte(daily.Signed)}}))

	must(numero.Erase(ctx, "invoices", api.EraseRequest{Reference: "november"}))
	erased := must(audit.Verify(exportYear(), key, year))
	assertEqual(t, "removed records", erased.Removed, []audit.RemovedRange{{Cause: audit.RemovedByErasure}})
	assertEqual(t, "the root after an erasure", erased.Checkpoint.Root, verification.Checkpoint.Root)
}
