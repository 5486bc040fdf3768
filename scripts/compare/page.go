//go:build linux

package main

import (
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// publish prints a report and, if asked to, puts it between its markers in the page.
func (b *bench) publish(section, report string) error {
	machine, err := describeMachine()
	report += fmt.Sprintf("Measured on %s with `%s`: %s.\n", time.Now().Format(time.DateOnly), formatCommandLine(os.Args[1:]), machine)
	fmt.Print("\n" + report)
	if err != nil || b.page == "" {
		return err
	}
	page, err := os.ReadFile(b.page)
	if err != nil {
		return err
	}
	rewritten, err := replaceSection(string(page), section, report)
	if err != nil {
		return fmt.Errorf("%s: %w", b.page, err)
	}
	return os.WriteFile(b.page, []byte(rewritten), 0o644)
}

func formatCommandLine(args []string) string {
	return strings.Join(append([]string{"go -C scripts/compare run ."}, args...), " ")
}

func replaceSection(page, section, content string) (string, error) {
	begin, end := "<!-- begin "+section+" -->", "<!-- end "+section+" -->"
	before, rest, _ := strings.Cut(page, begin)
	_, after, found := strings.Cut(rest, end)
	if !found {
		return "", fmt.Errorf("expected a line %s and, after it, %s", begin, end)
	}
	return before + begin + "\n\n" + content + "\n" + end + after, nil
}

func describeMachine() (string, error) {
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return "", err
	}
	cpus, err := proc.CPUInfo()
	if err != nil {
		return "", err
	}
	var kernel unix.Utsname
	var system unix.Sysinfo_t
	err = errors.Join(unix.Uname(&kernel), unix.Sysinfo(&system))
	release, _, _ := strings.Cut(unix.ByteSliceToString(kernel.Release[:]), "-")
	return fmt.Sprintf("%d cores of %s, %.0f GiB, Linux %s, %s", runtime.NumCPU(), cpus[0].ModelName,
		float64(system.Totalram)*float64(system.Unit)/(1<<30), release, runtime.Version()), err
}

// table is a Markdown table. Without rows it prints as nothing.
type table struct {
	head []string
	rows [][]string
}

func newTable(head ...string) *table { return &table{head: head} }

func (t *table) addRow(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	text := line(t.head) + strings.Repeat("|---", len(t.head)) + "|\n"
	for _, cells := range t.rows {
		text += line(cells)
	}
	return text + "\n"
}

// formatCount rounds a figure and groups its thousands.
func formatCount[Figure int | int64 | float64](figure Figure) string {
	digits := strconv.FormatFloat(math.Round(float64(figure)), 'f', 0, 64)
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// formatDuration prints a time with two or three digits.
func formatDuration(d time.Duration) string {
	ms := d.Seconds() * 1e3
	switch {
	case ms >= 1000:
		return fmt.Sprintf("%.1f s", d.Seconds())
	case ms >= 10:
		return fmt.Sprintf("%.0f ms", ms)
	default:
		return fmt.Sprintf("%.2f ms", ms)
	}
}
