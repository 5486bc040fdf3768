package service

import (
	"context"
	"errors"
	"slices"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
	"example.com/numero/rule"
)

// analysisTimeout is below slotTimeout, so that a tenant that waits for an
// analysis slot outlasts the analyses that hold them.
const analysisTimeout = 5 * time.Second

// RevisionSet matches a sequence that exists and is at one of Revisions or, with Any, at any revision.
type RevisionSet struct {
	Any       bool
	Revisions []int
}

func (s *RevisionSet) matchesSequence(sequence *fsm.Sequence) bool {
	return sequence != nil && (s.Any || slices.Contains(s.Revisions, int(sequence.Revision)))
}

// Preconditions make an edit conditional. A nil set is no condition.
type Preconditions struct{ IfMatch, IfNoneMatch *RevisionSet }

// check takes nil for a sequence that does not exist. If the revision changes
// after the check, Apply returns the command as stale.
func (p Preconditions) check(key string, sequence *fsm.Sequence) error {
	switch {
	case p.IfMatch != nil && sequence == nil:
		return NewError(errorcode.PreconditionFailed, "", catalog.PreconditionSequenceMissing(key))
	case p.IfMatch != nil && !p.IfMatch.matchesSequence(sequence):
		return NewError(errorcode.PreconditionFailed, "", catalog.PreconditionRevisionChanged(key, int(sequence.Revision)))
	case p.IfNoneMatch != nil && p.IfNoneMatch.matchesSequence(sequence):
		return NewError(errorcode.PreconditionFailed, "", catalog.PreconditionSequenceExists(key))
	}
	return nil
}

// PutRequest creates a sequence or replaces its definition.
type PutRequest struct {
	Definition    api.Definition
	Attribution   api.Attribution
	Preconditions Preconditions
	// Restart starts new counters, and lets any field change. The new format must
	// share no text with one that the sequence has issued under.
	Restart bool
	// DryRun makes every check and saves nothing.
	DryRun bool
}

// PutResult is the sequence as a PutRequest left it, or would leave it.
type PutResult struct {
	Sequence api.Sequence
	Created  bool
}

// Put saves a definition, unless it could print a number that the sequence or
// another in its namespace prints.
func (s *Sequences) Put(ctx context.Context, principal Principal, key string, request PutRequest) (PutResult, error) {
	return s.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (PutResult, error) {
		definition, err := parseDefinition(&request.Definition)
		if err != nil {
			return PutResult{}, err
		}
		plan, revision, err := s.saveDefinition(e, definition, &request)
		if err != nil {
			return PutResult{}, err
		}
		result := PutResult{Created: plan.previous == nil}
		if request.DryRun {
			result.Sequence, err = describeDefinition(e, plan.previous, definition, revision)
			result.Sequence.Warnings = plan.warnings
			return result, err
		}
		result.Sequence, err = e.readSequence(func(view *fsm.View, sequence *fsm.Sequence) (api.Sequence, error) {
			if sequence.Revision != revision {
				// With the revision of a later edit, the client's next conditional edit would overwrite that one.
				return describeDefinition(e, sequence, definition, revision)
			}
			return describeSequence(view, sequence, e.node.Now())
		})
		result.Sequence.Warnings = plan.warnings
		return result, markCommitted(err)
	})
}

// saveDefinition returns the plan that it carried out, and the revision that the
// sequence has afterwards.
func (s *Sequences) saveDefinition(e *execution, definition fsm.Definition, request *PutRequest) (plan definitionPlan, revision uint32, err error) {
	if definition.Namespace != "" && !request.DryRun {
		// Without a leader, concurrent edits fail here together and not one after another.
		err = e.waitForReadIndex()
		if err != nil {
			return plan, 0, err
		}
		lockKey := e.principal.tenant + "/" + definition.Namespace
		err = acquireSlot(e.ctx, s.namespaceLocks, lockKey, catalog.ResourceAnalyses)
		if err != nil {
			return plan, 0, err
		}
		defer s.namespaceLocks.Release(lockKey)
		e.hasReadIndex = false // the previous holder of the lock may have saved an edit
	}
	plan, err = planDefinition(e, definition, request.Preconditions, request.Restart)
	if err != nil {
		return plan, 0, err
	}
	result, err := e.submitOrDryRun(request.DryRun, request.Attribution, plan.operation)
	if err != nil {
		return plan, 0, err
	}
	output, err := fsm.DecodeOutput(plan.operation, result)
	revision = plan.operation.Basis.Revision
	if output.Changed {
		revision++
	}
	return plan, revision, err
}

