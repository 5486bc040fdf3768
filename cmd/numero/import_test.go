package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/numero/cmd/numero/internal/terminal"
)

func TestInterruptedImportRepeatsNothingAndGoesOn(t *testing.T) {
	t.Parallel()
	env, _ := startCluster(t, 1)
	c := caller{t, env, "default"}
	c.run("", "sequence", "create", "bills", "B-{seq:3}", "--scoped")
	const file = "scope,number\na,B-001\na,B-003\nb,B-001\na,B-002\nb,B-002\n"
	var writes atomic.Int64
	cutOff := c.through(func(w http.ResponseWriter, r *http.Request, node http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if r.Method == http.MethodPost && !strings.Contains(string(body), "dry_run") && writes.Add(1) > 1 {
			w.WriteHeader(http.StatusTeapot)
			return
		}
		node.ServeHTTP(w, r)
	})
	if _, stderr, code := cutOff.try(file, "counter", "import", "-", "--sequence", "bills"); code != exitFailed || !strings.Contains(stderr, "2 of 5 rows are in") {
		t.Fatalf("exit code %d: %s", code, stderr)
	}
	if next := c.run("", "reserve", "bills", "--scope", "a") + c.run("", "reserve", "bills", "--scope", "b"); next != "B-004\nB-003\n" {
		t.Errorf("after the cut it issued %q", next)
	}
	if out := c.run(file, "counter", "import", "-", "--sequence", "bills"); !strings.Contains(out, "Imported 3 rows into 2 counters; 2 on record") {
		t.Errorf("the second run says %s", out)
	}
	if gaps := c.run("", "gaps", "bills"); gaps != "" {
		t.Errorf("gaps are left:\n%s", gaps)
	}
}

const million = 1_000_000

func millionLines(header string, line func(i int) string) string {
	var file strings.Builder
	file.WriteString(header)
	for i := range million {
		file.WriteString(line(i))
	}
	return file.String()
}

func bareMillion() string {
	return millionLines("", func(i int) string { return fmt.Sprintf("INV-2024-%07d\n", i+1) })
}

// BenchmarkImport is a million lines into three nodes.
func BenchmarkImport(b *testing.B) {
	for _, test := range []struct {
		name, scope string
		file        func() string
	}{
		{"bare", "a", bareMillion},
		{"csv", "", func() string {
			return millionLines("number;scope;date\n", func(i int) string {
				i = i * 7919 % million // out of order
				return fmt.Sprintf("INV-2024-%07d;company-%d;%02d.03.2024\n", i/100+1, i%100, i/40_000+1)
			})
		}},
		{"references", "a", func() string {
			return millionLines("number,reference\n", func(i int) string { return fmt.Sprintf("INV-2024-%07d,order-%[1]d\n", i+1) })
		}},
		{"shuffled_references", "", func() string {
			return millionLines("number;scope;date;reference\n", func(i int) string {
				i = i * 7919 % million
				return fmt.Sprintf("INV-2024-%07d;company-%d;%02d.03.2024;order-%d\n", i/100+1, i%100, i/40_000+1, i)
			})
		}},
	} {
		b.Run(test.name, func(b *testing.B) {
			env, _ := startCluster(b, 3)
			file := test.file()
			for i := 0; b.Loop(); i++ {
				c := caller{b, env, fmt.Sprint("t", i)}
				c.run("", "sequence", "create", "inv", "INV-{yyyy}-{seq:7}", "--scoped")
				if out := c.run(file, "counter", "import", "-", "--sequence", "inv", "--scope", test.scope); !strings.Contains(out, "Imported 1000000 rows") {
					b.Fatal(out)
				}
			}
		})
	}
}

// lineCount keeps none of the output, since growing a buffer for it would take half the time.
type lineCount int

func (n *lineCount) Write(p []byte) (int, error) {
	*n += lineCount(bytes.Count(p, []byte("\n")))
	return len(p), nil
}

// BenchmarkExport reads a ledger of a million numbers.
func BenchmarkExport(b *testing.B) {
	env, _ := startCluster(b, 3)
	c, books := caller{b, env, "default"}, bareMillion()
	c.run("", "sequence", "create", "inv", "INV-{yyyy}-{seq:7}")
	for range million / 10_000 {
		c.run("", "reserve", "inv", "--count", "10000", "--date", "2024-03-15")
	}
	for _, format := range []string{"csv", "json"} {
		b.Run(format, func(b *testing.B) {
			for c.TB = b; b.Loop(); {
				var lines lineCount
				if code := c.runOn(terminal.New(nil, &lines, b.Output()), "ledger", "inv", "--expand", "--"+format); code != 0 || lines < million {
					b.Fatalf("it wrote %d lines and exits with %d", lines, code)
				}
			}
		})
	}
	b.Run("reconcile", func(b *testing.B) {
		for c.TB = b; b.Loop(); {
			if out := c.run(books, "reconcile", "-", "--sequence", "inv"); !strings.Contains(out, "1000000 matched") {
				b.Fatal(out)
			}
		}
	})
}
