package service

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// PipelineCommandKind selects what a PipelineCommand does.
type PipelineCommandKind int

// The kinds of PipelineCommand. All but CommandReserve name an integer counter by
// Key: a sequence's key, or a scoped sequence's key, a colon and the scope.
const (
	// CommandReserve reserves as Call says.
	CommandReserve PipelineCommandKind = iota
	// CommandIncrement reserves Value contiguous values.
	CommandIncrement
	// CommandReadCounter reads the counter's last value.
	CommandReadCounter
	// CommandSetIfUnused advances the counter to Value, unless it has been used.
	// With the value 0 it only reads, and so needs no right to manage.
	CommandSetIfUnused
	// CommandCheckKey only checks that Key matches a sequence.
	CommandCheckKey
)

// PipelineCommand is one command of a pipeline.
type PipelineCommand struct {
	Kind  PipelineCommandKind
	Key   string
	Value int64
	Call  *api.Call
	// ExtraCopies is how many times the command follows itself. It must be 0 unless IsRepeatable.
	ExtraCopies int
}

// IsRepeatable reports whether copies of the command can be executed as one: each takes
// new values, and no rate limit can reject some of them.
func (c *PipelineCommand) IsRepeatable(principal Principal) bool {
	takesNewValues := c.Kind == CommandIncrement || c.Kind == CommandReserve && c.Call.IdempotencyKey == "" && c.Call.Reference == ""
	return takesNewValues && getTokenRate(principal.token) == 0
}

// CountNumbers returns how many numbers one copy of the command returns as text.
func (c *PipelineCommand) CountNumbers() int {
	if c.Kind != CommandReserve {
		return 0
	}
	return min(max(getOrDefault(c.Call.Count, 1), 0), api.MaxCount)
}

func (c *PipelineCommand) isWrite() bool {
	return c.Kind == CommandReserve || c.Kind == CommandIncrement || c.Kind == CommandSetIfUnused && c.Value != 0
}

// PipelineResult is the outcome of CopyCount consecutive copies of one command.
type PipelineResult struct {
	CopyCount int
	Err       error
	// Reservation is that of the selected copy, at first the first.
	Reservation Reservation
	// WasUsed and LastValue describe the counter before a read or a CommandSetIfUnused.
	WasUsed   bool
	LastValue int64

	commandIndex int
	stride       int64
}

// SelectNextCopy moves Reservation on to the next copy.
func (r *PipelineResult) SelectNextCopy() {
	if r.stride != 0 {
		r.Reservation.allocation.First += r.stride
		r.Reservation.allocation.Last += r.stride
	}
}

// Pipelines executes the commands that a client sends without waiting for replies.
type Pipelines struct {
	executor *executor
	reserves *Reserves
}

// Execute applies commands in order, in one log entry. Each succeeds or fails as if it
// were a request of its own. It appends to the empty slice buffer one or more results
// for each command, in order, whose CopyCounts add up to that command's copies.
// The commands may have api.MaxItems copies and api.MaxTotalCount numbers in all.
// An error of the whole pipeline is returned, and is in each command's result too.
func (p *Pipelines) Execute(ctx context.Context, principal Principal, commands []PipelineCommand, buffer []PipelineResult) ([]PipelineResult, error) {
	batch := pipelineBatch{reserves: p.reserves, commands: commands, results: buffer}
	for index := range commands {
		batch.hasWrite = batch.hasWrite || commands[index].isWrite()
	}
	err := p.executor.runEach(ctx, principal, PermissionRead, len(commands), &batch)
	// A command that fails before it is submitted has its result earlier than the others.
	slices.SortStableFunc(batch.results, func(a, b PipelineResult) int { return cmp.Compare(a.commandIndex, b.commandIndex) })
	return batch.results, err
}

// pipelineBatch is the commandBatch of Pipelines.Execute.
type pipelineBatch struct {
	reserves *Reserves
	commands []PipelineCommand
	results  []PipelineResult
	// hasWrite puts reads in the log too, so that they keep their place among the writes.
	hasWrite bool
	// lastKey and lastMatch cache matchCounterKey, since a key often comes twice in a row.
	lastKey   string
	lastMatch fsm.CounterKey
}

func (b *pipelineBatch) checkLimits(e *execution) error {
	if e.node.GetCommandFormat() == fsm.Format1 && e.node.CheckReady() == nil {
		return cluster.ErrUpgradePending
	}
	copyCount, totalCount := 0, 0
	for index := range b.commands {
		command := &b.commands[index]
		copyCount += 1 + command.ExtraCopies
		totalCount += (1 + command.ExtraCopies) * command.CountNumbers()
	}
	return findFirstError(validateItemCount("commands", copyCount), checkTotalCount(e, int64(totalCount)))
}

func (b *pipelineBatch) setError(index int, err error) {
	b.results = append(b.results, PipelineResult{commandIndex: index, CopyCount: 1 + b.commands[index].ExtraCopies, Err: err})
}

func (b *pipelineBatch) appendCommand(e *execution, index int, isRetry bool) error {
	command := &b.commands[index]
	if command.Kind == CommandReserve || command.Kind == CommandIncrement {
		return b.appendReserve(e, command, isRetry)
	}
	if command.isWrite() {
		if err := e.principal.Authorize(PermissionManage); err != nil {
			return err
		}
	}
	match, err := b.matchCounterKey(e, command.Key, true)
	switch {
	case err != nil:
		return err
	case command.Kind == CommandCheckKey:
		b.results = append(b.results, PipelineResult{commandIndex: index, CopyCount: 1, Err: checkTokenLive(e.node, e.principal)})
	case command.isWrite():
		e.appendCommand(&fsm.AdvanceIfUnused{Sequence: match.Sequence, Position: fsm.Position{Scope: match.Scope, Value: command.Value}})
	case b.hasWrite:
		e.appendCommand(&fsm.ReadCounter{CounterKey: match})
	default:
		counter, err := e.read(func(view *fsm.View) (fsm.IntegerCounterResult, error) {
			return view.ReadIntegerCounter(e.principal.tenant, match)
		})
		b.addCounterResult(index, counter, err)
	}
	return nil
}

