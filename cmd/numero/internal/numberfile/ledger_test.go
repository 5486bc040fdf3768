package numberfile

import (
	"testing"
)

const ledgerHeader = "time,kind,number,last_number,count,first,last,period,date,scope,vars,reference,reason\n"

func TestLedgerExportHasOneRowForEachNumber(t *testing.T) {
	const records = `t,voided,A-2,,1,2,2,2024,2024-03-15,'@acme,,,typo
t,confirmed,A-2,,1,2,2,2024,2024-03-15,'@acme,,,
t,held,A-2,,1,2,2,2024,2024-03-15,'@acme,,,
t,closed,,,0,,,,,,,,through 2023-12-31
t,skipped,,,7,3,9,2024-Q1,,'@acme,,,advance
t,issued,'007,,1,7,7,,,'@ACME,,,
`
	const expected = "A-2 @acme 2024-03-15|9 @acme 2024-03-01|'007 @ACME"
	if actual := read(ledgerHeader+records, Options{}); actual != expected {
		t.Errorf("rows are %s, expected %s", actual, expected)
	}
}

func TestFindDateInPeriod(t *testing.T) {
	for period, expected := range map[string]string{
		"": "", "2024": "2024-12-31", "FY2024": "2024-12-31", "2024-Q4": "2024-12-01", "2024-02": "2024-02-01",
		"2024-02-29": "2024-02-29", "2025-W01": "2024-12-30", "2026-W53": "2026-12-28", "2015-W01": "2014-12-29",
	} {
		if actual, err := findDateInPeriod(period); err != nil || actual != expected {
			t.Errorf("findDateInPeriod(%q) = %q, %v; expected %q", period, actual, err, expected)
		}
	}
}

func TestTotalRowOfLedgerExportMovesNoCounter(t *testing.T) {
	const expected = "line 2: the record has no kind; remove the row if it is a total or a note"
	if actual := read(ledgerHeader+"Total,,,,21,7,24,8096,,,,,\n", Options{}); actual != expected {
		t.Errorf("rows are %s, expected %s", actual, expected)
	}
}
