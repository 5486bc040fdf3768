package numerotest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/numero/api"
	"example.com/numero/client"
)

func requireNoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func startWithOrders(t testing.TB, format string, options ...Option) *client.Client {
	t.Helper()
	numero := New(t, options...)
	_, err := numero.PutSequence(t.Context(), "orders", api.Definition{Format: format})
	requireNoError(t, err)
	return numero
}

func assertNextNumber(t testing.TB, numero *client.Client, expected string, options ...client.Option) {
	t.Helper()
	actual, err := numero.Reserve(t.Context(), "orders", options...)
	if err != nil || actual != expected {
		t.Errorf("Reserve = %q, %v; expected %q", actual, err, expected)
	}
}

func TestParallelNodesAreIsolated(t *testing.T) {
	for index := range 4 {
		t.Run(fmt.Sprint(index), func(t *testing.T) {
			t.Parallel()
			numero := startWithOrders(t, "{seq}")
			assertNextNumber(t, numero, "1")
			assertNextNumber(t, numero, "2")
		})
	}
}

func TestClockExpiresHoldsAndIdempotencyKeys(t *testing.T) {
	t.Parallel()
	clock := NewClock(time.Date(2024, 3, 15, 10, 0, 0, 0, time.UTC))
	numero := startWithOrders(t, "{seq}", WithClock(clock))
	hold, err := numero.Hold(t.Context(), "orders", api.HoldRequest{Holder: "form"})
	requireNoError(t, err)
	assertNextNumber(t, numero, "2", client.IdempotencyKey("once"))
	assertNextNumber(t, numero, "2", client.IdempotencyKey("once"))

	clock.Advance(72 * time.Hour)
	explanation, err := numero.Explain(t.Context(), "orders", hold.Number, "")
	if err != nil || explanation.Status != api.StatusExpired {
		t.Errorf("the hold has status %q, error %v", explanation.Status, err)
	}
	assertNextNumber(t, numero, "3", client.IdempotencyKey("once"))
}

func TestClockCanBeSetYearsAheadAndBack(t *testing.T) {
	t.Parallel()
	start := time.Date(2024, 12, 31, 12, 0, 0, 0, time.UTC)
	clock := NewClock(start)
	numero := startWithOrders(t, "{yyyy}-{seq}", WithClock(clock))
	assertNextNumber(t, numero, "2024-1")
	clock.Set(start.AddDate(10, 0, 0))
	assertNextNumber(t, numero, "2034-1")
	clock.Set(start)
	assertNextNumber(t, numero, "2024-2")
}

// This test is not parallel, so it sees no descriptor of another.
func TestNodeOpensNoPortOrFile(t *testing.T) {
	listDescriptors := func() (targets []string) {
		links, _ := filepath.Glob("/proc/self/fd/*")
		for _, link := range links {
			if target, err := os.Readlink(link); err == nil && !strings.HasPrefix(target, "anon_inode:") {
				targets = append(targets, target)
			}
		}
		return targets
	}
	before := listDescriptors()
	if len(before) == 0 {
		t.Skip("this system has no /proc/self/fd")
	}
	assertNextNumber(t, startWithOrders(t, "{seq}"), "1")
	if after := listDescriptors(); len(after) > len(before) {
		t.Errorf("the open descriptors grew from %q to %q", before, after)
	}
}

func TestManualShowsTheApplicationTest(t *testing.T) {
	source, err := os.ReadFile("application_test.go")
	requireNoError(t, err)
	manual, err := os.ReadFile("../docs/go-client.md")
	requireNoError(t, err)
	_, code, _ := strings.Cut(string(source), "\n)\n\n")
	if code == "" || !strings.Contains(string(manual), code) {
		t.Error("docs/go-client.md differs from application_test.go")
	}
}

// BenchmarkNew measures a node from its start to its first number. Its stop is not measured.
func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		assertNextNumber(b, startWithOrders(b, "{seq}"), "1")
	}
}
