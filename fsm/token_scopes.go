package fsm

import (
	"slices"

	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// This file confines a token to its scopes in Apply and in dry runs, so that every
// protocol gets the same check. View.RestrictToScopes does so for reads.

// scopedOperation is an Operation that a token which is bound to scopes may apply.
// Such a token can apply no other.
type scopedOperation interface {
	// isWithinScopes reports whether the operation touches only these scopes.
	isWithinScopes(scopes []string) bool
}

// checkScopes returns an error unless scopes is empty or allows the operation.
func checkScopes(op Operation, scopes []string) *CommandError {
	if len(scopes) == 0 {
		return nil
	}
	if scoped, isScoped := op.(scopedOperation); isScoped && scoped.isWithinScopes(scopes) {
		return nil
	}
	return newOutsideScopesError()
}

func newOutsideScopesError() *CommandError {
	return newError(errorcode.Forbidden, catalog.TokenBoundToScopes())
}

// isBoundToScopes reports whether the command's token is bound to scopes.
func (s *state) isBoundToScopes(c *Command) bool {
	token := s.tokens.set.get(c.Token)
	return token != nil && len(token.Scopes) > 0
}

func containsScopeID(scopes []string, id scopeID) bool {
	return slices.ContainsFunc(scopes, func(scope string) bool { return getScopeID(scope) == id })
}

// RestrictToScopes limits the commands that follow as a token with these scopes is limited.
func (t *DryRun) RestrictToScopes(scopes []string) { t.scopes = scopes }

// checkScope returns an error if the view is restricted to scopes other than scope.
func (v *View) checkScope(scope string) error {
	if v.selection.scopes != nil && !v.selection.includesScope(getScopeID(scope)) {
		return newOutsideScopesError()
	}
	return nil
}

// checkScopeFilter is checkScope for a filter, which may be empty.
func (v *View) checkScopeFilter(scope string) error {
	if scope == "" {
		return nil
	}
	return v.checkScope(scope)
}

// isSequenceVisible is false for a sequence without scopes, if the view is restricted to some.
func (v *View) isSequenceVisible(revision *Revision) bool {
	return v.selection.scopes == nil || revision.Scoped
}

// CoversAllocation reports whether the token may see an allocation's scope.
func (t *Token) CoversAllocation(allocation *Allocation) bool {
	return len(t.Scopes) == 0 || containsScopeID(t.Scopes, allocation.Counter.getScopeID())
}

// CoversScopesOf reports whether the token may use every scope that other may.
func (t *Token) CoversScopesOf(other *Token) bool {
	return len(t.Scopes) == 0 || (&CreateToken{Token: *other}).isWithinScopes(t.Scopes)
}

func (op *Reserve) isWithinScopes(scopes []string) bool {
	return !slices.ContainsFunc(op.Items, func(item ReserveItem) bool { return !slices.Contains(scopes, item.Scope) })
}

func (op *Hold) isWithinScopes(scopes []string) bool { return slices.Contains(scopes, op.Item.Scope) }

func (op *Claim) isWithinScopes(scopes []string) bool {
	return slices.Contains(scopes, op.Position.Scope)
}

func (op *Void) isWithinScopes(scopes []string) bool {
	return !slices.ContainsFunc(op.Candidates, func(c candidate) bool { return !containsScopeID(scopes, CounterID(c.Counter).getScopeID()) })
}

func (op *Advance) isWithinScopes(scopes []string) bool {
	return slices.Contains(scopes, op.Position.Scope)
}

func (op *Import) isWithinScopes(scopes []string) bool {
	return !slices.ContainsFunc(op.Rows, func(row ImportRow) bool { return !slices.Contains(scopes, row.Scope) })
}

func (op *Close) isWithinScopes(scopes []string) bool { return slices.Contains(scopes, op.Scope) }

func (op *SetScope) isWithinScopes(scopes []string) bool { return slices.Contains(scopes, op.Scope) }

func (op *Erase) isWithinScopes(scopes []string) bool {
	return containsScopeID(scopes, scopeID(op.Match.Scope))
}

func (op *AddRange) isWithinScopes(scopes []string) bool { return slices.Contains(scopes, op.Scope) }

func (op *DeleteScope) isWithinScopes(scopes []string) bool {
	return containsScopeID(scopes, scopeID(op.Scope))
}

func (op *ReadCounter) isWithinScopes(scopes []string) bool {
	return slices.Contains(scopes, op.CounterKey.Scope)
}

func (op *AdvanceIfUnused) isWithinScopes(scopes []string) bool {
	return slices.Contains(scopes, op.Position.Scope)
}

func (op *CreateToken) isWithinScopes(scopes []string) bool {
	isOutside := func(scope string) bool { return !slices.Contains(scopes, scope) }
	return len(op.Token.Scopes) > 0 && !slices.ContainsFunc(op.Token.Scopes, isOutside)
}

// isWithinScopes is true because tokens never change, so the node that took the
// request has compared the two.
func (*RevokeToken) isWithinScopes([]string) bool { return true }
