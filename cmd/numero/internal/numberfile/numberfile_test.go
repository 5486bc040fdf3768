package numberfile

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const clean = "number,scope,date\nA-1,Café,2024-03-15\nA-2,Café,2024-01-02\n"

func describe(f *File) string {
	var rows []string
	for _, row := range f.Rows {
		text := row.Number
		if row.Last != nil {
			text = row.Last.String()
		}
		rows = append(rows, strings.Join(strings.Fields(text+" "+row.Scope+" "+row.Date), " "))
	}
	for _, problem := range f.Problems {
		rows = append(rows, fmt.Sprintf("line %d: %s", problem.Line, problem.Detail))
	}
	return strings.Join(rows, "|")
}

func read(text string, options Options) string {
	options.Sequence = "s"
	f, err := Read(strings.NewReader(text), options)
	if err != nil {
		return err.Error()
	}
	return describe(f)
}

func savedAsPeopleDo() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	return map[string]string{
		"clean":           clean,
		"CRLF and BOM":    "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old Mac":         strings.ReplaceAll(clean, "\n", "\r"),
		"Unicode text":    utf16,
		"semicolons":      "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"title and blank": "Invoices 2024,,\n\n" + clean + ",,\n\n",
		"headings":        " NUMBER , Scope,Date,Amount\nA-1,Café,2024-03-15,\"1,5\"\nA-2,Café,2024-01-02\n",
		"two exports":     strings.Replace(clean, "A-2", "number,scope,date\nA-2", 1),
		"guarded cells":   "number,scope,date\n=\"A-1\",Café\u00a0,2024-03-15 00:00:00\n\"A-2\", Café,2 Jan 2024",
		"day first":       "number,scope,date\nA-1,Café,15.03.2024\nA-2,Café,02.01.2024\n",
		"month first":     "number,scope,date\nA-1,Café,3/15/2024\nA-2,Café,1/2/2024\n",
	}
}

func TestFilesAsPeopleSaveThemReadAlike(t *testing.T) {
	for name, text := range savedAsPeopleDo() {
		if got, expected := read(text, Options{}), "A-1 Café 2024-03-15|A-2 Café 2024-01-02"; got != expected {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestValuesAndOptions(t *testing.T) {
	for _, test := range []struct {
		text     string
		options  Options
		expected string
	}{
		{"007\n\n'008\n\"009\",,\n", Options{Scope: "x"}, "007 x|008 x|009 x"},
		{"last\n\"1,234\"\n1 234 567\n12.0\n9007199254740993\n", Options{}, "1234|1234567|12|9007199254740993"},
		{"No;Firma\nA-1;Caf\xe9\n", Options{Encoding: "windows-1252", Columns: map[string]string{"number": "no", "scope": "Firma"}}, "A-1 Café"},
		{"number,date\nA-1,01/02/2024\n", Options{DateOrder: "dmy"}, "A-1 2024-02-01"},
		{"number,date\nA-1,2024-01-31 23:48:00+07\n", Options{}, "A-1 2024-01-31T23:48:00+07:00"},
		{"number,scope\nA,\u00e9\nB,e\u0301\n", Options{}, "A \u00e9|B \u00e9"},
		{"number,scope\n'-1,'@acme\n", Options{}, "-1 @acme"},
		{"scope,last\na,5\nTotal,12\n", Options{}, "5 a|12 Total"},
		{"number,note\nA,\ufffd\n", Options{}, "A"},
		{"number,scope\nA-1,aB\nA-1,Ab\n", Options{ExactScopes: true}, "A-1 aB|A-1 Ab"},
	} {
		if got := read(test.text, test.options); got != test.expected {
			t.Errorf("%q: got %s, expected %s", test.text, got, test.expected)
		}
	}
}

var faults = map[string]string{
	"":                                      "no numbers",
	"PK\x03\x04":                            "workbook",
	"number\nCaf\xe9\n":                     "line 2 is not UTF-8",
	"number\nA\x00\n":                       "line 2 holds a NUL",
	"number,Number\n":                       "both",
	"number,date\nA,01/02/2024\n":           "line 2: the date \"01/02/2024\" may be",
	"number,date\nA,45306\n":                "count of days",
	"last\n1.23E+15\n":                      "rounded",
	"last\n5.000\n":                         "may be 5 or 5000",
	"last\n-1\n":                            "whole number",
	"number,scope\nA,x,y\n":                 "3 cells",
	"number,scope\n,Total\n":                "no number",
	"number,note\nA,\"5 inch\nB,x\n":        "line 2: a quote",
	"number,scope\nA,a b\nB,A\u00a0b\n":     `line 3: the scope "A\u00a0b" looks like "a b" on line 2`,
	"number,scope\nA,ab\nB,a\u00adb\n":      "looks like",
	"scope,last\na,5\nb,7\nTotal,12\n":      `line 4: "Total" marks a total row`,
	"date,last\n2024-03-15,5\nИтого:,5\n":   `line 3: "Итого:" marks a total row`,
	"number\n" + strings.Repeat("9", 5_000): "longer than",
}

func TestFaultsAreNamed(t *testing.T) {
	for text, expected := range faults {
		if got := read(text, Options{}); !strings.Contains(got, expected) {
			t.Errorf("%.40q: got %.200s, expected %s", text, got, expected)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range savedAsPeopleDo() {
		f.Add(text)
	}
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Read(strings.NewReader(text), Options{Sequence: "s"})
		if err != nil {
			return
		}
		line := 0
		for _, row := range file.Rows {
			if row.Line <= line || row.Sequence == "" || (row.Number == "") == (row.Last == nil) || row.Last != nil && *row.Last < 0 ||
				!utf8.ValidString(row.Number+row.Scope+row.Reference) {
				t.Fatalf("after line %d: %+v", line, row)
			}
			line = row.Line
		}
		if len(file.Rows) > file.Count || len(file.Rows)+len(file.Problems) < file.Count {
			t.Fatalf("%d lines gave %d rows and %d problems", file.Count, len(file.Rows), len(file.Problems))
		}
		if !strings.ContainsAny(text, "\r\x00") && utf8.ValidString(text) {
			if windows := read(strings.ReplaceAll(text, "\n", "\r\n"), Options{}); windows != describe(file) {
				t.Fatalf("with CRLF it reads %q, and without %q", windows, describe(file))
			}
		}
	})
}
