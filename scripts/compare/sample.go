//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/numero/internal/loadgen"
	"example.com/numero/scripts/compare/internal/system"
)

// sample is one run of a workload, with its CPU time.
type sample struct {
	// rate is in numbers a second.
	rate         float64
	p50, p99     time.Duration
	requestCount int64
	cpu          system.CPU
	elapsed      time.Duration
}

// divideByRequests returns cpu in microseconds a request.
func (s sample) divideByRequests(cpu time.Duration) float64 {
	return cpu.Seconds() * 1e6 / float64(s.requestCount)
}

func (s sample) String() string {
	return fmt.Sprintf("%10s/s  p50 %s  p99 %s  CPU µs a request: leader %.1f, followers %.1f and %.1f, load %.1f",
		formatCount(s.rate), formatDuration(s.p50), formatDuration(s.p99),
		s.divideByRequests(s.cpu.Nodes[0]), s.divideByRequests(s.cpu.Nodes[1]), s.divideByRequests(s.cpu.Nodes[2]), s.divideByRequests(s.cpu.Load))
}

// measureSample runs driver. With a profilePrefix, it profiles Numero's nodes meanwhile.
func measureSample(ctx context.Context, cluster *system.Cluster, driver loadgen.Driver, plan loadgen.Plan, profilePrefix string) (sample, error) {
	numero, _ := cluster.System.(*system.Numero)
	readProgress := func() (system.Progress, error) {
		if numero == nil {
			return system.Progress{}, nil
		}
		return numero.ReadProgress(ctx)
	}
	before, err := readProgress()
	if err != nil {
		return sample{}, err
	}
	var profiling errgroup.Group
	var cpuBefore system.CPU
	var cpuBeforeErr error
	plan.OnStart = func() {
		cpuBefore, cpuBeforeErr = cluster.ReadCPU()
		if numero != nil && profilePrefix != "" {
			profiling.Go(func() error { return numero.SaveProfiles(ctx, plan.Duration, profilePrefix) })
		}
	}
	result, err := loadgen.Run(ctx, driver, plan)
	if err != nil {
		return sample{}, err
	}
	cpuAfter, cpuAfterErr := cluster.ReadCPU()
	after, progressErr := readProgress()
	if after.Term > before.Term {
		log.Printf("warning: %d elections during the load", after.Term-before.Term)
	}
	return sample{
		rate: result.Rate, p50: result.GetLatency(50), p99: result.GetLatency(99),
		requestCount: result.Requests, cpu: cpuAfter.Since(cpuBefore), elapsed: result.Elapsed,
	}, errors.Join(cpuBeforeErr, cpuAfterErr, progressErr, profiling.Wait())
}
