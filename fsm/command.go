package fsm

import (
	"errors"
	"fmt"

	"example.com/numero/internal/codec"
)

// Attribution identifies on whose behalf a write is made.
type Attribution struct {
	Caller string `cbor:"1,keyasint,omitempty"` // the token's name
	Actor  string `cbor:"2,keyasint,omitempty"`
	Source string `cbor:"3,keyasint,omitempty"`
	// TokenID is set by Apply, from Command.Token, and pack omits it.
	TokenID TokenID `cbor:"4,keyasint,omitempty"`
}

func (w *Attribution) pack(p *packer) {
	p.Text(&w.Caller)
	p.Text(&w.Actor)
	p.Text(&w.Source)
}

// Command is one Operation with its tenant, token and attribution.
type Command struct {
	// Token must still be live when the command is applied, unless it is 0.
	Token       TokenID
	Tenant      string
	Attribution Attribution
	Operation   Operation
}

// Operation is the action of a Command. An operation that returns an error has changed no state.
type Operation interface {
	opcode() opcode
	apply(s *state, c *Command) Result
}

// opcode is an operation's number in the log. A change of semantics requires a new opcode.
type opcode uint8

const (
	opBarrier      opcode = 1
	opVerify       opcode = 2
	opTick         opcode = 3
	opReserve      opcode = 4
	opDefine       opcode = 5
	opDelete       opcode = 6
	opHold         opcode = 7
	opAdvance      opcode = 8
	opClaim        opcode = 9
	opVoid         opcode = 10
	opClose        opcode = 11
	opSetScope     opcode = 12
	opImport       opcode = 13
	opErase        opcode = 14
	opCreateToken  opcode = 15
	opRevokeToken  opcode = 16
	opDeleteTenant opcode = 17
	opSealFinal    opcode = 18
	opUnseal       opcode = 19
	opLiftFloor    opcode = 20

	opSealOnEvidence  opcode = 21
	opRecordAction    opcode = 22
	opIndexLookalikes opcode = 23
	opCreateTenant    opcode = 24
	opReadCounter     opcode = 25
	opAdvanceIfUnused opcode = 26
	opAddRange        opcode = 27
	opDeleteScope     opcode = 28
)

// sealPolicy says which seals an operation passes.
type sealPolicy uint8

const (
	// allowedAfterRestore operations repair a restored cluster, but would be lost under any other seal.
	// Those that allocate values check the seal themselves, after idempotent replays.
	allowedAfterRestore sealPolicy = iota
	allowedUnderAnySeal
)

type operationKind struct {
	newOperation func() Operation
	sealPolicy   sealPolicy
}

var operationKinds = [...]operationKind{
	opBarrier:         {func() Operation { return new(barrier) }, allowedUnderAnySeal},
	opVerify:          {func() Operation { return new(verify) }, allowedUnderAnySeal},
	opTick:            {func() Operation { return new(tick) }, allowedUnderAnySeal},
	opReserve:         {func() Operation { return new(Reserve) }, allowedUnderAnySeal},
	opDefine:          {func() Operation { return new(Define) }, allowedAfterRestore},
	opDelete:          {func() Operation { return new(Delete) }, allowedAfterRestore},
	opHold:            {func() Operation { return new(Hold) }, allowedAfterRestore},
	opAdvance:         {func() Operation { return new(Advance) }, allowedAfterRestore},
	opClaim:           {func() Operation { return new(Claim) }, allowedAfterRestore},
	opVoid:            {func() Operation { return new(Void) }, allowedAfterRestore},
	opClose:           {func() Operation { return new(Close) }, allowedAfterRestore},
	opSetScope:        {func() Operation { return new(SetScope) }, allowedAfterRestore},
	opImport:          {func() Operation { return new(Import) }, allowedAfterRestore},
	opErase:           {func() Operation { return new(Erase) }, allowedAfterRestore},
	opCreateToken:     {func() Operation { return new(CreateToken) }, allowedUnderAnySeal},
	opRevokeToken:     {func() Operation { return new(RevokeToken) }, allowedUnderAnySeal},
	opDeleteTenant:    {func() Operation { return new(DeleteTenant) }, allowedAfterRestore},
	opSealFinal:       {func() Operation { return new(SealForFinalBackup) }, allowedUnderAnySeal},
	opUnseal:          {func() Operation { return new(Unseal) }, allowedUnderAnySeal},
	opIndexLookalikes: {func() Operation { return new(indexLookalikes) }, allowedUnderAnySeal},
	opCreateTenant:    {func() Operation { return new(CreateTenant) }, allowedAfterRestore},
	opLiftFloor:       {func() Operation { return new(LiftFloor) }, allowedAfterRestore},

	opReadCounter:     {func() Operation { return new(ReadCounter) }, allowedUnderAnySeal},
	opAdvanceIfUnused: {func() Operation { return new(AdvanceIfUnused) }, allowedAfterRestore},
	opAddRange:        {func() Operation { return new(AddRange) }, allowedAfterRestore},
	opDeleteScope:     {func() Operation { return new(DeleteScope) }, allowedAfterRestore},
	opRecordAction:    {func() Operation { return new(RecordAction) }, allowedUnderAnySeal},
	opSealOnEvidence:  {func() Operation { return new(SealOnEvidence) }, allowedUnderAnySeal},
}

