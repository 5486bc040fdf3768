package fsm

// Result is the outcome of one command. With errorcode.KeyReused, Allocations
// are those of the key's first command, truncated if they are many.
type Result struct {
	Error       *CommandError
	Allocations []Allocation
	Replayed    bool
	// VoidedValues is set if an idempotency key replays a number that has since been
	// voided. It has the first voided value of each allocation, or None.
	VoidedValues []int64
	// Warnings is not replayed.
	Warnings []AllocationWarning
	// output is the CBOR of the operation's own result type, if it has one.
	output []byte
}

// OperationWithResult is an Operation that returns a T beside any Allocations.
type OperationWithResult[T any] interface {
	Operation
	newResult() T
}

// DecodeOutput returns the typed part of a Result that an operation returned. If the
// command failed, it returns Result.Error.
func DecodeOutput[T any](op OperationWithResult[T], result Result) (T, error) {
	output := op.newResult()
	if result.Error != nil {
		return output, result.Error
	}
	if len(result.output) == 0 {
		return output, nil // the operation has no output in format 1
	}
	err := decode(result.output, &output)
	return output, err
}

// newOutputResult is the successful Result of an OperationWithResult.
func newOutputResult[T any](_ OperationWithResult[T], output T, allocations ...Allocation) Result {
	return Result{output: encode(nil, &output), Allocations: allocations}
}

func newErrorResult(failure *CommandError) Result { return Result{Error: failure} }

func (r *Result) pack(p *packer) {
	p.packOptional(&r.Error)
	p.packAllocations(&r.Allocations)
	p.Flag(&r.Replayed)
	hasOutput := len(r.output) > 0
	p.Flag(&hasOutput)
	if hasOutput {
		p.Bytes(&r.output)
		p.Failed = p.Failed || len(r.output) == 0
	}
	if p.HasTail(len(r.VoidedValues) > 0 || len(r.Warnings) > 0) {
		for index := range p.List(&r.VoidedValues) {
			p.Integer(&r.VoidedValues[index])
		}
		for index := range p.List(&r.Warnings) {
			warning := &r.Warnings[index]
			p.Integer(&warning.Index)
			p.Text(&warning.Code)
			message := &warning.Message
			p.packOptional(&message)
			if p.Decoding && message != nil {
				warning.Message = *message
			}
		}
		hasVoidedValues := len(r.VoidedValues) > 0
		p.Failed = p.Failed || hasVoidedValues && len(r.VoidedValues) != len(r.Allocations) || !hasVoidedValues && len(r.Warnings) == 0
	}
}

// ParseResult decodes one of BatchResult.Results.
func ParseResult(data []byte) (r Result, err error) {
	p := newDecoder(data)
	r.pack(&p) // not through decode, where both would escape to the heap
	return r, p.CheckEnd()
}
