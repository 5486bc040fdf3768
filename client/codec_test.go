package client

import (
	"bytes"
	"encoding/json/v2"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"example.com/numero/api"
)

func newTestBatch(size int) []*pendingReserve {
	batch := make([]*pendingReserve, size)
	for i := range batch {
		batch[i] = new(pendingReserve)
	}
	return batch
}

func mustMarshal[Value any](t testing.TB, value Value) []byte {
	t.Helper()
	body, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func FuzzCodecAgreesWithJSON(f *testing.F) {
	for _, text := range []string{"", "ORD-1", "№25‑0412", `a"b`, `a\`, `","`, `"],"first":"9"`, "[7]", "}]", "<&>", "\n", "\xff"} {
		f.Add(text, "x", int64(1))
		f.Add("x", text, int64(1<<63-1))
	}
	f.Fuzz(func(t *testing.T, a, b string, n int64) {
		call := api.Call{Sequence: a, IdempotencyKey: b, Count: new(int(n)), Scope: a + "s", Date: b, Reference: a + "r", Actor: b + "a", Source: "c"}
		encoded, err := appendOpenCall(nil, &call)
		isValid := utf8.ValidString(a) && utf8.ValidString(b)
		if isValid != (err == nil) {
			t.Fatalf("encoding %q and %q returned %v", a, b, err)
		}
		if !isValid || n < 0 {
			return
		}
		var decoded api.Call
		if err := json.Unmarshal(append(encoded, '}'), &decoded); err != nil || !reflect.DeepEqual(decoded, call) {
			t.Fatalf("%s decodes as %+v, %v", encoded, decoded, err)
		}

		first := api.Reservation{Numbers: []string{a, b}, First: api.Value(n), Last: 2, Period: b, Warnings: []api.Warning{}, CurrentForMS: n}
		second := api.Reservation{Numbers: []string{b}, Period: a, Warnings: []api.Warning{{Code: a, Detail: b}, {Code: b, Detail: a}}}
		// Only an escape, or a bracket in a number, may need the fallback.
		needsFallback := func(body []byte) bool { return bytes.Contains(body, []byte(`\`)) || strings.Contains(a+b, "]") }
		for _, expected := range []api.Reservation{first, second} {
			body, p := mustMarshal(t, expected), new(pendingReserve)
			if err := parseReservation(body, p); err != nil || !reflect.DeepEqual(p.result.Reservation, expected) {
				t.Fatalf("%s parses as %+v, %v", body, p.result, err)
			}
			if !needsFallback(body) && !scanReservation(body, p) {
				t.Fatalf("the fast path rejects %s", body)
			}
		}
		results := []api.CallResult{{Reservation: &first}, {Reservation: &second}, {Reservation: &second, Replayed: true}, {Error: &api.Problem{Detail: a}}}
		for size := 1; size <= len(results); size++ {
			body, batch := mustMarshal(t, api.CallsResponse{Results: results[:size]}), newTestBatch(size)
			if err := parseBatchResults(body, batch); err != nil {
				t.Fatalf("%s: %v", body, err)
			}
			for i, p := range batch {
				actual := api.CallResult{Reservation: &p.result.Reservation, Replayed: p.result.Replayed}
				if p.failure != nil {
					actual = api.CallResult{Error: p.failure.err.(*api.Problem)} //nolint:errorlint // the exact type is under test
				}
				if !reflect.DeepEqual(actual, results[i]) {
					t.Fatalf("result %d of %s parses as %+v", i, body, actual)
				}
			}
			// json.Marshal writes "replayed" in another position than a node does.
			if size <= 2 && !needsFallback(body) && !scanBatchResults(body, batch) {
				t.Fatalf("the fast path rejects %s", body)
			}
		}
	})
}

func newTestReservation(first, count int) *api.Reservation {
	r := &api.Reservation{First: api.Value(first), Last: api.Value(first + count - 1), Period: "2024-03-15"}
	for value := first; value < first+count; value++ {
		r.Numbers = append(r.Numbers, fmt.Sprintf("ORD-20240315-%06d", value))
	}
	return r
}

func runParseBenchmarks(b *testing.B, parsers map[string]func() error) {
	for name, parse := range parsers {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := parse(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

// BenchmarkParseBatch parses the response to 128 batched reserves of one number.
func BenchmarkParseBatch(b *testing.B) {
	batch := newTestBatch(128)
	var decoded api.CallsResponse
	for i := range batch {
		decoded.Results = append(decoded.Results, api.CallResult{Reservation: newTestReservation(100_000+i, 1)})
	}
	body := mustMarshal(b, decoded)
	runParseBenchmarks(b, map[string]func() error{
		"scanner": func() error { return parseBatchResults(body, batch) },
		"json":    func() error { return unmarshalBatchResults(body, batch) },
	})
}

// BenchmarkParseReservation parses the response to one reserve of api.MaxCount numbers.
func BenchmarkParseReservation(b *testing.B) {
	body := mustMarshal(b, newTestReservation(1, api.MaxCount))
	runParseBenchmarks(b, map[string]func() error{
		"scanner": func() error { return parseReservation(body, &pendingReserve{call: api.Call{Count: new(api.MaxCount)}}) },
		"json":    func() error { return json.Unmarshal(body, new(api.Reservation)) },
	})
}
