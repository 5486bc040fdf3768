package migrate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/numero/api"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/numberfile"
)

// Pending is how many rows Import sends.
func (p *Plan) Pending() int {
	rows := 0
	for _, s := range p.sequences {
		rows += len(s.rows) + len(s.claims) + len(s.foreignRows)
	}
	return rows
}

// Tally counts the rows that an import recorded, and those that were on record.
type Tally struct {
	Imported int `json:"imported"`
	Known    int `json:"known"`
	// IgnoredReferences are the rows whose number was on record without their reference.
	IgnoredReferences []numberfile.Remark `json:"ignored_references,omitempty"`
}

// Import carries the plan out. It sends the highest value of every counter
// first, so that from then on no number of the file is issued, even if the
// import is cut off; then the rest, a few requests at a time. It counts up to an error too.
func (p *Plan) Import(ctx context.Context, c *client.Client, by api.Attribution, progress Progress) (Tally, error) {
	var tally Tally
	if len(p.Problems) > 0 {
		return tally, errors.New("the file has problems")
	}
	for _, highest := range []bool{true, false} {
		for _, s := range p.sequences {
			var part []locatedRow
			for i, row := range s.rows {
				if isHighest := i == len(s.rows)-1 || s.rows[i+1].counter != row.counter; isHighest == highest {
					part = append(part, row)
				}
			}
			if err := s.sendRows(ctx, c, part, by, &tally, progress); err != nil {
				return tally, err
			}
		}
	}
	for _, s := range p.sequences {
		if err := s.sendClaims(ctx, c, by, &tally, progress); err != nil {
			return tally, err
		}
		if err := s.sendForeignRows(ctx, c, by, &tally, progress); err != nil {
			return tally, err
		}
		if err := s.voidUnusedRows(ctx, c, by); err != nil {
			return tally, err
		}
	}
	slices.SortFunc(tally.IgnoredReferences, func(a, b numberfile.Remark) int { return a.Line - b.Line })
	return tally, nil
}

func (s *sequenceRows) sendForeignRows(ctx context.Context, c *client.Client, by api.Attribution, tally *Tally, progress Progress) error {
	file := *s.file
	file.KeepsUnmatched = true
	sender := sequenceRows{Sequence: s.Sequence, file: &file}
	return sender.sendRows(ctx, c, s.foreignRows, by, tally, progress)
}

func (s *sequenceRows) sendClaims(ctx context.Context, c *client.Client, by api.Attribution, tally *Tally, progress Progress) error {
	for _, row := range s.claims {
		_, err := c.Claim(ctx, s.Key, api.ClaimRequest{Number: row.Number, Scope: row.Scope, Date: s.getDate(row), Attribution: by})
		problem, isProblem := errors.AsType[*client.Problem](err)
		switch {
		case err == nil:
			tally.Imported++
		case isProblem && problem.Code == api.CodeConflict && problem.Field == "number":
			tally.Known++ // claimed by an earlier run
		default:
			return fmt.Errorf("line %d: %w", row.Line, err)
		}
		progress(1)
	}
	return nil
}

// voidUnusedRows voids the numbers that a ledger export shows as voided or expired.
func (s *sequenceRows) voidUnusedRows(ctx context.Context, c *client.Client, by api.Attribution) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlightVoids)
	for _, rows := range [][]locatedRow{s.rows, s.claims, s.foreignRows} {
		for _, row := range rows {
			if !row.Record.IsUnused() || row.Number == "" {
				continue
			}
			group.Go(func() error {
				return s.voidImportedRow(ctx, c, row, by)
			})
		}
	}
	return group.Wait()
}

// voidImportedRow leaves a number that this sequence issued itself, which a document may bear.
func (s *sequenceRows) voidImportedRow(ctx context.Context, c *client.Client, row locatedRow, by api.Attribution) error {
	explanation, err := c.Explain(ctx, s.Key, row.Number, row.Scope, client.OnDate(s.getDate(row)))
	if err == nil && (explanation.Status == api.StatusImported || explanation.Status == api.StatusClaimed && row.Record.Claimed) {
		reason := cmp.Or(row.Record.Reason, row.Record.Kind+" before the import")
		_, err = c.Void(ctx, s.Key, api.VoidRequest{Number: row.Number, Scope: row.Scope, Date: s.getDate(row), Reason: reason, Attribution: by})
	}
	if err != nil {
		return fmt.Errorf("line %d: %w", row.Line, err)
	}
	return nil
}

func (s *sequenceRows) sendRows(ctx context.Context, c *client.Client, rows []locatedRow, by api.Attribution, tally *Tally, progress Progress) error {
	var tallyMutex sync.Mutex
	// A failure stops further requests. Those in flight finish, so that tally counts them.
	group, failed := errgroup.WithContext(ctx)
	group.SetLimit(maxInFlightImports)
	for rows, chunk := range s.splitIntoRequests(rows) {
		if failed.Err() != nil {
			break
		}
		group.Go(func() error {
			request := s.newImportRequest(chunk)
			request.Attribution = by
			response, err := c.Import(ctx, s.Key, request)
			if problem, ok := errors.AsType[*client.Problem](err); ok && problem.Item != nil && *problem.Item < len(rows) {
				err = fmt.Errorf("line %d: %w", rows[*problem.Item].Line, err)
			}
			if err != nil {
				return err
			}
			progress(len(rows))
			tallyMutex.Lock()
			defer tallyMutex.Unlock()
			tally.Imported, tally.Known = tally.Imported+response.Imported, tally.Known+response.Known
			for _, index := range response.IgnoredReferences {
				row := rows[index]
				tally.IgnoredReferences = append(tally.IgnoredReferences, numberfile.Remark{Line: row.Line, Detail: fmt.Sprintf(
					"%s was on record already, so a reserve with the reference %q does not return it", row.Number, row.Reference)})
			}
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
