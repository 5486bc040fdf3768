package fsm

import (
	"crypto/sha256"
	"encoding/binary"

	"example.com/numero/rule"
)

// table is the first byte of a stored key. The comment of each constant lists the remaining key fields.
type table byte

const (
	tableMeta        table = 'M' // nothing
	tableSession     table = 'O' // session
	tableTenant      table = 'T' // name
	tableToken       table = 'K' // token id
	tableJob         table = 'J' // job number
	tableJobQueue    table = 'Q' // queue, job number
	tableFinishedJob table = 'F' // slot
	tableClockMark   table = 'C' // time of the replicated clock
	tableLeaderRun   table = 'L' // index after the last entry of the previous leader process
	tableExpiry      table = 'E' // time, the key of a hold
	tableIdempotency table = 'I' // generation, tenant, digest of an idempotency key or of its group
	tableSequence    table = 's' // tenant, key
	tableNamespace   table = 'n' // tenant, name
	tableRevision    table = 'r' // sequence, revision
	tableUsage       table = 'u' // sequence
	tableActivity    table = 'a' // sequence, hour
	tableRetention   table = 'x' // sequence
	tableRefusal     table = 'f' // sequence, slot
	tableScope       table = 'p' // sequence, scope
	tableClosedScope table = 'b' // sequence, first open day, scope
	tableLookalike   table = 'i' // sequence, folded scope or series
	tableCounter     table = 'c' // sequence, counter
	tableClaim       table = 'k' // sequence, counter, value
	tableIndex       table = 'v' // sequence, counter, first value
	tableGap         table = 'g' // sequence, counter, first value
	tableLedger      table = 'l' // sequence, time, page number
	tableReference   table = 'd' // sequence, digest of scope and reference
	tableHold        table = 'h' // sequence, digest of scope and number
	tableHoldCount   table = 'w' // tenant, token id
	tableHolder      table = 'j' // sequence, digest of counter, holder and variables

	tableRange         table = 'G' // sequence, scope, restart count
	tableForeignNumber table = 'N' // sequence, scope, value

	tableDate              table = 'y' // sequence, document day, page number, time
	tableFeed              table = 'e' // tenant, page number
	tableFeedTrim          table = 'z' // sequence
	tableUnhashed          table = 'm' // sequence, period name, document day
	tableTree              table = 't' // sequence, period name
	tableCheckpoint        table = 'q' // sequence, period name, page number
	tableCheckpointRequest table = 'R' // sequence
	tableAuditLog          table = 'A' // serial
	tableTenantAuditLog    table = 'B' // digest of the tenant's name, serial
)

// tenantTables are the tables whose keys continue with the tenant id, as a SequenceID does.
var tenantTables = []table{
	tableSequence, tableNamespace, tableRevision, tableUsage, tableActivity, tableRetention, tableRefusal, tableScope,
	tableClosedScope, tableLookalike, tableCounter, tableClaim, tableIndex, tableGap, tableLedger, tableReference, tableHold, tableHolder, tableHoldCount,
	tableRange, tableForeignNumber,
	tableDate, tableFeed, tableFeedTrim, tableUnhashed, tableTree, tableCheckpoint,
}

// SequenceID is a tenant id followed by the sequence's serial within the tenant. Neither is reused.
type SequenceID uint64

func (id SequenceID) getTenantID() uint32 { return uint32(id >> 32) }

// key is a stored key or a key prefix. Its methods never change the receiver.
type key string

// sequencePrefixLen is the length of the result of table.getSequencePrefix.
const sequencePrefixLen = 1 + 8

func (t table) getPrefix() key                    { return key([]byte{byte(t)}) }
func (t table) getTenantPrefix(tenant uint32) key { return t.getPrefix().appendUint32(tenant) }
func (t table) getSequencePrefix(id SequenceID) key {
	return key(binary.BigEndian.AppendUint64([]byte{byte(t), sequencePrefixLen - 1: 0}[:1], uint64(id)))
}

func (k key) appendUint32(n uint32) key {
	return k + key(binary.BigEndian.AppendUint32(make([]byte, 0, 4), n))
}
func (k key) appendInt64(n int64) key {
	return k + key(binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(n)))
}
func (k key) appendDigest(d Digest) key { return k + key(d[:]) }

// parseLastInt64 decodes the last eight bytes of k, as appendInt64 wrote them.
func (k key) parseLastInt64() int64 { return int64(binary.BigEndian.Uint64([]byte(k[len(k)-8:]))) }

func (k key) parseSequenceID() SequenceID { return SequenceID(k[:sequencePrefixLen].parseLastInt64()) }

// getSuccessor returns the smallest key that is greater than k.
func (k key) getSuccessor() key { return k + "\x00" }

// getUpperBound returns the smallest key that is greater than every key with prefix k. A table's byte is never 0xff.
func (k key) getUpperBound() key {
	for k[len(k)-1] == 0xff {
		k = k[:len(k)-1]
	}
	return k[:len(k)-1] + key([]byte{k[len(k)-1] + 1})
}

// Digest replaces caller-supplied text in keys, so that the text can be erased.
type Digest [16]byte

// computeDigest hashes parts with length prefixes, so that the encoding is unambiguous.
func computeDigest(parts ...string) Digest {
	input := make([]byte, 0, 128)
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	return Digest(sum[:len(Digest{})])
}

// tagLen is the length of a non-empty tag. Texts whose tags collided would share a counter, which
// causes no duplicate.
const tagLen = 1 + 12

const emptyTag = "\x00"

func computeTag(parts ...string) string {
	d := computeDigest(parts...)
	return "\x01" + string(d[:tagLen-1])
}

func getFirstTag(s string) string {
	if s == "" || s[0] == 0 || len(s) < tagLen {
		return emptyTag
	}
	return s[:tagLen]
}

// scopeID is the tag of a scope.
type scopeID string

func getScopeID(scope string) scopeID {
	if scope == "" {
		return emptyTag
	}
	return scopeID(computeTag(scope))
}

// CounterID identifies a counter within a sequence: the tag of its scope, its series tag (see
// getSeriesTag), its kind of reset, and the ordinal of its period. No CounterID is a prefix of
// another.
type CounterID string

// periodLen is the length of the suffix of a CounterID that identifies the period.
const periodLen = 1 + 4

func (r *Revision) newCounterID(scope scopeID, per []rule.Var, period rule.Period) CounterID {
	perTag := r.getSeriesTag(per)
	id := append(append(make([]byte, 0, 2*tagLen+periodLen), scope...), perTag...)
	return CounterID(binary.BigEndian.AppendUint32(append(id, byte(period.Reset)), period.GetOrdinal()))
}

func (c CounterID) getScopeID() scopeID { return scopeID(getFirstTag(string(c))) }

// getSeriesPrefix returns the prefix that c shares with the counters of other periods.
func (c CounterID) getSeriesPrefix() key { return key(c[:len(c)-periodLen]) }

func (c CounterID) getPeriod() rule.Period {
	tail := []byte(c[len(c)-periodLen:])
	return rule.GetPeriodByOrdinal(rule.Reset(tail[0]), binary.BigEndian.Uint32(tail[1:]))
}
