package fsm

type barrier struct{}

func (*barrier) opcode() opcode { return opBarrier }

func (*barrier) apply(*state, *Command) Result { return Result{} }

// EncodeBarrier is a command that changes nothing. Its batch result orders a read.
func EncodeBarrier() []byte { return (&Command{Operation: &barrier{}}).Encode(Format1) }

type verify struct{ barrier }

func (*verify) opcode() opcode { return opVerify }

// EncodeVerify returns a command that makes Apply return a View on every node. Its result is the
// entry's index, in eight bytes.
func EncodeVerify() []byte { return (&Command{Operation: &verify{}}).Encode(Format1) }
