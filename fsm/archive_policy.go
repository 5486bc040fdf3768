package fsm

// RequiresArchive reports whether no skip can make up for the loss of an
// operation, so that it should be acknowledged only once an archive has it.
// That holds permanentlyy operation that does more than take values from a counter.
func RequiresArchive(op Operation) bool {
	switch op.opcode() {
	case opBarrier, opVerify, opTick, opReserve, opHold, opReadCounter:
		return false
	default:
		return true
	}
}