func (c *Command) packHeader(p *packer) {
	p.Integer(&c.Token)
	p.Text(&c.Tenant)
	c.Attribution.pack(p)
}

// Encode returns what AppendTo appends.
func (c *Command) Encode(format int) []byte { return c.AppendTo(make([]byte, 0, 128), format) }

// AppendTo appends the command's format, opcode, header and operation. The format
// must be the one that the cluster uses. An operation that the given format cannot
// express is encoded in Version, which such a cluster then rejects.
func (c *Command) AppendTo(dst []byte, format int) []byte {
	op := c.Operation
	if format == Format1 {
		if converted, ok := convertToFormat1(op); ok {
			op = converted
		} else {
			format = Version
		}
	}
	if scoped, ok := op.(scopeFolder); ok && format != Format1 {
		op = scoped.withFoldedScope()
	}
	p := newEncoder(append(dst, byte(format), byte(op.opcode())))
	p.isFormat1Command = format == Format1
	c.packHeader(&p)
	if packed, ok := op.(packable); ok {
		packed.pack(&p)
		return p.Output
	}
	return append(p.Output, must(cborEncoder.Marshal(op))...)
}

// GetCommandFormat returns the format that a node needs to apply an encoded command.
func GetCommandFormat(command []byte) int {
	if len(command) == 0 {
		return 0
	}
	return int(command[0])
}

// commandDecoder decodes commands into reused memory, so each command is valid until the next is decoded.
type commandDecoder struct {
	command Command
	packer  packer
	reserve Reserve
}

func (r *commandDecoder) decodeCommand(data []byte) (c *Command, err error) {
	if len(data) < 2 {
		return nil, codec.ErrMalformed
	}
	code := int(data[1])
	if GetCommandFormat(data) > Version || code >= len(operationKinds) || operationKinds[code].newOperation == nil {
		return nil, fmt.Errorf("command %d of format %d is not known to this numero: upgrade it", code, data[0])
	}
	c, p := &r.command, &r.packer
	*c, *p = Command{Operation: &r.reserve}, newDecoder(data[2:])
	p.isFormat1Command = GetCommandFormat(data) == Format1
	if opcode(code) != opReserve {
		c.Operation = operationKinds[code].newOperation()
	}
	c.packHeader(p)
	if op, ok := c.Operation.(packable); ok {
		op.pack(p)
	} else {
		err, p.Input = cborDecoder.Unmarshal([]byte(p.Input), c.Operation), ""
	}
	if err != nil || p.Failed || p.Input != "" {
		return nil, fmt.Errorf("command %d: %w", code, errors.Join(codec.ErrMalformed, err))
	}
	return c, nil
}
