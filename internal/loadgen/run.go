// Package loadgen generates closed-loop load: a fixed number of callers, each
// with one request in flight. It measures throughput and latency, and detects
// duplicate numbers. `numero bench`, the end-to-end tests and scripts/compare use it.
package loadgen

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

const (
	// requestTimeout bounds the wait for a response.
	requestTimeout = 30 * time.Second
	// latencyDigits is the precision of the latency histogram, in significant decimal digits.
	latencyDigits = 3
	maxLatency    = time.Hour
)

// Driver sends requests until recorder ends the run or ctx ends.
type Driver func(ctx context.Context, recorder *Recorder) error

// Plan says how long a run lasts and what ends it early.
type Plan struct {
	// Warmup precedes the measurement. Its responses are checked but not timed.
	Warmup time.Duration
	// The run ends once it has been measured for Duration and MinRequests have succeeded.
	Duration    time.Duration
	MinRequests int64
	// MaxRequests, unless 0, ends the run earlier.
	MaxRequests int64
	// ContinueOnError counts failed requests and duplicates. Otherwise the first one ends the run with an error.
	ContinueOnError bool
	// OnStart, if set, is called just before the first request.
	OnStart func()
}

// Result describes a run.
type Result struct {
	// Rate is in numbers a second, over the measurement only.
	Rate float64
	// Latency has the successful requests after the warm-up, in nanoseconds.
	Latency *hdrhistogram.Histogram

	// The other fields include the warm-up.
	Elapsed time.Duration
	// Requests counts successful requests, and Numbers the numbers in their responses.
	Requests, Numbers int64
	Errors            int64
	FirstError        error
	// Checked is how many numbers were compared, and Duplicates how many of those were repeats.
	Checked, Duplicates int64
}

// GetLatency returns the latency at a percentile from 0 to 100.
func (r Result) GetLatency(percentile float64) time.Duration {
	if percentile == 0 {
		return time.Duration(r.Latency.Min())
	}
	return time.Duration(r.Latency.ValueAtPercentile(percentile))
}

// Run runs driver to the end of plan. With an error, including that of ctx, the
// result covers the responses so far.
func Run(ctx context.Context, driver Driver, plan Plan) (Result, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	recorder := &Recorder{plan: plan, abort: cancel, result: Result{Latency: hdrhistogram.New(1, int64(maxLatency), latencyDigits)}}
	if !plan.ContinueOnError {
		go recorder.abortOnStall(ctx)
	}
	err := driver(ctx, recorder)
	if cause := context.Cause(ctx); cause != nil {
		err = cause
	}
	result := recorder.finish()
	if err == nil && result.Latency.TotalCount() == 0 {
		err = errors.Join(errors.New("no request succeeded"), result.FirstError)
	}
	return result, err
}

// Start runs driver in the background with Plan.ContinueOnError, until stop is
// called. stop waits for the driver, and may be called more than once.
func Start(driver Driver) (stop func() (Result, error)) {
	ctx, cancel := context.WithCancel(context.Background())
	var result Result
	var err error
	var running sync.WaitGroup
	running.Go(func() { result, err = Run(ctx, driver, Plan{Duration: math.MaxInt64, ContinueOnError: true}) })
	return func() (Result, error) {
		cancel()
		running.Wait()
		if errors.Is(err, context.Canceled) {
			return result, nil
		}
		return result, err
	}
}

// Recorder collects the outcomes of one run. It is safe for concurrent use.
type Recorder struct {
	plan       Plan
	abort      context.CancelCauseFunc
	lastSerial atomic.Int64
	ended      atomic.Bool

	mu     sync.Mutex
	result Result
	seen   numberSet
	// The measurement lasts from measureStart to measureEnd, and has measuredNumbers.
	runStart, measureStart, measureEnd time.Time
	measuredNumbers                    int64
}

// start is called by the driver just before the first request.
func (r *Recorder) start() {
	if r.plan.OnStart != nil {
		r.plan.OnStart()
	}
	r.runStart = time.Now()
	r.measureStart = r.runStart.Add(r.plan.Warmup)
}

// nextSerial numbers the next request from 1. It returns false once the run has ended.
func (r *Recorder) nextSerial() (int64, bool) {
	serial := r.lastSerial.Add(1)
	return serial, !r.ended.Load() && (r.plan.MaxRequests == 0 || serial <= r.plan.MaxRequests)
}

// abortOnStall ends a run in which no request completes. One timer for all callers
// costs less than a deadline on each request.
func (r *Recorder) abortOnStall(ctx context.Context) {
	ticker := time.NewTicker(requestTimeout)
	defer ticker.Stop()
	previousSerial := int64(0)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		serial := r.lastSerial.Load()
		if serial == previousSerial {
			r.abort(fmt.Errorf("no response in %v", requestTimeout))
		}
		previousSerial = serial
	}
}

// record takes the outcome of one request: response, or err.
func (r *Recorder) record(sent, received time.Time, response *Response, err error) {
	if err == nil && response.count == 0 {
		err = errors.New("a response contains no number")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if err != nil {
		r.recordError(err)
	} else {
		r.recordSuccess(sent, received, response)
	}
	if !r.ended.Load() && !received.Before(r.measureStart) {
		r.measureEnd = received
		if received.Sub(r.measureStart) >= r.plan.Duration && r.result.Requests >= r.plan.MinRequests {
			r.ended.Store(true)
		}
	}
}

func (r *Recorder) recordError(err error) {
	r.result.Errors++
	if r.result.FirstError == nil {
		r.result.FirstError = err
	}
	if !r.plan.ContinueOnError {
		r.abort(err)
	}
}

func (r *Recorder) recordSuccess(sent, received time.Time, response *Response) {
	r.result.Requests++
	r.result.Numbers += int64(response.count)
	for _, id := range response.ids {
		isDuplicate, isChecked := r.seen.add(id)
		if isChecked {
			r.result.Checked++
		}
		if !isDuplicate {
			continue
		}
		r.result.Duplicates++
		if !r.plan.ContinueOnError {
			r.abort(fmt.Errorf("value %d of counter %d was issued twice", id.value, response.Counter))
		}
	}
	if received.Before(r.measureStart) {
		return
	}
	// Requests in flight at the end count for latency, since they include the slowest, but not for the rate.
	_ = r.result.Latency.RecordValue(int64(min(received.Sub(sent), maxLatency))) // within the histogram's range
	if !r.ended.Load() {
		r.measuredNumbers += int64(response.count)
	}
}

func (r *Recorder) finish() Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Elapsed = time.Since(r.runStart)
	if r.measureEnd.After(r.measureStart) {
		r.result.Rate = float64(r.measuredNumbers) / r.measureEnd.Sub(r.measureStart).Seconds()
	}
	return r.result
}