func (b *pipelineBatch) appendReserve(e *execution, command *PipelineCommand, isRetry bool) error {
	err := e.principal.Authorize(PermissionReserve)
	if err != nil {
		return err
	}
	call := command.Call
	if command.Kind == CommandIncrement {
		match, err := b.matchCounterKey(e, command.Key, false)
		if err != nil {
			return err
		}
		call = &api.Call{Sequence: match.Sequence, Scope: match.Scope, Count: new(int(command.Value))}
	}
	var items [1]fsm.ReserveItem
	operation := fsm.Reserve{Items: items[:]}
	operation.Key, items[0], err = parseCall(e, call)
	if err != nil {
		return err
	}
	items[0].IsInteger = command.Kind == CommandIncrement
	copyCount := 1 + command.ExtraCopies
	if !isRetry {
		err = e.rateLimits.consume(e.principal.token, items[0].Count)
		if err != nil {
			return err
		}
	}
	start := len(e.commandBuffer)
	e.appendCommand(&operation)
	if copyCount > 1 {
		e.commandBuffer = fsm.AppendRepeat(e.commandBuffer[:start], slices.Clone(e.commandBuffer[start:]), copyCount)
	}
	return nil
}

// matchCounterKey splits and authorizes a counter key. A key without a colon can only
// be a sequence's, so it is looked up only if mustExist is set: Apply does so anyway.
func (b *pipelineBatch) matchCounterKey(e *execution, key string, mustExist bool) (match fsm.CounterKey, err error) {
	if key == b.lastKey && key != "" {
		return b.lastMatch, nil
	}
	if !mustExist && !strings.Contains(key, ":") {
		return fsm.CounterKey{Sequence: key}, e.principal.AuthorizeSequence("key", key)
	}
	err = findFirstError(validateRequiredText("key", key, maxCounterKeyBytes), e.principal.authorizeCounterKey(key))
	if err != nil {
		return match, err
	}
	match, err = e.node.GetState().MatchCounterKey(e.principal.tenant, key)
	if err != nil && !e.hasReadIndex { // the sequence may have been created through another node
		err = e.waitForReadIndex()
		if err == nil {
			match, err = e.node.GetState().MatchCounterKey(e.principal.tenant, key)
		}
	}
	if err == nil {
		match.Scope, err = parseScope(match.Scope)
	}
	err = findFirstError(err, e.principal.AuthorizeSequence("key", match.Sequence))
	if err == nil {
		b.lastKey, b.lastMatch = key, match
	}
	return match, err
}

// maxCounterKeyBytes fits the longest sequence key, a colon and the longest scope.
const maxCounterKeyBytes = maxNameBytes + 1 + api.MaxTextBytes

// authorizeCounterKey rejects a key that can match no sequence of the token's pattern,
// so that the error does not tell whether other sequences exist.
func (p Principal) authorizeCounterKey(key string) error {
	for end := 1; end <= len(key); end++ {
		if (end == len(key) || key[end] == ':') && p.canAccessSequence(key[:end]) {
			return nil
		}
	}
	return newForbiddenError(catalog.TokenBoundToSequences(p.token.Sequence))
}

func (b *pipelineBatch) addCounterResult(index int, counter fsm.IntegerCounterResult, err error) {
	b.results = append(b.results, PipelineResult{commandIndex: index, CopyCount: 1, Err: err, WasUsed: counter.IsUsed, LastValue: counter.Last})
}

func (b *pipelineBatch) setResult(e *execution, index int, encodedResult []byte) (err error) {
	command := &b.commands[index]
	runs := []fsm.ResultRun{{Count: 1}}
	if command.ExtraCopies > 0 {
		runs, err = fsm.ParseResultRuns(encodedResult)
	} else {
		runs[0].Result, err = fsm.ParseResult(encodedResult)
	}
	if err != nil {
		return err
	}
	if failure := runs[0].Result.Error; failure != nil && failure.Code == errorcode.Stale {
		return failure // and so were all later copies
	}
	if command.Kind != CommandReserve && command.Kind != CommandIncrement {
		counter, err := fsm.DecodeOutput(&fsm.ReadCounter{}, runs[0].Result)
		// Setting 0, as applications do before each increment, passes no value.
		if err == nil && command.isWrite() && !counter.IsUsed && command.Value > 0 {
			e.requiresArchive = true
		}
		b.addCounterResult(index, counter, e.principal.redactError(err))
		return nil
	}
	for _, run := range runs {
		result := PipelineResult{commandIndex: index, CopyCount: run.Count, stride: run.Stride}
		var buffer [1]Reservation
		reservations, err := appendReservations(e, buffer[:0], run.Result)
		if err == nil {
			result.Reservation = reservations[0]
			if !run.Result.Replayed {
				b.reserves.issuedTotal.Add(float64(int64(run.Count) * result.Reservation.CountNumbers()))
			}
		}
		result.Err = err
		b.results = append(b.results, result)
	}
	return nil
}
