package service

import (
	"cmp"
	"context"
	"encoding/base64"
	"slices"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// Imports records the numbers that another system issued.
type Imports struct{ executor *executor }

// Import records all rows or none. A dry run lists every invalid row.
func (i *Imports) Import(ctx context.Context, principal Principal, key string, request api.ImportRequest) (api.Import, error) {
	return i.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (api.Import, error) {
		err := validateListLength("rows", len(request.Rows), api.MaxImportRows)
		if err != nil {
			return api.Import{}, err
		}
		revision, err := e.readCurrentRevision()
		if err != nil {
			return api.Import{}, err
		}
		rows := parseImportRows(e, revision, &request)
		if len(rows.errors) > 0 && !request.DryRun {
			return api.Import{}, rows.errors[0]
		}
		operation := &fsm.Import{Sequence: key, Revision: revision.Serial, Rows: rows.valid, ExactScopes: request.ExactScopes}
		neighbourErrors, err := checkNeighbourNumbers(e, revision, operation)
		if err != nil {
			return api.Import{}, err
		}
		if request.DryRun {
			rows.rejectRows(e.principal, neighbourErrors)
			operation.Rows = rows.valid
			return previewImport(e, operation, rows, request.Attribution)
		}
		if len(neighbourErrors) > 0 {
			return api.Import{}, neighbourErrors[0]
		}
		output, err := e.submitForOutput(api.Attribution{Actor: request.Actor, Source: cmp.Or(request.Source, "import")}, operation)
		report := api.Import{Imported: output.Imported, Foreign: output.Foreign, Known: len(request.Rows) - output.Imported}
		if err != nil || report.Known == 0 {
			return report, err
		}
		report.IgnoredReferences, err = e.readSequence(func(view *fsm.View, sequence *fsm.Sequence) ([]int, error) {
			return view.ListIgnoredReferences(sequence, operation)
		})
		return report, markCommitted(err)
	})
}

// importRows is the rows of a request, divided into valid and invalid ones.
type importRows struct {
	valid []fsm.ImportRow
	// requestIndexes has each valid row's index in the request.
	requestIndexes []int
	// errors has an error for each invalid row, whose Item is its index in the request.
	errors []*Error
}

func (r *importRows) addError(requestIndex int, err error) {
	converted := ConvertError(err)
	converted.Item = &requestIndex
	r.errors = append(r.errors, converted)
}

// rejectRows moves rows from valid to errors. The Item of each of rowErrors is an
// index in valid, and they ascend.
func (r *importRows) rejectRows(principal Principal, rowErrors []*fsm.CommandError) {
	validCount := 0
	for index, requestIndex := range r.requestIndexes {
		if len(rowErrors) > 0 && *rowErrors[0].Item == index {
			r.addError(requestIndex, principal.redactError(rowErrors[0]))
			rowErrors = rowErrors[1:]
			continue
		}
		r.valid[validCount], r.requestIndexes[validCount] = r.valid[index], requestIndex
		validCount++
	}
	r.valid, r.requestIndexes = r.valid[:validCount], r.requestIndexes[:validCount]
}

// parseImportRows stops at the first invalid row, except in a dry run. It runs in a CPU slot.
func parseImportRows(e *execution, revision *fsm.Revision, request *api.ImportRequest) *importRows {
	lease := e.admission.NewLease(e.principal)
	defer lease.Close()
	lease.AcquireCPU()
	rows := &importRows{valid: make([]fsm.ImportRow, 0, len(request.Rows)), requestIndexes: make([]int, 0, len(request.Rows))}
	locator := newRowLocator(revision, e.node.Now(), request.Counts)
	locator.keepsUnmatched = request.KeepUnmatched
	var numbersByReference map[scopedReference]string
	if slices.ContainsFunc(request.Rows, func(row api.ImportRow) bool { return row.Reference != "" }) {
		numbersByReference = make(map[scopedReference]string, len(request.Rows))
	}
	for index := range request.Rows {
		row, err := parseImportRow(locator, &request.Rows[index], numbersByReference)
		if err != nil {
			rows.addError(index, err)
			if !request.DryRun {
				break
			}
			continue
		}
		if request.DryRun {
			row.Reference = "" // storing it would change no count, and only slow the dry run
		}
		rows.valid, rows.requestIndexes = append(rows.valid, row), append(rows.requestIndexes, index)
	}
	return rows
}

type scopedReference struct{ scope, reference string }

// parseImportRow adds the row's reference to numbersByReference.
func parseImportRow(locator *rowLocator, request *api.ImportRow, numbersByReference map[scopedReference]string) (fsm.ImportRow, error) {
	row, err := locator.locateImportRow(request)
	if err != nil || row.IsLast || request.Reference == "" {
		return row, err
	}
	reference := scopedReference{row.Scope, request.Reference}
	otherNumber, found := numbersByReference[reference]
	if found && otherNumber != request.Number {
		return row, NewInvalidError("reference", catalog.ImportReferenceRepeated(request.Reference, otherNumber))
	}
	numbersByReference[reference], row.Reference = request.Number, request.Reference
	return row, validateShortText("reference", request.Reference)
}

// previewImport returns the report of a dry run. operation.Rows must be rows.valid.
func previewImport(e *execution, operation *fsm.Import, rows *importRows, attribution api.Attribution) (api.Import, error) {
	err := validateAttribution(attribution)
	if err != nil {
		return api.Import{}, err
	}
	preview, err := e.runDryRun(func(state *fsm.DryRun) (fsm.ImportPreview, error) {
		lease := e.admission.NewLease(e.principal)
		defer lease.Close()
		lease.AcquireCPU()
		return state.PreviewImport(e.principal.tenant, operation)
	})
	if err != nil {
		return api.Import{}, err
	}
	rowCount := len(rows.valid) + len(rows.errors)
	report := api.Import{RowCounters: make([]int, rowCount), RowValues: make([]api.Value, rowCount), Imported: preview.ImportedCount}
	for index, requestIndex := range rows.requestIndexes {
		report.RowCounters[requestIndex], report.RowValues[requestIndex] = preview.RowCounters[index], api.Value(rows.valid[index].Value)
		if rows.valid[index].Width != 0 {
			report.OtherWidthRows = append(report.OtherWidthRows, requestIndex)
		}
	}
	for _, index := range preview.ForeignRows {
		report.RowCounters[rows.requestIndexes[index]] = api.ForeignRow
	}
	report.Counters = convertSlice(preview.Counters, func(counter fsm.ImportedCounter) api.ImportCounter {
		return api.ImportCounter{
			ID: base64.RawURLEncoding.EncodeToString([]byte(counter.ID)), Scope: counter.Scope, Per: convertVars(counter.Per),
			Period: counter.Period.String(), Last: convertValue(counter.Last), Claims: counter.IsPermuted, Range: convertRangeBounds(counter.Range),
		}
	})
	rows.rejectRows(e.principal, preview.RowErrors)
	report.Known = len(rows.valid) - report.Imported
	slices.SortFunc(rows.errors, func(a, b *Error) int { return *a.Item - *b.Item })
	for _, rowError := range rows.errors {
		index := *rowError.Item
		report.RowCounters[index], report.RowValues[index] = api.InvalidRow, 0
		report.Problems = append(report.Problems, api.ImportProblem{Row: index, Code: rowError.Code, Detail: rowError.Message.Localize(e.principal.language)})
	}
	return report, nil
}
