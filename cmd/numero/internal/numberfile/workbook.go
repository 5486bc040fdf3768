package numberfile

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A workbook is converted to CSV with one line for each row of the sheet, so that
// both kinds of file share one reader and report the same line numbers.

// zipSignature starts every .xlsx file, and oleSignature every .xls or encrypted one.
const (
	zipSignature = "PK\x03\x04"
	oleSignature = "\xd0\xcf\x11\xe0"
)

// Limits on a workbook.
const (
	maxWorkbookBytes = 100 << 20
	// maxWorkbookXMLBytes bounds the unpacked size.
	maxWorkbookXMLBytes = 1 << 30
	maxWorkbookColumns  = 1000
)

// A date cell holds a count of days. This is the count for 9999-12-31.
const maxDateSerial = 2_958_465

// convertWorkbook returns one sheet of an .xlsx workbook as CSV.
func convertWorkbook(r io.Reader, options Options) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxWorkbookBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxWorkbookBytes {
		return nil, fmt.Errorf("the workbook is larger than %d MiB; split it, or save it as CSV UTF-8", maxWorkbookBytes>>20)
	}
	if err := checkWorkbookArchive(data); err != nil {
		return nil, err
	}
	workbook, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxWorkbookXMLBytes})
	if err != nil {
		return nil, fmt.Errorf("the workbook cannot be opened: %w", err)
	}
	defer workbook.Close()
	properties, err := workbook.GetWorkbookProps()
	if err != nil {
		return nil, fmt.Errorf("the workbook cannot be opened: %w", err)
	}
	converter := sheetConverter{workbook: workbook, uses1904Dates: properties.Date1904 != nil && *properties.Date1904, dateColumn: absent, lastColumn: absent}
	converter.sheet, err = selectSheet(workbook, options.Sheet)
	if err != nil {
		return nil, err
	}
	top, err := converter.convertRows(headerSearchLines + 1)
	if err != nil {
		return nil, err
	}
	head, err := findHeader(top, options)
	if err != nil {
		return nil, err
	}
	if head != nil {
		converter.headerRow, converter.dateColumn, converter.lastColumn = head.line, head.date, head.last
	}
	return converter.convertRows(excelize.TotalRows)
}

// checkWorkbookArchive refuses a ZIP archive that is no workbook, is too large
// when unpacked, or has malformed XML, at which excelize ends a sheet without an error.
func checkWorkbookArchive(data []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return fmt.Errorf("the workbook is damaged or incomplete: %w", err)
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasSuffix(strings.ToLower(part.Name), "workbook.xml") }) {
		return errors.New("the file is a ZIP archive but no .xlsx workbook; unpack it, or save it as .xlsx or CSV UTF-8")
	}
	remainingBytes := uint64(maxWorkbookXMLBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > remainingBytes {
			return fmt.Errorf("the workbook unpacks to more than %d MiB; split it, or save it as CSV UTF-8", maxWorkbookXMLBytes>>20)
		}
		remainingBytes -= part.UncompressedSize64
	}
	for _, part := range archive.File {
		if name := strings.ToLower(part.Name); strings.HasSuffix(name, ".xml") && (strings.Contains(name, "sheet") || strings.Contains(name, "sharedstrings")) {
			if err := checkXML(part); err != nil {
				return fmt.Errorf("the workbook is damaged: %q: %w", part.Name, err)
			}
		}
	}
	return nil
}

func checkXML(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	return xml.NewDecoder(content).Decode(&struct{}{})
}

