package api

// ImportRow is a number that another system issued, or the Last value of one
// of its counters. Date and Vars pick the counter for Last.
type ImportRow struct {
	Number    string            `json:"number,omitempty"`
	Last      *Value            `json:"last,omitempty"`
	Scope     string            `json:"scope,omitempty"`
	Date      string            `json:"date,omitempty"`
	Reference string            `json:"reference,omitempty"`
	Vars      map[string]string `json:"vars,omitempty"`
}

// ImportRequest is the body of POST /v1/sequences/{key}/import. One bad row
// refuses the request, unless DryRun, which lists them all. Rows may come in
// any order and again.
type ImportRequest struct {
	Rows   []ImportRow `json:"rows"`
	DryRun bool        `json:"dry_run,omitzero"`
	// Counts makes each Last a count of issued numbers, which stands for the
	// value start + (Last-1) * step.
	Counts bool `json:"counts,omitzero"`
	// ExactScopes allows new scopes that look like existing ones, or like each other.
	ExactScopes bool `json:"exact_scopes,omitzero"`
	// KeepUnmatched records a number that does not match the format as a foreign
	// number, which moves no counter, instead of refusing it.
	KeepUnmatched bool `json:"keep_unmatched,omitzero"`
	Attribution
}

// Import says what an ImportRequest changed, or would.
type Import struct {
	Imported int `json:"imported"`
	// Known counts the rows that change nothing, being on record already.
	Known int `json:"known"`
	// Foreign counts the imported rows that became foreign numbers. A dry run leaves it 0.
	Foreign int `json:"foreign,omitzero"`
	// IgnoredReferences has the indexes of the rows whose reference does not lead to
	// their number, which was on record without it. A dry run does not set it.
	IgnoredReferences []int `json:"ignored_references,omitempty"`
	// The rest is set by a dry run only.
	Counters []ImportCounter `json:"counters,omitempty"`
	// RowCounters gives each row's index in Counters, or InvalidRow or ForeignRow.
	RowCounters []int   `json:"row_counters,omitempty"`
	RowValues   []Value `json:"row_values,omitempty"`
	// OtherWidthRows lists the rows whose values have other padding than the format prints.
	OtherWidthRows []int           `json:"other_width_rows,omitempty"`
	Problems       []ImportProblem `json:"problems,omitempty"`
}

// The values of Import.RowCounters for rows that lie on no counter.
const (
	InvalidRow = -1
	ForeignRow = -2
)

// ImportCounter is a counter that an import touches.
type ImportCounter struct {
	// ID is the same in every request for the same counter of the sequence.
	ID     string            `json:"id"`
	Scope  string            `json:"scope,omitempty"`
	Per    map[string]string `json:"per,omitempty"`
	Period string            `json:"period"`
	Last   *Value            `json:"last,omitempty"`
	Range  *RangeBounds      `json:"range,omitempty"`
	// Claims is true when the numbers become claims and the counter stays.
	Claims bool `json:"claims,omitzero"`
}

// ImportProblem is a row that cannot be imported.
type ImportProblem struct {
	Row    int    `json:"row"`
	Code   Code   `json:"code"`
	Detail string `json:"detail"`
}
