package fsm

import (
	"encoding/binary"
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// applyEntry applies one log entry. It reports whether the entry held a verify command.
func (s *state) applyEntry(index uint64, data []byte) (batchResults []BatchResult, hasVerify bool) {
	e := must(parseEntry(data))
	previousIndex := s.meta.Applied
	s.beginEntry(index, &e)
	if s.meta.hasLogPosition() {
		s.advanceLogPosition(previousIndex, e.leaderRun, data)
	}
	batchResults = make([]BatchResult, len(e.batches))
	for i := range e.batches {
		hasVerify = s.applyBatch(&e.batches[i], &batchResults[i]) || hasVerify
	}
	s.ledger.closePages()
	s.idempotency.closeKeyGroups()
	return batchResults, hasVerify
}

// beginEntry applies the entry's format, clocks, zone offsets and seed.
func (s *state) beginEntry(index uint64, e *entry) {
	s.meta.Applied = index
	s.now = e.now
	if e.format > s.meta.Format {
		s.upgradeToFormat2()
	} else if s.meta.hasReplicatedClock() {
		s.advanceClock(e.elapsedMicros)
	}
	s.offsets = e.offsets
	if s.meta.storesZoneOffsets() {
		if len(e.offsets) > 0 {
			s.meta.ZoneOffsets = e.offsets
		}
		s.offsets = s.meta.ZoneOffsets
	}
	if s.meta.Seed == nil && len(e.seed) == seedLen {
		s.meta.Seed = e.seed
	}
}

// applyBatch applies a batch at most once: a resent batch gets its first results,
// and one that its session has since superseded is dropped.
func (s *state) applyBatch(batch *Batch, result *BatchResult) (hasVerify bool) {
	result.Session, result.Serial = batch.Session, batch.Serial
	k := tableSession.getPrefix() + key(batch.Session[:])
	switch last := s.sessions.cache.get(k); {
	case last == nil || batch.Serial > last.value.serial:
		if last == nil {
			s.sessions.registerSession()
		}
		result.Results, hasVerify = s.applyCommands(batch.Commands)
		s.sessions.cache.set(k, sessionRecord{serial: batch.Serial, index: s.meta.Applied, results: result.Results})
	case batch.Serial == last.value.serial:
		result.Results = last.value.results
	default:
		result.Dropped = true
	}
	result.Written = s.meta.Written
	return hasVerify
}

func (s *state) applyCommands(commands [][]byte) (results [][]byte, hasVerify bool) {
	results = make([][]byte, len(commands))
	encoder := newEncoder(make([]byte, 0, 40*len(commands)))
	for i, data := range commands {
		start := len(encoder.Output)
		data, copyCount, isRepeat := splitRepeat(data)
		command := must(s.decoder.decodeCommand(data))
		switch command.Operation.(type) {
		case *barrier:
		case *verify:
			hasVerify = true
			encoder.Output = binary.BigEndian.AppendUint64(encoder.Output, s.meta.Applied)
		default:
			s.meta.Written, s.meta.WrittenAt = s.meta.Applied, s.now
			if isRepeat {
				encoder.Output = s.applyRepeat(encoder.Output, command, copyCount)
				break
			}
			var result Result
			if s.isPreparedForFormat1(command, GetCommandFormat(data)) {
				result.Error = newStaleError()
			} else {
				result = s.applyCommand(command)
			}
			result.Error = s.convertErrorForStorage(result.Error)
			result.pack(&encoder)
		}
		results[i] = slices.Clip(encoder.Output[start:])
	}
	return results, hasVerify
}

func (s *state) applyCommand(c *Command) Result {
	if c.Token != 0 {
		token := s.tokens.set.get(c.Token)
		if token == nil || token.IsExpired(s.now) {
			return newErrorResult(newError(errorcode.Unauthenticated, catalog.TokenNotLive()))
		}
		if failure := checkScopes(c.Operation, token.Scopes); failure != nil {
			return newErrorResult(failure)
		}
	}
	code := c.Operation.opcode()
	if seal := s.meta.Seal; seal != nil && seal.rejectsRepairs() && operationKinds[code].sealPolicy != allowedUnderAnySeal {
		return newErrorResult(seal.newSealedError())
	}
	if code != opReserve {
		s.flushPendingWrites() // every other operation may scan
	}
	if s.meta.recordsTokenIDs() {
		c.Attribution.TokenID = c.Token
	}
	s.counters.work = commandWork{}
	if audited, isAudited := c.Operation.(auditedOperation); isAudited {
		return s.applyAudited(audited, c)
	}
	return c.Operation.apply(s, c)
}
