package httpapi

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"strconv"
	"strings"

	"example.com/numero/api"
	"example.com/numero/internal/csvformula"
	"example.com/numero/service"
)

// exportBufferBytes approximates the memory of one export, whatever its length.
const exportBufferBytes = 1 << 20

var ledgerColumns = []string{
	"time", "kind", "number", "last_number", "count", "first", "last", "period", "date",
	"scope", "vars", "reference", "holder", "reason", "caller", "actor", "source", "revision", "id", "caller_id", "erased",
}

var errExportChanged = errors.New("the export's length differs from its Content-Length, because its records changed while it was sent")

func exportLedger(c *requestContext, filter service.RecordFilter) error {
	pages, err := c.service.Ledger.ExportRecords(c.ctx, c.principal, c.pathValue, filter)
	if err != nil {
		return err
	}
	return sendCSV(c, "ledger", ledgerColumns, pages, appendRecordCells)
}

// sendCSV streams pages of items as the file KEY-name.csv. A client always
// detects truncation: HTTP/1.1 lacks the final chunk, and for HTTP/1.0 a first
// pass over pages computes the Content-Length.
func sendCSV[T any](c *requestContext, name string, columns []string, pages iter.Seq2[[]T, error], appendCells func([]string, *T) []string) error {
	err := c.lease.ReserveBufferBytes(exportBufferBytes)
	if err != nil {
		return err
	}
	writeFile := func(file io.Writer) error { return writeCSV(file, &c.lease, columns, pages, appendCells) }
	fileName := strings.ReplaceAll(c.pathValue, ":", "_") + "-" + name + ".csv"
	return c.response.sendFile("text/csv; charset=utf-8", fileName, func(file io.Writer) error {
		if c.response.supportsChunks() {
			return writeFile(file)
		}
		var length byteCounter
		err := writeFile(&length)
		if err != nil {
			return err
		}
		c.http.Response.Header.SetContentLength(int(length))
		return writeExactLength(file, int(length), writeFile)
	})
}

func writeCSV[T any](file io.Writer, lease *service.Lease, columns []string, pages iter.Seq2[[]T, error], appendCells func([]string, *T) []string) error {
	writer := csv.NewWriter(bufio.NewWriterSize(file, chunkBytes))
	_ = writer.Write(columns) // writer.Error reports a failure
	var cells []string
	for items, err := range pages {
		for index := 0; index < len(items) && err == nil; index++ {
			lease.AcquireCPU() // each write to the client releases it
			cells = appendCells(cells[:0], &items[index])
			err = writer.Write(cells)
		}
		lease.ReleaseCPU()
		if err != nil {
			return err
		}
	}
	writer.Flush()
	return writer.Error()
}

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}

// writeExactLength writes the last of length bytes only after writeFile has
// produced exactly that many, so that any other output arrives truncated.
func writeExactLength(file io.Writer, length int, writeFile func(io.Writer) error) error {
	writer := &exactLengthWriter{file: file, remainingBytes: length}
	err := writeFile(writer)
	if err != nil {
		return err
	}
	if writer.remainingBytes > 0 {
		return errExportChanged
	}
	_, err = file.Write(writer.withheld)
	return err
}

type exactLengthWriter struct {
	file           io.Writer
	remainingBytes int
	// withheld is a copy of the write that reached the length.
	withheld []byte
}

func (w *exactLengthWriter) Write(data []byte) (int, error) {
	if len(data) > w.remainingBytes {
		return 0, errExportChanged
	}
	w.remainingBytes -= len(data)
	if w.remainingBytes > 0 {
		return w.file.Write(data)
	}
	w.withheld = append(w.withheld, data...)
	return len(data), nil
}

func formatOptionalValue(value *api.Value) string {
	if value == nil {
		return ""
	}
	return value.String()
}

func appendRecordCells(cells []string, record *api.Record) []string {
	var vars []byte
	if record.Vars != nil {
		vars = appendJSON(nil, record.Vars)
	}
	escape := csvformula.Escape
	return append(cells,
		record.Time.Format("2006-01-02T15:04:05.000Z"), record.Kind, escape(record.Number), escape(record.LastNumber),
		strconv.FormatInt(record.Count, 10), formatOptionalValue(record.First), formatOptionalValue(record.Last), record.Period, record.Date,
		escape(record.Scope), escape(string(vars)), escape(record.Reference), escape(record.Holder), escape(record.Reason),
		escape(record.Caller), escape(record.Actor), escape(record.Source), strconv.Itoa(record.Revision), record.ID, record.CallerID, strconv.FormatBool(record.Erased))
}
