package client_test

import (
	"errors"
	"sync"
	"testing"
	"time"

	"example.com/numero/client"
	"example.com/numero/httpapi/wire"
	"example.com/numero/numerotest"
)

func TestPrefetcherHandsOutEachNumberOnce(t *testing.T) {
	t.Parallel()
	p := must(connect(t, newTenant(), plain).Prefetch("s", 100))
	numbers := make([]string, 8*250)
	var callers sync.WaitGroup
	for caller := range 8 {
		callers.Go(func() {
			for i := range 250 {
				numbers[caller*250+i] = must(p.Next(t.Context()))
			}
		})
	}
	callers.Wait()
	wantEachOnce(t, append(numbers, p.Close()...))
	if _, err := p.Next(t.Context()); !errors.Is(err, client.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

// A format that prints seconds ends its stock as midnight ends a day's.
func TestPrefetcherNeverHandsOutAPastDate(t *testing.T) {
	t.Parallel()
	const layout = "20060102150405"
	p := must(connect(t, newTenant(), wire.Definition{Format: "{yyyyMMddHHmmss}-{seq}"}).Prefetch("s", 10_000))
	defer p.Close()
	pace := time.NewTicker(10 * time.Millisecond) // too slow to use a batch up
	defer pace.Stop()
	for dates := map[string]bool{}; len(dates) < 3; <-pace.C {
		asked := time.Now().UTC().Format(layout)
		number := must(p.Next(t.Context()))
		if dates[number[:len(layout)]] = true; number[:len(layout)] < asked {
			t.Fatalf("at %s it handed out %s", asked, number)
		}
	}
}

func TestPrefetcherFetchesNoBatchThatExpiresUnused(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		format string
		// The last value shows how many values nine calls consumed.
		expectedLastValue wire.Value
	}{
		"seconds":                  {"{yyyyMMddHHmmss}-{seq:4}", 9},
		"the last second of a day": {"{yyyyMMdd}-{seq:4}", 9},
		"no date":                  {"{seq:4}", 1000},
	} {
		c := numerotest.New(t, numerotest.WithClock(numerotest.NewClock(time.Date(2024, 3, 15, 23, 59, 59, 0, time.UTC))))
		must(c.PutSequence(t.Context(), "s", wire.Definition{Format: test.format, Reset: "never"}))
		p := must(c.Prefetch("s", 1000))
		for range 9 {
			must(p.Next(t.Context()))
		}
		p.Close()
		if next := must(c.Draw(t.Context(), "s", wire.Draw{})); next.First != test.expectedLastValue+1 {
			t.Errorf("%s: nine calls consumed %d values, expected %d", name, next.First-1, test.expectedLastValue)
		}
	}
}

func TestPrefetcherReservesUpToMax(t *testing.T) {
	t.Parallel()
	p := must(connect(t, newTenant(), wire.Definition{Format: "{seq:9}", Max: new(wire.Value(13))}).Prefetch("s", 10))
	defer p.Close()
	var numbers []string
	for range 13 {
		numbers = append(numbers, must(p.Next(t.Context())))
	}
	wantEachOnce(t, numbers)
	if _, err := p.Next(t.Context()); !errors.Is(err, client.ErrExhausted) {
		t.Errorf("past max: %v", err)
	}
}

func TestPrefetchRefusesWhatWouldRepeat(t *testing.T) {
	c := must(client.New(newTenant()))
	for _, option := range []client.Option{client.Reference("r"), client.IdempotencyKey("k")} {
		if _, err := c.Prefetch("s", 10, option); !errors.Is(err, client.ErrInvalidRequest) {
			t.Errorf("got %v", err)
		}
	}
}

func BenchmarkPrefetcher(b *testing.B) {
	for name, format := range map[string]string{"dated": "ORD-{yyyyMMdd}-{seq:9}", "undated": "ORD-{seq:9}"} {
		b.Run(name, func(b *testing.B) {
			p := must(connect(b, newTenant(), wire.Definition{Format: format}).Prefetch("s", client.MaxPrefetch))
			defer p.Close()
			for ctx := b.Context(); b.Loop(); {
				must(p.Next(ctx))
			}
			b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "numbers/s")
		})
	}
}
