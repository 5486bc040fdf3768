package fsm

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"strconv"
	"time"

	"example.com/numero/audit"
	"example.com/numero/rule"
)

// kindPurged replaces a record whose scope was deleted. It keeps the record's
// position, date and leaf hash, and no read returns it.
const kindPurged Kind = 63

// String returns the id as the API shows it, or "" for a caller without a stored token.
func (id TokenID) String() string {
	if id == 0 {
		return ""
	}
	return fmt.Sprintf("%016x", uint64(id))
}

// GetDate returns the document date of a record, or "" if it has none. A number
// that was read back from its text may determine no date.
func (r *Record) GetDate() string {
	if !r.Kind.HasNumbers() || r.Kind == KindClaimed || r.Allocation.At <= 0 {
		return ""
	}
	return r.Allocation.At.Day().String()
}

// leafBuilder converts ledger records to the leaves of their audit trees. Its
// output for a stored record must never change.
type leafBuilder struct {
	*state
	hasher audit.LeafHasher
	leaf   audit.Record
	buffer []byte
	// The texts of the last leaf were formatted from these, and most repeat.
	lastTime    int64
	lastTokenID TokenID
}

// buildLeaf returns the leaf of a record that is not purged, without the text of
// its scope. It is valid until the next call.
func (s *leafBuilder) buildLeaf(r *Record, period string) *audit.Record {
	leaf, allocation := &s.leaf, &r.Allocation
	if leaf.Time == "" || r.Time != s.lastTime {
		leaf.Time, s.lastTime = time.UnixMilli(r.Time).UTC().Format(audit.TimeLayout), r.Time
	}
	if r.Attribution.TokenID != s.lastTokenID {
		leaf.CallerID, s.lastTokenID = r.Attribution.TokenID.String(), r.Attribution.TokenID
	}
	leaf.ID = r.ID.String()
	leaf.Kind = r.Kind.String()
	leaf.Period = period
	leaf.Date = r.GetDate()
	leaf.Caller = audit.NormalizeLineBreaks(r.Attribution.Caller)
	leaf.Revision = strconv.FormatUint(uint64(allocation.Revision), 10)
	leaf.Scope, leaf.ScopeDigest = "", string(allocation.Counter.getScopeID()[1:])
	leaf.Vars = s.formatVars(allocation.Vars)
	leaf.Reference = audit.NormalizeLineBreaks(r.Reference)
	leaf.Holder = audit.NormalizeLineBreaks(r.Holder)
	leaf.Reason = audit.NormalizeLineBreaks(r.Reason)
	leaf.Actor = audit.NormalizeLineBreaks(r.Attribution.Actor)
	leaf.Source = audit.NormalizeLineBreaks(r.Attribution.Source)
	leaf.Rows = s.appendRows(leaf.Rows[:0], r)
	leaf.DetailsHash = r.preservedHash
	// An export reveals the salts of intact records, and no salt can be derived from another.
	s.buffer = append(append(append(s.buffer[:0], s.meta.Seed...), "salt"...), leaf.ID...)
	salt := sha256.Sum256(s.buffer)
	leaf.Salt = audit.Salt(salt[:])
	return leaf
}

// formatVars returns a JSON object, or "" if there are no variables.
func (s *leafBuilder) formatVars(vars []rule.Var) string {
	if len(vars) == 0 {
		return ""
	}
	s.buffer = s.buffer[:0]
	separator := byte('{')
	for _, variable := range vars {
		// AppendQuote reports invalid UTF-8, and replaces it.
		s.buffer, _ = jsontext.AppendQuote(append(s.buffer, separator), variable.Name)
		s.buffer, _ = jsontext.AppendQuote(append(s.buffer, ':'), variable.Text)
		separator = ','
	}
	return string(append(s.buffer, '}'))
}

func (s *leafBuilder) appendRows(rows []audit.Row, r *Record) []audit.Row {
	if !r.Kind.HasValues() {
		return append(rows, audit.Row{Count: "0"})
	}
	allocation := &r.Allocation
	revision := s.sequences.getRevision(allocation.Sequence, allocation.Revision)
	if !r.Kind.HasNumbers() {
		return append(rows, audit.Row{
			Count: strconv.FormatInt(revision.CountValues(allocation), 10),
			First: strconv.FormatInt(allocation.First, 10),
			Last:  strconv.FormatInt(allocation.Last, 10),
		})
	}
	printer := revision.NewPrinter(allocation)
	for value := range revision.IterateValues(allocation) {
		s.buffer = printer.Append(s.buffer[:0], value)
		valueText := strconv.FormatInt(value, 10)
		rows = append(rows, audit.Row{Number: string(s.buffer), Count: "1", First: valueText, Last: valueText})
	}
	return rows
}

// computeLeafHash also returns the work that it did, in units of stepBudget.
func (s *leafBuilder) computeLeafHash(r *Record, period string) (hash audit.Hash, work int) {
	const rowsPerUnit = 8
	if r.Kind == kindPurged {
		return *r.preservedHash, 1
	}
	leaf := s.buildLeaf(r, period)
	return s.hasher.ComputeLeafHash(leaf), 1 + len(leaf.Rows)/rowsPerUnit
}

// preserveLeaf must be called before erasure changes a stored record, so that its
// leaf stays the same. Erasure may then blank the record's variables, numbers,
// reference, holder, reason, actor and source. It returns the work that it did.
func (s *leafBuilder) preserveLeaf(r *Record) (work int) {
	if !s.meta.indexesLedgerPages() || r.preservedHash != nil {
		return 0
	}
	date, found := s.dates.getDocumentDate(r)
	if !found {
		return 0
	}
	_, work = s.computeLeafHash(r, date.period)
	r.preservedHash = new(s.hasher.ComputeDetailsHash(&s.leaf))
	if !r.Allocation.Counter.hasPeriod() {
		r.Allocation.At = date.at // which was read from the reason
	}
	return work
}

// purgeRecord replaces a stored record by what must remain of it on its page. It
// returns the work that it did.
func (s *leafBuilder) purgeRecord(r *Record) (work int) {
	purged := Record{Kind: kindPurged, Erased: true}
	purged.Allocation = Allocation{Sequence: r.Allocation.Sequence, Revision: r.Allocation.Revision, Counter: emptyTag}
	if date, found := s.dates.getDocumentDate(r); found {
		var hash audit.Hash
		hash, work = s.computeLeafHash(r, date.period)
		purged.preservedHash, purged.Allocation.At = &hash, date.at
	}
	if counter := r.Allocation.Counter; counter.hasPeriod() {
		purged.Allocation.Counter = emptyTag + emptyTag + counter[len(counter)-periodLen:]
	}
	*r = purged
	return work
}
