package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"example.com/numero/cmd/numero/internal/bench"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/httpapi/wire"
)

type benchCmd struct {
	Callers    int           `default:"64" help:"How many call at once."`
	Batch      int           `default:"1" help:"Numbers in each call."`
	Duration   time.Duration `default:"10s" help:"How long to run."`
	Calls      int           `placeholder:"N" help:"Stop sooner, after so many calls."`
	Keys       bool          `help:"Send an idempotency key with each call."`
	References bool          `help:"Send a reference with each call."`
	Scopes     int           `placeholder:"N" help:"Spread the calls over so many scopes."`
	Sequences  int           `default:"1" help:"Spread the calls over so many sequences."`
	Format     string        `default:"ORD-{yyyyMMdd}-{seq:6}" help:"Of those sequences."`
	Via        string        `enum:"http,client,prefetcher" default:"http" help:"http gives each caller a connection to one of the URLs. client shares one Go client, which always sends keys; prefetcher, one of its prefetchers."`
	Keep       bool          `help:"Do not delete the sequences afterwards."`
	connection
}

func (*benchCmd) Help() string {
	return formatHelp("It makes sequences of its own, with a ledger that is kept for a day, and so needs the role manage. "+
		"The exit code is 1 if a call fails or a number comes twice.",
		"numero bench", "numero bench --callers 256 --keys --scopes 100000", "numero bench --batch 1000 --duration 5s --json")
}

func (c *benchCmd) Validate() error {
	within := func(flag string, value, low, high int) error {
		if value < low || value > high {
			return fmt.Errorf("--%s takes %d to %d", flag, low, high)
		}
		return nil
	}
	switch {
	case c.Duration <= 0 || c.Calls < 0:
		return errors.New("--duration and --calls must be positive")
	case c.Via == bench.ViaPrefetcher && (c.References || c.Scopes > 0 || c.Sequences > 1):
		return errors.New("a prefetcher reserves from one counter, with no references")
	}
	return cmp.Or(within("callers", c.Callers, 1, 10_000), within("batch", c.Batch, 1, wire.MaxCount),
		within("scopes", c.Scopes, 0, 10_000_000), within("sequences", c.Sequences, 1, 100_000))
}

func (c *benchCmd) Run(ctx context.Context, term *terminal.Terminal) error {
	config, err := c.buildClientConfig()
	if err != nil {
		return err
	}
	b, err := bench.New(config, bench.Load{
		Via: c.Via, Callers: c.Callers, Batch: c.Batch, Keys: c.Keys || c.Via == bench.ViaClient, References: c.References,
		Scopes: c.Scopes, Sequences: c.Sequences, Format: c.Format, Duration: c.Duration, Calls: int64(c.Calls),
	})
	if err != nil {
		return usageError{err}
	}
	if err := b.Create(ctx); err != nil {
		_ = b.Delete(context.WithoutCancel(ctx)) // most often nothing was made, and this fails for the same reason
		return err
	}
	term.Hintf("Reserving from %s-* for up to %s.", b.Prefix, c.Duration)
	result, err := b.Run(ctx)
	if err == nil {
		err = cmp.Or(c.print(term, result), benchVerdict(result), ctx.Err())
	}
	if c.Keep {
		term.Notef("Kept the sequences %s-*.", b.Prefix)
	} else if left := b.Delete(context.WithoutCancel(ctx)); left != nil {
		term.Notef("warning: the sequences %s-* are left: %v", b.Prefix, left)
	}
	return err
}

func benchVerdict(result bench.Result) error {
	switch {
	case result.Duplicates > 0:
		return fmt.Errorf("%s came more than once; do the URLs belong to one cluster?", formatPlural(result.Duplicates, "number"))
	case result.Errors > 0:
		return fmt.Errorf("%s failed; the first: %s", formatPlural(result.Errors, "call"), result.FirstError)
	default:
		return nil
	}
}

func (c *benchCmd) print(term *terminal.Terminal, r bench.Result) error {
	if c.JSON {
		return term.JSON(r)
	}
	ms := func(ms float64) string {
		if ms < 0.1 {
			return fmt.Sprintf("%.3g µs", ms*1000)
		}
		return fmt.Sprintf("%.4g ms", ms)
	}
	l := r.Latency
	lines := []string{
		fmt.Sprintf("Rate        %.0f numbers a second, in %.0f calls", r.NumbersPerSecond, r.CallsPerSecond),
		fmt.Sprintf("Calls       %d in %.1f s from %s; %d failed", r.Calls, r.Seconds, formatPlural(c.Callers, "caller"), r.Errors),
		fmt.Sprintf("Duplicates  %d, with %d of %d numbers checked", r.Duplicates, r.Checked, r.Numbers),
		fmt.Sprintf("Latency     p50 %s, p90 %s, p99 %s, p99.9 %s, max %s", ms(l.P50), ms(l.P90), ms(l.P99), ms(l.P999), ms(l.Max)),
		"",
	}
	for _, bucket := range r.Histogram {
		bar := strings.Repeat("#", int((bucket.Calls*50+r.Calls-1)/r.Calls))
		lines = append(lines, strings.TrimRight(fmt.Sprintf("up to %8s %10d  %s", ms(bucket.UpToMS), bucket.Calls, bar), " "))
	}
	return term.Lines(lines)
}