// selectSheet returns the sheet with a name or, if name is empty, the only visible sheet that has cells.
func selectSheet(workbook *excelize.File, name string) (string, error) {
	sheets := workbook.GetSheetList()
	if name != "" {
		index := slices.IndexFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, name) })
		if index < 0 {
			return "", fmt.Errorf("the workbook has no sheet %q; it has %q", name, sheets)
		}
		return sheets[index], nil
	}
	var candidates []string
	for _, sheet := range sheets {
		isVisible, err := workbook.GetSheetVisible(sheet)
		if err != nil {
			return "", err
		}
		converter := sheetConverter{workbook: workbook, sheet: sheet, dateColumn: absent, lastColumn: absent}
		firstRow, err := converter.convertRows(1)
		if err != nil {
			return "", err
		}
		if isVisible && len(bytes.TrimSpace(firstRow)) > 0 {
			candidates = append(candidates, sheet)
		}
	}
	switch len(candidates) {
	case 0:
		return "", errors.New("the workbook has no visible sheet with cells")
	case 1:
		return candidates[0], nil
	default:
		return "", fmt.Errorf("the workbook has the sheets %q; name the one to read with --sheet NAME", candidates)
	}
}

type sheetConverter struct {
	workbook      *excelize.File
	sheet         string
	uses1904Dates bool
	// Below headerRow, the cells of dateColumn and lastColumn are read by their stored values.
	headerRow, dateColumn, lastColumn int
}

var lineBreaks = strings.NewReplacer("\r", " ", "\n", " ")

// convertRows returns the sheet as CSV, up to its maxRowCount-th row that has cells.
func (c *sheetConverter) convertRows(maxRowCount int) ([]byte, error) {
	// An iterator gives either the displayed texts or the stored values, so two run in step.
	displayedRows, err := c.workbook.Rows(c.sheet)
	if err != nil {
		return nil, err
	}
	defer displayedRows.Close()
	storedRows, err := c.workbook.Rows(c.sheet)
	if err != nil {
		return nil, err
	}
	defer storedRows.Close()
	var output bytes.Buffer
	writer := csv.NewWriter(&output)
	for row, rowCount := 1, 0; rowCount < maxRowCount && displayedRows.Next() && storedRows.Next(); row++ {
		cells, displayedError := displayedRows.Columns()
		stored, storedError := storedRows.Columns(excelize.Options{RawCellValue: true})
		if err := errors.Join(displayedError, storedError); err != nil {
			return nil, fmt.Errorf("row %d of sheet %q: %w", row, c.sheet, err)
		}
		if len(stored) > maxWorkbookColumns || output.Len() > maxFileBytes {
			return nil, fmt.Errorf("at row %d, sheet %q exceeds %d columns or %d MiB of text; split it", row, c.sheet, maxWorkbookColumns, maxFileBytes>>20)
		}
		// A number format can display a value as nothing.
		cells = append(cells, make([]string, max(len(stored)-len(cells), 0))...)
		for column := range stored {
			cells[column] = lineBreaks.Replace(c.convertCell(row, column, cells[column], stored[column]))
		}
		if trim(strings.Join(cells, "")) != "" {
			rowCount++
		}
		if err := writer.Write(cells); err != nil {
			return nil, err
		}
	}
	writer.Flush()
	return output.Bytes(), errors.Join(writer.Error(), displayedRows.Error())
}

// convertCell prefers the displayed text, which keeps the zeros or the prefix of a
// format such as "INV-"0000, unless that shows the stored value as an amount.
func (c *sheetConverter) convertCell(row, column int, displayed, stored string) string {
	switch {
	case row > c.headerRow && column == c.dateColumn:
		return c.convertDate(stored)
	case displayed == stored:
		return displayed
	case row > c.headerRow && column == c.lastColumn, displayed == "":
		return stored
	case scientific.MatchString(displayed) || grouped.MatchString(displayed) || zeroFraction.MatchString(displayed):
		return stored
	default:
		return displayed
	}
}

// convertDate returns a date cell as 2024-03-15, and a text cell as it is.
func (c *sheetConverter) convertDate(stored string) string {
	serial, err := strconv.ParseFloat(stored, 64)
	if err != nil || serial > maxDateSerial {
		return stored
	}
	date, err := excelize.ExcelDateToTime(serial, c.uses1904Dates)
	if err != nil || date.Year() < 1970 {
		return stored
	}
	return date.Format(time.DateOnly)
}
