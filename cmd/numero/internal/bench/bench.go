// Package bench puts load on a cluster, in sequences of its own, and checks
// that no number comes twice.
package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/internal/loadgen"
)

// The ways to call.
const (
	ViaHTTP       = "http"
	ViaClient     = "client"
	ViaPrefetcher = "prefetcher"
)

const (
	source              = "bench"
	maxConcurrentSetups = 32
)

// Load describes the callers. Each makes its next call when the last is answered.
type Load struct {
	Via        string `json:"via"`
	Callers    int    `json:"callers"`
	Batch      int    `json:"batch"`
	Keys       bool   `json:"keys"`
	References bool   `json:"references"`
	Scopes     int    `json:"scopes"`
	Sequences  int    `json:"sequences"`
	Format     string `json:"format"`
	// The run ends after Duration or, if it is not 0, after Calls.
	Duration time.Duration `json:"-"`
	Calls    int64         `json:"-"`
}

// Result is what a run measured.
type Result struct {
	Load             Load    `json:"load"`
	Seconds          float64 `json:"seconds"`
	Calls            int64   `json:"calls"`
	Numbers          int64   `json:"numbers"`
	CallsPerSecond   float64 `json:"calls_per_second"`
	NumbersPerSecond float64 `json:"numbers_per_second"`
	// Errors counts the calls that failed. The other figures leave them out.
	Errors     int64  `json:"errors"`
	FirstError string `json:"first_error,omitempty"`
	// Checked is how many of the numbers were compared; Duplicates, how many of those were repeats.
	Checked    int64    `json:"checked"`
	Duplicates int64    `json:"duplicates"`
	Latency    Latency  `json:"latency_ms"`
	Histogram  []Bucket `json:"histogram"`
}

// Bench is a set of sequences to reserve from.
type Bench struct {
	// Prefix begins the key of each of them.
	Prefix string

	load   Load
	config client.Config
	client *client.Client
	keys   []string
}

// New picks the keys. It does not connect.
func New(config client.Config, load Load) (*Bench, error) {
	c, err := client.New(config)
	b := &Bench{Prefix: "bench-" + strings.ToLower(rand.Text()[:10]), load: load, config: config, client: c}
	for i := range load.Sequences {
		b.keys = append(b.keys, b.Prefix+"-"+strconv.Itoa(i))
	}
	return b, err
}

// Create makes the sequences. It fails rather than use one that exists.
func (b *Bench) Create(ctx context.Context) error {
	definition := api.Definition{Format: b.load.Format, Category: source, Scoped: b.load.Scopes > 0, Retention: "1d"}
	return b.forEachSequence(ctx, func(key string) error {
		_, err := b.client.PutSequence(ctx, key, definition, client.IfAbsent(), client.By(api.Attribution{Source: source}))
		return err
	})
}

// Delete deletes those of the sequences that exist.
func (b *Bench) Delete(ctx context.Context) error {
	defer b.client.Close()
	made, err := client.Collect(b.client.Sequences(ctx, client.SequenceFilter{Text: b.Prefix, Category: source}))
	if err != nil {
		return err
	}
	exists := map[string]bool{}
	for _, sequence := range made {
		exists[sequence.Key] = true
	}
	return b.forEachSequence(ctx, func(key string) error {
		if !exists[key] {
			return nil
		}
		return b.client.DeleteSequence(ctx, key, true, client.By(api.Attribution{Source: source}))
	})
}

func (b *Bench) forEachSequence(ctx context.Context, do func(key string) error) error {
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentSetups)
	for _, key := range b.keys {
		if failed.Err() != nil {
			group.Go(failed.Err)
			break
		}
		group.Go(func() error { return do(key) })
	}
	return group.Wait()
}

// Run applies the load. If ctx ends first, it returns what it has measured so far.
func (b *Bench) Run(ctx context.Context) (Result, error) {
	run, err := loadgen.Run(ctx, b.newDriver(), loadgen.Plan{Duration: b.load.Duration, MaxRequests: b.load.Calls, ContinueOnError: true})
	if run.Requests == 0 && run.FirstError != nil {
		return Result{}, fmt.Errorf("every call failed: %w", run.FirstError)
	}
	if err != nil && ctx.Err() == nil {
		return Result{}, err
	}
	seconds := run.Elapsed.Seconds()
	result := Result{
		Load: b.load, Seconds: seconds, Calls: run.Requests, Numbers: run.Numbers,
		CallsPerSecond: float64(run.Requests) / seconds, NumbersPerSecond: float64(run.Numbers) / seconds,
		Errors: run.Errors, Checked: run.Checked, Duplicates: run.Duplicates,
		Latency: summarizeLatency(run.Latency), Histogram: groupIntoBuckets(run.Latency),
	}
	if run.FirstError != nil {
		result.FirstError = run.FirstError.Error()
	}
	return result, nil
}
