package rule

import (
	"slices"
	"strings"

	"example.com/numero/internal/catalog"
)

// Limits of a definition, in characters.
const (
	MaxFormatLength = 256
	MaxNumberLength = 1024
	maxWidth        = 64
	maxNameLength   = 64
)

// Spec is the part of a definition that decides what a sequence prints. The
// caller fills in the defaults of Start, Step, FiscalStartMonth and MaxLength.
type Spec struct {
	Format           string             `cbor:"1,keyasint,omitempty"`
	Reset            Reset              `cbor:"2,keyasint,omitempty"`
	SundayWeeks      bool               `cbor:"3,keyasint,omitempty"`
	FiscalStartMonth int                `cbor:"4,keyasint,omitempty"`
	Start            int64              `cbor:"5,keyasint,omitempty"`
	Step             int64              `cbor:"6,keyasint,omitempty"`
	Max              *int64             `cbor:"7,keyasint,omitzero"`
	Overflow         Overflow           `cbor:"8,keyasint,omitempty"`
	AllowRepeats     bool               `cbor:"9,keyasint,omitempty"`
	Vars             map[string]VarSpec `cbor:"10,keyasint,omitempty"`
	Per              []string           `cbor:"11,keyasint,omitempty"`
	MaxLength        int                `cbor:"12,keyasint,omitempty"`
	// Defaults holds the format's non-ASCII defaults as Normalized folded them,
	// so that Compile needs no Unicode table.
	Defaults []Var `cbor:"13,keyasint,omitempty"`
	// Alphabet lists the characters of {seq:N:custom} or {random:N:custom}, from zero up.
	Alphabet string `cbor:"14,keyasint,omitempty"`
	// FiscalStartDay is the day of FiscalStartMonth on which a fiscal year starts. Normalized stores 1 as 0.
	FiscalStartDay int `cbor:"15,keyasint,omitempty"`
	// DayStartMinute is the minute after midnight at which the document date changes.
	DayStartMinute int `cbor:"16,keyasint,omitempty"`
	// Ranges is set if values come only from granted ranges.
	Ranges bool `cbor:"17,keyasint,omitempty"`
}

// VarSpec says what a variable may hold. Lengths count characters.
type VarSpec struct {
	Length    int    `cbor:"1,keyasint,omitempty"`
	MaxLength int    `cbor:"2,keyasint,omitempty"`
	Charset   string `cbor:"3,keyasint,omitempty"`
	// Values lists the allowed values, if it is not empty.
	Values []string `cbor:"4,keyasint,omitempty"`
}

// Reset says how long a counter lasts. The numbers are stored.
type Reset uint8

// The reset periods. Auto takes the finest, down to Daily, that the printed date identifies.
const (
	Auto         Reset = 0
	Never        Reset = 1
	Daily        Reset = 2
	Weekly       Reset = 3
	Monthly      Reset = 4
	Quarterly    Reset = 5
	Yearly       Reset = 6
	FiscalYearly Reset = 7
	Hourly       Reset = 8

	// LastReset is the highest of these numbers.
	LastReset = Hourly
)

var resetNames = []string{
	Auto: "auto", Never: "never", Daily: "daily", Weekly: "weekly", Monthly: "monthly",
	Quarterly: "quarterly", Yearly: "yearly", FiscalYearly: "fiscal_yearly", Hourly: "hourly",
}

func (r Reset) String() string { return getName(resetNames, r) }

// ParseReset reads a reset's name. The empty name is Auto.
func ParseReset(name string) (Reset, error) { return parseName[Reset]("reset", resetNames, name) }

// Overflow says what happens past Max. The numbers are stored.
type Overflow uint8

// The overflow strategies.
const (
	OverflowError  Overflow = 0
	OverflowExtend Overflow = 1
	OverflowWrap   Overflow = 2
)

var overflowNames = []string{OverflowError: "error", OverflowExtend: "extend", OverflowWrap: "wrap"}

func (o Overflow) String() string { return getName(overflowNames, o) }

// ParseOverflow reads a strategy's name. The empty name is OverflowError.
func ParseOverflow(name string) (Overflow, error) {
	return parseName[Overflow]("overflow", overflowNames, name)
}

func getName[T ~uint8](names []string, value T) string {
	if int(value) >= len(names) {
		return "unknown"
	}
	return names[value]
}

func parseName[T ~uint8](field string, names []string, name string) (T, error) {
	if name == "" {
		return 0, nil
	}
	i := slices.Index(names, name)
	if i < 0 {
		return 0, newDefinitionError(field, catalog.SpecUnknownName(name, strings.Join(names, ", ")))
	}
	return T(i), nil
}

// Normalized does the work on a definition that needs Unicode tables, and gives
// equal definitions equal Specs. The receiving node calls it before Compile.
func (s Spec) Normalized() (Spec, error) {
	if message, found := findInvalidCharacter(s.Format); found {
		return Spec{}, newFormatError(message)
	}
	parts, err := parseFormat(s.Format)
	if err != nil {
		return Spec{}, explainFullWidth(s.Format, err)
	}
	s.Defaults = nil
	for _, p := range parts {
		if p.kind == variablePart && !isASCII(p.variable.defaultValue.Text) {
			s.Defaults = append(s.Defaults, foldVar(p.variable.name, p.variable.defaultValue.Text))
		}
	}
	s.Per = slices.Compact(slices.Sorted(slices.Values(s.Per)))
	if s.FiscalStartDay == 1 {
		s.FiscalStartDay = 0
	}
	s.Vars, err = normalizeVarSpecs(s.Vars)
	return s, err
}
