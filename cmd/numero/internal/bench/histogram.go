package bench

import (
	"time"

	"github.com/HdrHistogram/hdrhistogram-go"
)

// Latency is in milliseconds.
type Latency struct {
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p99.9"`
	Max  float64 `json:"max"`
}

// Bucket counts the calls whose latency is above the previous bucket's UpToMS, and at most its own.
type Bucket struct {
	UpToMS float64 `json:"up_to_ms"`
	Calls  int64   `json:"calls"`
}

func convertToMilliseconds(nanoseconds int64) float64 {
	return float64(nanoseconds) / float64(time.Millisecond)
}

func summarizeLatency(h *hdrhistogram.Histogram) Latency {
	at := func(percentile float64) float64 { return convertToMilliseconds(h.ValueAtPercentile(percentile)) }
	return Latency{at(50), at(90), at(99), at(99.9), at(100)}
}

// groupIntoBuckets returns buckets with limits of 1, 2 and 5 times a power of ten, from the first to the last that is not empty.
func groupIntoBuckets(h *hdrhistogram.Histogram) []Bucket {
	buckets := []Bucket{}
	limit := int64(100 * time.Nanosecond)
	for _, bar := range h.Distribution() {
		if bar.Count == 0 {
			continue
		}
		for limit < bar.From {
			limit = getNextLimit(limit)
			if len(buckets) > 0 {
				buckets = append(buckets, Bucket{UpToMS: convertToMilliseconds(limit)})
			}
		}
		if len(buckets) == 0 {
			buckets = append(buckets, Bucket{UpToMS: convertToMilliseconds(limit)})
		}
		buckets[len(buckets)-1].Calls += bar.Count
	}
	return buckets
}

// getNextLimit steps through 1, 2, 5, 10, 20, 50 and so on.
func getNextLimit(limit int64) int64 {
	leadingDigit := limit
	for leadingDigit >= 10 {
		leadingDigit /= 10
	}
	if leadingDigit == 2 {
		return limit / 2 * 5
	}
	return limit * 2
}
