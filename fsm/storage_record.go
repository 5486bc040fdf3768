package fsm

import (
	"encoding/binary"
	"encoding/hex"
	"iter"
	"strings"

	"example.com/numero/audit"
	"example.com/numero/internal/codec"
)

// RecordID identifies a ledger record permanently. IDs ascend in commit order. The
// time tells a record from one that a lost history had at the same position.
type RecordID struct {
	page pageID
	// index counts the records before it on the page, purged ones included.
	index int
}

// String returns the page number, the index and the time in fixed-width
// hexadecimal, so that the texts sort in commit order.
func (id RecordID) String() string {
	var number, index, time [8]byte
	binary.BigEndian.PutUint64(number[:], uint64(id.page.number))
	binary.BigEndian.PutUint64(index[:], uint64(id.index))
	binary.BigEndian.PutUint64(time[:], uint64(id.page.time))
	text := hex.AppendEncode(make([]byte, 0, 32), number[2:])
	text = hex.AppendEncode(append(text, '-'), index[6:])
	return string(hex.AppendEncode(append(text, '-'), time[2:]))
}

// parseRecordID is the inverse of RecordID.String.
func parseRecordID(text string) (id RecordID, ok bool) {
	data, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	if err != nil || len(data) != 6+2+6 {
		return id, false
	}
	id.page.number = int64(binary.BigEndian.Uint64(data) >> 16)
	id.index = int(binary.BigEndian.Uint16(data[6:]))
	id.page.time = int64(binary.BigEndian.Uint64(data[6:]) << 16 >> 16)
	return id, id.String() == text
}

func (id RecordID) isAfter(other RecordID) bool {
	return id.page.number > other.page.number || id.page.number == other.page.number && id.index > other.index
}

func (id *RecordID) pack(p *packer) {
	p.Integer(&id.page.number)
	p.Integer(&id.page.time)
	p.Integer(&id.index)
}

// Record is one entry of the ledger.
type Record struct {
	Kind        Kind
	Allocation  Allocation // an event has only the revision, and its scope's tag as Counter
	Reference   string
	Holder      string
	Reason      string
	Attribution Attribution
	Erased      bool
	// preservedHash keeps the record's leaf in its audit tree unchanged. It is the
	// details hash of an erased record, and the leaf hash of a purged one.
	preservedHash *audit.Hash

	// These are filled in when the record is read.
	ID       RecordID
	Time     int64
	Scope    string
	Revision *Revision

	passedClaims []int64 // claims, aligned to the step or not, that index spans must exclude
	// run is set if the stored record represents several, which differ only in their
	// values. Its Allocation then spans them all. No reader sees such a record.
	run recordRun
}

// recordRun is count records, each with values that are stride above the last one's.
type recordRun struct {
	count  int
	stride int64
}

// recordFlags ends the fields that every record has, and says which follow.
// Format 1 has only recordIsErased.
type recordFlags uint8

const (
	recordIsErased recordFlags = 1 << iota
	recordHasTokenID
	recordHasPreservedHash
	recordIsRun
	allRecordFlags = recordIsErased | recordHasTokenID | recordHasPreservedHash | recordIsRun
)

func (r *Record) getFlags() (flags recordFlags) {
	if r.Erased {
		flags |= recordIsErased
	}
	if r.Attribution.TokenID != 0 {
		flags |= recordHasTokenID
	}
	if r.preservedHash != nil {
		flags |= recordHasPreservedHash
	}
	if r.run.count > 0 {
		flags |= recordIsRun
	}
	return flags
}

func (r *Record) pack(p *packer) {
	p.Integer(&r.Kind)
	r.Allocation.packValues(p)
	p.Text(&r.Reference)
	p.Text(&r.Holder)
	p.Text(&r.Reason)
	r.Attribution.pack(p)
	flags := r.getFlags()
	p.Integer(&flags)
	if p.Decoding {
		p.Failed = p.Failed || flags&^allRecordFlags != 0
		r.Erased = flags&recordIsErased != 0
		r.Attribution.TokenID = 0
		r.preservedHash = nil
		r.run = recordRun{}
	}
	if flags&recordHasTokenID != 0 {
		p.Integer(&r.Attribution.TokenID)
	}
	if flags&recordHasPreservedHash != 0 {
		if p.Decoding {
			r.preservedHash = new(audit.Hash)
		}
		p.Fixed(r.preservedHash[:])
	}
	if flags&recordIsRun != 0 {
		p.Integer(&r.run.count)
		p.Integer(&r.run.stride)
	}
}

// iteratePageRecords yields a page's records, purged ones included, reusing one
// Record. Whatever rewrites a page must keep every record, in order.
func iteratePageRecords(k key, data []byte) iter.Seq[*Record] {
	return func(yield func(*Record) bool) {
		p := newDecoder(data)
		page := parsePageID(k)
		var r Record
		for index := 0; p.Input != ""; {
			r.ID = RecordID{page, index}
			r.Time = page.time
			r.Allocation.Sequence = k.parseSequenceID()
			r.pack(&p)
			if p.Failed {
				check(codec.ErrMalformed)
			}
			index += max(r.run.count, 1)
			if !r.expandRun(yield) {
				return
			}
		}
	}
}

// expandRun yields each record that a stored record represents, in r itself.
func (r *Record) expandRun(yield func(*Record) bool) bool {
	run := r.run
	if run.count == 0 {
		return yield(r)
	}
	next := *r
	next.run = recordRun{}
	next.Allocation.Last -= int64(run.count-1) * run.stride
	for range run.count {
		*r = next // the consumer may have modified it
		if !yield(r) {
			return false
		}
		next.ID.index++
		next.Allocation.First += run.stride
		next.Allocation.Last += run.stride
	}
	return true
}
