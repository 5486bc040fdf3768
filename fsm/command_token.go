package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

const (
	// maxTokens bounds the tokens of one tenant, and those bound to no tenant.
	maxTokens = 10_000
	// operatorTokens more can be created from outside the tenant, so that a full
	// quota never locks out an operator.
	operatorTokens = 1_000
)

// checkQuota removes expired tokens if the tenant's quota is full, and returns an
// error if it still is. The creator is 0 for the root credential.
func (s *tokenStore) checkQuota(tenant string, creator TokenID) *CommandError {
	isExpired := func(t *Token) bool { return t.IsExpired(s.now) }
	if !s.meta.limitsTokensPerTenant() {
		if s.meta.TokenCount >= maxTokens {
			for owner := range s.set.byTenant {
				s.removeTokens(owner, isExpired)
			}
		}
		if s.meta.TokenCount >= maxTokens {
			return newError(errorcode.Conflict, catalog.TooManyTokens(maxTokens))
		}
		return nil
	}
	limit := maxTokens
	if s.set.byTenant[tenant][creator] == nil {
		limit += operatorTokens
	}
	if len(s.set.byTenant[tenant]) >= limit {
		s.removeTokens(tenant, isExpired)
	}
	if len(s.set.byTenant[tenant]) >= limit {
		return newError(errorcode.Conflict, catalog.TokenQuotaFull(limit))
	}
	return nil
}

// CreateToken adds a token.
type CreateToken struct {
	Token Token `cbor:"1,keyasint"`
}

// CreateTokenResult completes the token that was sent.
type CreateTokenResult struct {
	// CreatedAt is in Unix milliseconds.
	CreatedAt int64 `cbor:"2,keyasint,omitempty"`
	// Original is set instead if the command is a replay. It is the token that the first command created.
	Original *Token `cbor:"20,keyasint,omitempty"`
}

func (*CreateToken) newResult() CreateTokenResult { return CreateTokenResult{} }

func (*CreateToken) opcode() opcode { return opCreateToken }

func (op *CreateToken) apply(s *state, c *Command) Result {
	if result, found := s.tokens.replayCreation(op); found {
		return result
	}
	if c.Token != 0 && s.meta.Seal != nil && s.meta.restrictsTokensWhileSealed() {
		return newErrorResult(newError(errorcode.Sealed, catalog.TokenCreationWhileSealed()))
	}
	t := op.Token
	if failure := s.tokens.checkQuota(t.Tenant, c.Token); failure != nil {
		return newErrorResult(failure)
	}
	if s.tokens.set.get(t.Hash.ID()) != nil {
		return newErrorResult(newStaleError())
	}
	if t.Tenant != "" {
		if _, failure := s.tenants.ensureTenant(t.Tenant); failure != nil {
			return newErrorResult(failure)
		}
	}
	t.CreatedAt, t.CreatedBy, t.CreatedByID = s.now, c.Attribution.Caller, c.Attribution.TokenID
	s.save(getTokenKey(t.Hash.ID()), &t)
	s.tokens.set.addToken(&t)
	s.meta.TokenCount++
	return newOutputResult(op, CreateTokenResult{CreatedAt: s.now})
}

// RevokeToken deletes a token. Later commands that carry the token are rejected.
type RevokeToken struct {
	ID TokenID `cbor:"1,keyasint"`
}

func (*RevokeToken) opcode() opcode { return opRevokeToken }

func (op *RevokeToken) apply(s *state, _ *Command) Result {
	t := s.tokens.set.get(op.ID)
	if t == nil {
		return newErrorResult(newError(errorcode.NotFound, catalog.NoSuchToken()))
	}
	s.tokens.removeToken(t)
	return Result{}
}
