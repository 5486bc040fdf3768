package migrate

import (
	"bufio"
	"context"
	"encoding/csv"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/csvformula"
)

// readLedgerCSV calls visit with the fields of each record that a comparison needs.
// It reads the CSV export, which takes a fraction of the time of the JSON pages.
func readLedgerCSV(ctx context.Context, c *client.Client, key string, filter client.LedgerFilter, visit func(api.Record)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	input, output := io.Pipe()
	defer input.Close()
	go func() { output.CloseWithError(c.LedgerCSV(ctx, key, filter, output)) }()
	rows := csv.NewReader(bufio.NewReaderSize(input, 64<<10))
	header, err := rows.Read()
	if err != nil {
		return err
	}
	parseRecord, err := newRecordParser(header)
	if err != nil {
		return err
	}
	rows.ReuseRecord = true
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		record, err := parseRecord(cells)
		if err != nil {
			return fmt.Errorf("the ledger of %s: %w", key, err)
		}
		visit(record)
	}
}

func newRecordParser(header []string) (parseRecord func(cells []string) (api.Record, error), err error) {
	findColumn := func(name string) int {
		column := slices.Index(header, name)
		if column < 0 {
			err = fmt.Errorf("the node's ledger export has no column %q: upgrade the node", name)
		}
		return column
	}
	timeColumn, kindColumn, numberColumn, scopeColumn := findColumn("time"), findColumn("kind"), findColumn("number"), findColumn("scope")
	varsColumn, referenceColumn, callerColumn, erasedColumn := findColumn("vars"), findColumn("reference"), findColumn("caller"), findColumn("erased")
	return func(cells []string) (record api.Record, err error) {
		record = api.Record{
			Kind: cells[kindColumn], Number: csvformula.Unescape(cells[numberColumn]), Scope: csvformula.Unescape(cells[scopeColumn]),
			Reference: csvformula.Unescape(cells[referenceColumn]), Caller: csvformula.Unescape(cells[callerColumn]), Erased: cells[erasedColumn] == "true",
		}
		record.Time, err = time.Parse(time.RFC3339, cells[timeColumn])
		if err == nil && cells[varsColumn] != "" {
			var vars map[string]string
			err = json.Unmarshal([]byte(csvformula.Unescape(cells[varsColumn])), &vars)
			record.Vars = vars
		}
		return record, err
	}, err
}
