package audit

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"

	"golang.org/x/mod/sumdb/tlog"
)

// Record is one leaf: a ledger record, with its fields as the text of
// records.csv. The encoding of leaves is permanent, because checkpoints that
// were signed long ago must still verify.
//
//	details hash = SHA-256(salt, scope digest, vars, reference, holder, reason, actor, source, each number)
//	leaf hash    = tlog.RecordHash(details hash, id, time, kind, period, date, caller, caller_id, revision,
//	                               and the count, first and last of each row)
//
// Each text is preceded by its length as a varint. Erasure discards the details
// and the salt and keeps the details hash, so the leaf hash does not change and
// a guess at the details cannot be tested.
type Record struct {
	ID, Time, Kind, Period, Date, Caller, CallerID, Revision string

	// Scope is not hashed. ScopeDigest is, and must be ComputeScopeDigest(Scope).
	Scope, ScopeDigest                             string
	Vars, Reference, Holder, Reason, Actor, Source string

	// Rows has one row for each number of the record, or one row if it has none.
	Rows []Row

	// Salt is set if the details are present, and DetailsHash if they are erased.
	Salt        Salt
	DetailsHash *Hash
}

// Row is what differs between the rows of one Record.
type Row struct{ Number, Count, First, Last string }

// Salt is an unpredictable value that is particular to one record.
type Salt [16]byte

// ComputeScopeDigest returns the digest by which the ledger refers to a scope.
func ComputeScopeDigest(scope string) string {
	const digestLength = 12
	if scope == "" {
		return ""
	}
	sum := sha256.Sum256(appendTexts(nil, scope))
	return string(sum[:digestLength])
}

// NormalizeLineBreaks replaces CR and CRLF by LF. A Record's free text must be
// in this form, because CSV readers do not preserve carriage returns.
func NormalizeLineBreaks(text string) string {
	if !strings.Contains(text, "\r") {
		return text
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
}

// LeafHasher hashes records, and reuses one buffer. The zero value is ready to use.
type LeafHasher struct{ buffer []byte }

// ComputeDetailsHash returns the hash that erasure leaves of a record's details.
func (h *LeafHasher) ComputeDetailsHash(r *Record) Hash {
	if r.DetailsHash != nil {
		return *r.DetailsHash
	}
	h.buffer = append(h.buffer[:0], r.Salt[:]...)
	h.buffer = appendTexts(h.buffer, r.ScopeDigest, r.Vars, r.Reference, r.Holder, r.Reason, r.Actor, r.Source)
	for i := range r.Rows {
		h.buffer = appendTexts(h.buffer, r.Rows[i].Number)
	}
	return sha256.Sum256(h.buffer)
}

// ComputeLeafHash returns the hash of a record in the tree.
func (h *LeafHasher) ComputeLeafHash(r *Record) Hash {
	detailsHash := h.ComputeDetailsHash(r)
	h.buffer = append(h.buffer[:0], detailsHash[:]...)
	h.buffer = appendTexts(h.buffer, r.ID, r.Time, r.Kind, r.Period, r.Date, r.Caller, r.CallerID, r.Revision)
	for i := range r.Rows {
		row := &r.Rows[i]
		h.buffer = appendTexts(h.buffer, row.Count, row.First, row.Last)
	}
	return tlog.RecordHash(h.buffer)
}

func appendTexts(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst
}