// definitionPlan is a definition that has passed the collision analysis.
type definitionPlan struct {
	operation *fsm.Define
	// previous is nil if the sequence does not exist or is deleted.
	previous *fsm.Sequence
	warnings []api.Warning
}

// planDefinition runs the collision analysis of definition for the operation's
// sequence, in the tenant's analysis slot. It rejects a token that is bound to scopes
// before Apply would, because the analysis quotes other scopes' numbers and other sequences.
func planDefinition(e *execution, definition fsm.Definition, preconditions Preconditions, restart bool) (definitionPlan, error) {
	if len(e.principal.token.Scopes) > 0 {
		return definitionPlan{}, newForbiddenError(catalog.TokenBoundToScopes())
	}
	tenant := e.principal.tenant
	err := e.waitForCurrentState()
	if err != nil {
		return definitionPlan{}, err
	}
	err = acquireSlot(e.ctx, e.admission.analyses, tenant, catalog.ResourceAnalyses)
	if err != nil {
		return definitionPlan{}, err
	}
	defer e.admission.analyses.Release(tenant)
	// The analysis slot bounds these views, so an analysis delays no read.
	return readLocal(e.node, func(view *fsm.View) (definitionPlan, error) {
		previous, err := view.GetLiveSequence(tenant, e.key)
		if err != nil && !hasCode(err, errorcode.NotFound) {
			return definitionPlan{}, err
		}
		err = preconditions.check(e.key, previous)
		if err != nil {
			return definitionPlan{}, err
		}
		operation, err := analyzeDefinition(e, view, definition, restart)
		if err != nil {
			return definitionPlan{}, err
		}
		plan := definitionPlan{operation: operation, previous: previous}
		warnings, err := view.ListDefinitionWarnings(tenant, operation, convertToCivil(e.node.Now(), definition.Timezone))
		for _, warning := range warnings {
			plan.warnings = append(plan.warnings, e.principal.newWarning(warning.Code, warning.Message))
		}
		return plan, err
	})
}

// analyzeDefinition runs the collision analysis for at most analysisTimeout.
func analyzeDefinition(e *execution, view *fsm.View, definition fsm.Definition, restart bool) (*fsm.Define, error) {
	bounded, cancel := context.WithTimeout(e.ctx, analysisTimeout)
	defer cancel()
	operation, err := view.PlanEdit(bounded, e.principal.tenant, e.key, definition, restart)
	if errors.Is(err, context.DeadlineExceeded) && e.ctx.Err() == nil {
		return nil, NewError(errorcode.InvalidDefinition, "format", catalog.AnalysisTimedOut(analysisTimeout.String()))
	}
	collision, isCollision := errors.AsType[*rule.Collision](err)
	if isCollision && collision.Field == "namespace" && e.principal.token.Sequence != "" {
		// The collision shows the key and format of a sequence that the token may not access.
		return nil, NewError(errorcode.UnsafeDefinition, collision.Field, catalog.NamespaceCollisionHidden(definition.Namespace))
	}
	return operation, err
}

// describeDefinition describes the operation's sequence with a definition that
// is not its current one. existing is nil for a new sequence.
func describeDefinition(e *execution, existing *fsm.Sequence, definition fsm.Definition, revision uint32) (api.Sequence, error) {
	compiled, err := rule.Compile(definition.Spec)
	if err != nil {
		return api.Sequence{}, err
	}
	now := convertTime(e.node.Now().UnixMilli())
	sequence := api.Sequence{
		Key: e.key, Definition: convertDefinition(&fsm.Revision{Definition: definition, Rule: compiled}),
		ResolvedReset: compiled.GetReset().String(), Revision: int(revision), CreatedAt: now, UpdatedAt: now,
	}
	if existing != nil {
		sequence.CreatedAt, sequence.Used = convertTime(existing.CreatedAt), len(existing.Used) > 0
	}
	return sequence, nil
}

// DeleteRequest deletes a sequence.
type DeleteRequest struct {
	// Force also deletes a sequence that has issued numbers.
	Force         bool
	Attribution   api.Attribution
	Preconditions Preconditions
}

// Delete deletes a sequence. Its counters and ledger remain.
func (s *Sequences) Delete(ctx context.Context, principal Principal, key string, request DeleteRequest) error {
	_, err := s.executor.runOnSequence(ctx, principal, PermissionManage, key, func(e *execution) (fsm.Result, error) {
		revision, err := e.readLiveSequence(func(_ *fsm.View, sequence *fsm.Sequence) (uint32, error) {
			return sequence.Revision, request.Preconditions.check(key, sequence)
		})
		if err != nil {
			return fsm.Result{}, err
		}
		return e.submit(request.Attribution, &fsm.Delete{Key: key, Revision: revision, Force: request.Force})
	})
	return err
}
