package loadgen

import "hash/maphash"

const (
	// maxSetWords bounds the memory of a numberSet at about 500 MB. A word holds up to 64 consecutive numbers.
	maxSetWords = 10_000_000
	// maxValueDigits is how many decimal digits always fit a uint64.
	maxValueDigits = 18
)

var hashSeed = maphash.MakeSeed()

// numberID identifies a number. value is its trailing digits, and series is a
// hash of the counter, the text before those digits and their count.
type numberID struct{ series, value uint64 }

// seriesKey is what numberID.series hashes.
type seriesKey struct {
	counter, digitCount int
	prefix              string
}

// Response collects the numbers of one response.
type Response struct {
	// Counter identifies the counter that the request used. Equal numbers of
	// different counters are no duplicates. Set it before adding numbers.
	Counter int

	count int
	ids   []numberID
	// closeConnection is set if the connection cannot carry another request.
	closeConnection bool
	// lastSeries is the hash of lastKey, which consecutive numbers share.
	lastKey    seriesKey
	lastSeries uint64
}

func (r *Response) reset() { r.Counter, r.count, r.ids, r.closeConnection = 0, 0, r.ids[:0], false }

// AddNumber adds a number by its text.
func (r *Response) AddNumber[Text string | []byte](text Text) {
	value, digitCount := ParseTrailingDigits(text)
	prefix := text[:len(text)-digitCount]
	if r.lastSeries == 0 || r.lastKey.counter != r.Counter || r.lastKey.digitCount != digitCount || r.lastKey.prefix != string(prefix) {
		r.lastKey = seriesKey{r.Counter, digitCount, string(prefix)}
		r.lastSeries = maphash.Comparable(hashSeed, r.lastKey)
	}
	r.count++
	r.ids = append(r.ids, numberID{r.lastSeries, value})
}

// AddValue adds a number that is a bare integer.
func (r *Response) AddValue(value uint64) {
	r.count++
	r.ids = append(r.ids, numberID{uint64(r.Counter), value})
}

// AddRead counts a read as one number, with no check for duplicates.
func (r *Response) AddRead() { r.count++ }

// ParseTrailingDigits returns the value of up to 18 decimal digits at the end of text, and their count.
func ParseTrailingDigits[Text string | []byte](text Text) (value uint64, digitCount int) {
	for scale := uint64(1); digitCount < min(len(text), maxValueDigits); scale *= 10 {
		digit := text[len(text)-1-digitCount] - '0'
		if digit > 9 {
			break
		}
		value += uint64(digit) * scale
		digitCount++
	}
	return value, digitCount
}

// numberSet is a sparse bitmap of numbers. The zero value is empty.
type numberSet struct {
	// words is keyed by series and value/64. The word at currentKey is in currentBits until another is used.
	words       map[numberID]uint64
	currentKey  numberID
	currentBits uint64
}

// add inserts id. Once the set is full, it neither stores nor checks a number of a new word.
func (s *numberSet) add(id numberID) (isDuplicate, isChecked bool) {
	key := numberID{id.series, id.value / 64}
	if s.words == nil {
		s.words, s.currentKey = map[numberID]uint64{}, key
	}
	if key != s.currentKey {
		s.words[s.currentKey] = s.currentBits
		bits, exists := s.words[key]
		if !exists && len(s.words) >= maxSetWords {
			return false, false
		}
		s.currentKey, s.currentBits = key, bits
	}
	bit := uint64(1) << (id.value % 64)
	isDuplicate = s.currentBits&bit != 0
	s.currentBits |= bit
	return isDuplicate, true
}
