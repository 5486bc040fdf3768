package fsm

import "testing"

func TestDryRunNeitherBlocksNorSeesApply(t *testing.T) {
	machine := newOrders(t)
	check(machine.RunDryRun(machine.now, getZoneOffset, func(dryRun *DryRun) {
		assertEqual(t, "number applied during the dry run", machine.reserveNext("orders"), "A1")
		must(machine.Sync())
		for _, expected := range []int64{1, 2} {
			result := dryRun.Apply(Command{Tenant: machine.tenant, Operation: newSingleReserve("orders")})
			assertEqual(t, "value in the dry run", result.Allocations[0].First, expected)
			dryRun.state.flushPendingWrites()
			dryRun.state.counters.cache.trim(0)
		}
	}))
	assertEqual(t, "number after the dry run", machine.reserveNext("orders"), "A2")
}
