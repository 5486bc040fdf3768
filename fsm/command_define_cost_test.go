package fsm

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

// comparisonCounter counts the calls of Err, of which PlanDefine makes one before each comparison.
type comparisonCounter struct {
	context.Context
	count int
}

func (c *comparisonCounter) Err() error {
	c.count++
	return c.Context.Err()
}

func TestPlanDefineComparesOnlyTheNewRuleAndHonoursItsContext(t *testing.T) {
	const memberCount, revisionCount = 3, 10
	machine := newTestMachine(t)
	buildDefinition := func(member, revision int) Definition {
		d := newDefinition(fmt.Sprintf("M%d-R%d-{seq}", member, revision))
		d.Namespace, d.Spec = "documents", must(d.Spec.Normalized())
		return d
	}
	for member := range memberCount {
		key := fmt.Sprint("m", member)
		for revision := range revisionCount {
			check(machine.defineSequence(key, buildDefinition(member, revision)))
			if result := machine.applyOperation(&Reserve{Items: []ReserveItem{{Sequence: key, Count: 1}}}); result.Error != nil {
				t.Fatal(result.Error)
			}
		}
	}
	view := must(machine.OpenView())
	defer view.Close()
	countComparisons := func(ctx context.Context, d Definition) (int, error) {
		counter := &comparisonCounter{Context: ctx}
		_, err := view.PlanDefine(counter, machine.tenant, "m0", d)
		return counter.count, err
	}

	renamed := buildDefinition(0, revisionCount-1)
	renamed.Name = "renamed"
	count, err := countComparisons(t.Context(), renamed)
	if err != nil || count != 0 {
		t.Errorf("an edit of the name made %d comparisons, error %v", count, err)
	}
	count, err = countComparisons(t.Context(), buildDefinition(0, revisionCount))
	if err != nil || count == 0 || count > memberCount*(revisionCount+1) {
		t.Errorf("a new format made %d comparisons, error %v; expected one for each existing rule", count, err)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	count, err = countComparisons(canceled, buildDefinition(0, revisionCount))
	if !errors.Is(err, context.Canceled) || count != 1 {
		t.Errorf("with a canceled context: %d comparisons, error %v", count, err)
	}
}
