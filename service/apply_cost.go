package service

import (
	"context"

	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// Apply is sequential, so a request waits for all commands that are ahead of it in
// the log. These rough costs bound what one tenant can have there.
const (
	// plainReserveCost is that of a reserve that names only a sequence and a count.
	plainReserveCost = 1
	// itemCost is that of any other item, row or command, which may read from disk.
	itemCost = 16
	// maxTenantApplyCost bounds one tenant's commands between submission and result.
	maxTenantApplyCost = 1024 * itemCost
)

func estimateApplyCost(operation fsm.Operation) int64 {
	switch operation := operation.(type) {
	case *fsm.Import:
		return itemCost * int64(len(operation.Rows))
	case *fsm.Reserve:
		if len(operation.Items) == 1 && isPlainReserve(&operation.Items[0]) {
			return plainReserveCost
		}
		return itemCost * int64(len(operation.Items))
	default:
		return itemCost
	}
}

func isPlainReserve(item *fsm.ReserveItem) bool {
	return !item.Date.Given && item.Scope == "" && len(item.Vars) == 0 && item.Reference == ""
}

// acquireApplyCost waits until the tenant's commands in flight leave cost free.
// On success the caller must release it.
func (e *execution) acquireApplyCost(cost int64) error {
	bounded, cancel := context.WithTimeout(e.ctx, slotTimeout)
	defer cancel()
	err := e.admission.applyCosts.Acquire(bounded, e.principal.tenant, cost)
	if err != nil && e.ctx.Err() == nil {
		return newBusyError(catalog.ResourceCommands())
	}
	return err
}
