package resp

import (
	"github.com/tidwall/redcon"

	"example.com/numero/api"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/service"
)

// stepBytes is about the memory of a queued step, without its text.
const stepBytes = 256

var (
	okReply     = redcon.AppendOK(nil)
	queuedReply = redcon.AppendString(nil, "QUEUED")
)

// transaction is the commands between MULTI and EXEC.
type transaction struct {
	steps []step
	size  pipelineSize
	// hasFailed is set once a command could not be queued.
	hasFailed bool
	// byteCount is the memory of the steps. The lease accounts for all past the free amount.
	byteCount int
	lease     service.Lease
}

func beginTransaction(c *connection, _ [][]byte) error {
	if c.transaction != nil {
		c.rejectCommand("MULTI", service.NewInvalidError("", catalog.RedisNotInTransaction("MULTI")))
		return nil
	}
	c.transaction = &transaction{lease: c.newLease()}
	c.addSteps(step{name: "MULTI", reply: okReply})
	return nil
}

// queueInTransaction queues a step whose command had commandBytes.
func (c *connection) queueInTransaction(queued step, commandBytes int) {
	t := c.transaction
	size := t.size.addStep(&queued)
	byteCount := stepBytes + commandBytes + len(queued.reply)
	var err error
	switch {
	case len(t.steps) >= api.MaxItems || !size.isWithinLimits() || t.byteCount+byteCount > api.MaxBodyBytes:
		err = service.NewError(errorcode.TooLarge, "", catalog.RedisTransactionTooLarge(api.MaxItems, api.MaxTotalCount, api.MaxBodyBytes))
	case t.byteCount+byteCount > service.FreeBufferBytes:
		err = t.lease.ReserveBufferBytes(byteCount)
	}
	if err != nil {
		c.rejectCommand(queued.name, err)
		return
	}
	t.steps, t.size = append(t.steps, queued), size
	t.byteCount += byteCount
	c.addSteps(step{reply: queuedReply})
}

func executeTransaction(c *connection, _ [][]byte) error {
	t := c.transaction
	c.discardTransaction()
	switch {
	case t == nil:
		c.rejectCommand("EXEC", service.NewInvalidError("", catalog.RedisWithoutMulti("EXEC")))
	case t.hasFailed:
		c.rejectCommand("EXEC", service.NewInvalidError("", catalog.RedisTransactionAborted()))
	default:
		c.addSteps(step{name: "EXEC", reply: redcon.AppendArray(nil, len(t.steps))})
		c.addSteps(t.steps...)
	}
	return nil
}

func abortTransaction(c *connection, _ [][]byte) error {
	if c.transaction == nil {
		c.rejectCommand("DISCARD", service.NewInvalidError("", catalog.RedisWithoutMulti("DISCARD")))
		return nil
	}
	c.discardTransaction()
	c.addSteps(step{name: "DISCARD", reply: okReply})
	return nil
}

func (c *connection) discardTransaction() {
	if c.transaction != nil {
		c.transaction.lease.Close()
		c.transaction = nil
	}
}
