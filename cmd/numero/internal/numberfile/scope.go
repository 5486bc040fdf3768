package numberfile

import (
	"fmt"
	"strings"

	"example.com/numero/internal/lookalike"
)

// findLookalikeScopes returns a remark for each second spelling of a scope. It
// would get a counter of its own, which would repeat the numbers of the first.
func (f *File) findLookalikeScopes() []Remark {
	type scopeKey struct{ sequence, scope string }
	var remarks []Remark
	seen, firstRows := map[scopeKey]bool{}, map[scopeKey]*Row{}
	for index := range f.Rows {
		row := &f.Rows[index]
		if row.Scope == "" || seen[scopeKey{row.Sequence, row.Scope}] {
			continue
		}
		seen[scopeKey{row.Sequence, row.Scope}] = true
		folded := scopeKey{row.Sequence, strings.Join(strings.Fields(lookalike.Fold(row.Scope)), " ")}
		if first := firstRows[folded]; first != nil {
			remarks = append(remarks, Remark{row.Line, fmt.Sprintf(
				"the scope %+q looks like %+q on line %d; spell them alike, or if they are two scopes pass --exact-scopes", row.Scope, first.Scope, first.Line)})
		} else {
			firstRows[folded] = row
		}
	}
	return remarks
}
