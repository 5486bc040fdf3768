package cluster

import (
	"context"
	"testing"
	"time"

	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/datadir"
)

func TestWatchdogStopsTheNodeOnlyIfOneOperationMakesNoProgress(t *testing.T) {
	startedAt := new(time.Time)
	for expected, check := range map[string]func(w *watchdog, round uint64){
		"transfer is stuck":    func(w *watchdog, _ uint64) { w.checkProgress(nil, startedAt, 0) },
		"a write to the log":   func(w *watchdog, _ uint64) { w.checkProgress(startedAt, nil, 0) },
		"a write to the state": func(w *watchdog, _ uint64) { w.checkProgress(nil, nil, 7) },
		"":                     func(w *watchdog, round uint64) { w.checkProgress(new(time.Time), new(time.Time), round) },
	} {
		ctx, cancel := context.WithCancelCause(t.Context())
		w := &watchdog{timeouts: consensus.NewTimeouts(DefaultFailureTimeout), failures: failureHandler{cancel, datadir.NewInMemory()}}
		for round := range uint64(1000) {
			check(w, round)
		}
		if expected == "" {
			requireNoError(t, context.Cause(ctx))
		} else {
			assertErrorContains(t, context.Cause(ctx), expected)
		}
	}
}
