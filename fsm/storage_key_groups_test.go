package fsm

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/numero/internal/errorcode"
)

func TestKeysOfAGroupAreIndependent(t *testing.T) {
	machine := newOrders(t)
	keys := []string{"a", "a.", "a.0", "a.00", "a.7", "a.07", "a.+7", "a.63", "a.64", "a.71", "a.7.7", "a.65535", "a.65536", "b.7", ".7", "7"}
	// The large result does not fit in its slot.
	request := func(i int) *Reserve {
		return &Reserve{Key: NewIdempotencyKey(keys[i]), Items: slices.Repeat(newSingleReserve("orders").Items, 1+i%2*maxGroupedBytes)}
	}
	var results []string
	for i, key := range keys {
		result := machine.applyOperation(request(i))
		assertEqual(t, key+" is new", result.Error == nil && !result.Replayed, true)
		results = append(results, fmt.Sprint(result.Allocations))
	}
	for _, wait := range []time.Duration{0, 23 * time.Hour} {
		machine.now = machine.now.Add(wait)
		for i, key := range keys {
			assertEqual(t, "the result for "+key, fmt.Sprint(machine.applyOperation(request(i)).Allocations), results[i])
			assertEqual(t, key+" on another request", machine.applyOperation(&Reserve{Key: NewIdempotencyKey(key), Items: []ReserveItem{{Sequence: "orders", Count: 2}}}).Error.Code, errorcode.KeyReused)
		}
		must(machine.Sync()) // empties the cache
	}

	late := &Reserve{Key: NewIdempotencyKey("a.1"), Items: newSingleReserve("orders").Items}
	machine.applyOperation(late)
	machine.now = machine.now.Add(time.Hour)
	machine.runDueTicks()
	for i, key := range keys {
		assertEqual(t, key+" replays after a day", machine.applyOperation(request(i)).Replayed, false)
	}
	assertEqual(t, "a younger key of the group replays", machine.applyOperation(late).Replayed, true)
}

func TestKeysOfAGroupShareARecord(t *testing.T) {
	machine := newOrders(t)
	for i := range 2 * groupSlots {
		machine.applyOperation(&Reserve{Key: NewIdempotencyKey(fmt.Sprint("stem.", i)), Items: newSingleReserve("orders").Items})
	}
	assertEqual(t, "records", len(slices.DeleteFunc(dumpState(machine.Machine), func(p pair) bool { return table(p.key[0]) != tableIdempotency })), 2)
}

// Nodes commit at different times, so one that answered from its cache would differ from the rest.
func TestDeletedTenantLeavesNoGroupInTheCache(t *testing.T) {
	machine := newOrders(t)
	retried := &Reserve{Key: NewIdempotencyKey("order.7"), Items: newSingleReserve("orders").Items}
	machine.applyOperation(retried)
	machine.applyOperation(&DeleteTenant{})
	assertEqual(t, "replayed", machine.applyOperation(retried).Replayed, false)
	machine.checkReplica(clearCaches)
}
