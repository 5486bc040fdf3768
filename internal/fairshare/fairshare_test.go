package fairshare

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSemaphoreServesKeysInRoundRobinOrder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		semaphore := NewSemaphore(1, 1)
		semaphore.TryAcquire("a")
		granted := make(chan string, 7)
		for _, key := range strings.Split("aaaabbc", "") {
			go func() {
				err := semaphore.Acquire(t.Context(), key)
				if err != nil {
					t.Error(err)
				}
				granted <- key
			}()
			synctest.Wait()
		}
		order, holder := "", "a"
		for range cap(granted) {
			semaphore.Release(holder)
			holder = <-granted
			order += holder
		}
		semaphore.Release(holder)
		if order != "bcabaaa" || semaphore.CountKeys() != 0 {
			t.Errorf("grant order = %s with %d keys left, expected bcabaaa with 0", order, semaphore.CountKeys())
		}
	})
}

func TestSemaphoreKeyLimitLeavesSlotsForOtherKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		semaphore := NewSemaphore(3, 2)
		semaphore.TryAcquire("a")
		semaphore.TryAcquire("a")
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		err := semaphore.Acquire(ctx, "a")
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("third Acquire of key a = %v, expected a timeout", err)
		}
		if !semaphore.TryAcquire("b") || semaphore.TryAcquire("c") {
			t.Error("expected exactly one free slot for other keys")
		}
		semaphore.Release("a")
		if !semaphore.TryAcquire("c") {
			t.Error("the released slot went to the waiter that timed out")
		}
	})
}

func TestQuotaEnforcesBothLimits(t *testing.T) {
	quota := NewQuota(10, 7)
	for _, step := range []struct {
		key      string
		units    int64
		expected bool
	}{{"a", 7, true}, {"a", 1, false}, {"b", 4, false}, {"b", 3, true}, {"c", 1, false}} {
		actual := quota.TryAdd(step.key, step.units)
		if actual != step.expected {
			t.Errorf("TryAdd(%q, %d) = %t", step.key, step.units, actual)
		}
	}
	quota.Add("a", -7)
	if quota.GetUsed() != 3 || quota.GetAvailable("b") != 4 || len(quota.usedByKey) != 1 {
		t.Errorf("usage = %v, expected only b=3", quota.usedByKey)
	}
}

func TestWeightedSemaphoresAreIndependent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		semaphores := NewWeightedSemaphores(10)
		tryAcquire := func(key string, weight int64) bool {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			return semaphores.Acquire(ctx, key, weight) == nil
		}
		if !tryAcquire("a", 50) || tryAcquire("a", 1) || !tryAcquire("b", 6) || tryAcquire("b", 5) {
			t.Error("expected an oversized weight to fill key a, and key b to have its own capacity")
		}
		semaphores.Release("a", 50)
		semaphores.Release("b", 6)
		if len(semaphores.byKey) != 0 {
			t.Errorf("%d keys remain after the last release", len(semaphores.byKey))
		}
	})
}
