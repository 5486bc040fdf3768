package numberfile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// formattedCell is a cell's value with its number format.
type formattedCell struct {
	value  any
	format string
}

func addSheet(t *testing.T, workbook *excelize.File, sheet string, cells map[string]formattedCell) {
	t.Helper()
	_, err := workbook.NewSheet(sheet)
	requireNoError(t, err)
	for name, cell := range cells {
		requireNoError(t, workbook.SetCellValue(sheet, name, cell.value))
		if cell.format != "" {
			style, err := workbook.NewStyle(&excelize.Style{CustomNumFmt: &cell.format})
			requireNoError(t, err)
			requireNoError(t, workbook.SetCellStyle(sheet, name, name, style))
		}
	}
}

func encodeWorkbook(t *testing.T, workbook *excelize.File) []byte {
	t.Helper()
	buffer, err := workbook.WriteToBuffer()
	requireNoError(t, err)
	return buffer.Bytes()
}

func TestWorkbookCells(t *testing.T) {
	february1 := time.Date(2026, 2, 1, 23, 59, 0, 0, time.UTC)
	for _, uses1904Dates := range []bool{false, true} {
		workbook := excelize.NewFile()
		requireNoError(t, workbook.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &uses1904Dates}))
		addSheet(t, workbook, "Invoices", map[string]formattedCell{
			"B2": {value: "Invoice register"},
			"B4": {value: "Number"}, "C4": {value: "Date"}, "D4": {value: "Reference"}, "E4": {value: "Last"},
			"B5": {value: "INV-0001"}, "C5": {february1, "dd/mm/yyyy"}, "D5": {value: "a, \"b\"\nc"},
			"B6": {2, `"INV-"0000`}, "C6": {february1, "mm-dd-yy"},
			"B8": {3, "000000"}, "C8": {value: "2026-02-03"},
			"B9": {123456789012, "0.00E+00"}, "C9": {value: 20260204},
			"B10": {1234567, "#,##0"},
			"E11": {41500, `#,##0,"k"`},
		})
		file, err := Read(bytes.NewReader(encodeWorkbook(t, workbook)), Options{Sequence: "invoices"})
		requireNoError(t, err)
		var actual []string
		for _, row := range file.Rows {
			actual = append(actual, fmt.Sprintf("%d|%s|%s|%s|%v", row.Line, row.Number, row.Date, row.Reference, row.Last))
		}
		expected := []string{
			`5|INV-0001|2026-02-01|a, "b" c|<nil>`, "6|INV-0002|2026-02-01||<nil>", "8|000003|2026-02-03||<nil>",
			"9|123456789012|2026-02-04||<nil>", "10|1234567|||<nil>", "11||||41500",
		}
		if !slices.Equal(actual, expected) || len(file.Problems) > 0 {
			t.Errorf("date1904=%v: rows = %q, problems = %v; expected %q", uses1904Dates, actual, file.Problems, expected)
		}
	}
}

// rewriteArchive returns a copy of a ZIP archive with each part passed through edit.
func rewriteArchive(t *testing.T, data []byte, edit func(name, content string) (string, string)) []byte {
	t.Helper()
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	requireNoError(t, err)
	var output bytes.Buffer
	writer := zip.NewWriter(&output)
	for _, part := range archive.File {
		reader, err := part.Open()
		requireNoError(t, err)
		content, err := io.ReadAll(reader)
		requireNoError(t, err)
		name, edited := edit(part.Name, string(content))
		partWriter, err := writer.Create(name)
		requireNoError(t, err)
		_, err = io.WriteString(partWriter, edited)
		requireNoError(t, err)
	}
	requireNoError(t, writer.Close())
	return output.Bytes()
}

func TestWorkbookErrors(t *testing.T) {
	workbook := excelize.NewFile()
	addSheet(t, workbook, "2025", map[string]formattedCell{"A1": {value: "A-1"}})
	addSheet(t, workbook, "2026", map[string]formattedCell{"A1": {value: "B-1"}, "A2": {value: "B-2"}})
	addSheet(t, workbook, "Wide", map[string]formattedCell{"A1": {value: "C-1"}, "XFD2": {value: "x"}})
	requireNoError(t, workbook.SetSheetVisible("Wide", false))
	data := encodeWorkbook(t, workbook)
	file, err := Read(bytes.NewReader(data), Options{Sequence: "s", Sheet: "2026"})
	if err != nil || len(file.Rows) != 2 || file.Rows[1].Number != "B-2" {
		t.Fatalf("sheet 2026 reads as %+v, %v", file, err)
	}
	malformed := rewriteArchive(t, data, func(name, content string) (string, string) {
		return name, strings.Replace(content, `<row r="2"`, `&<row r="2"`, 1)
	})
	otherArchive := rewriteArchive(t, data, func(name, content string) (string, string) { return name + ".bak", content })
	var oversized bytes.Buffer
	writer := zip.NewWriter(&oversized)
	_, err = writer.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", UncompressedSize64: maxWorkbookXMLBytes + 1})
	requireNoError(t, err)
	requireNoError(t, writer.Close())
	for _, c := range []struct {
		data            []byte
		sheet, expected string
	}{
		{data, "", `the sheets ["2025" "2026"]; name the one to read with --sheet`},
		{data, "2027", `no sheet "2027"`},
		{data, "wide", "exceeds 1000 columns"},
		{data[:len(data)/2], "2026", "damaged or incomplete"},
		{malformed, "2026", "the workbook is damaged"},
		{otherArchive, "", "no .xlsx workbook"},
		{oversized.Bytes(), "", "unpacks to more than 1024 MiB"},
		{[]byte(oleSignature), "", "an .xls workbook or an encrypted one"},
		{[]byte("A-1\n"), "2026", "--sheet needs an .xlsx workbook"},
	} {
		_, err := Read(bytes.NewReader(c.data), Options{Sequence: "s", Sheet: c.sheet})
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("error = %v, expected %q", err, c.expected)
		}
	}
}
