package fsm

import (
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// TokenDerivation is stored with a token that was created under an idempotency
// key. The secret is a keyed hash of the creator's own secret, that key and Salt,
// so a repeated request can compute it again although it is never stored. The
// derivation is removed with the token, so no repeat restores a revoked secret.
type TokenDerivation struct {
	// KeyDigest identifies the creator and its idempotency key.
	KeyDigest     Digest `cbor:"1,keyasint"`
	RequestDigest Digest `cbor:"2,keyasint"`
	Salt          Digest `cbor:"3,keyasint"`
}

// replayCreation returns the result of the earlier command that had op's idempotency key.
func (s *tokenStore) replayCreation(op *CreateToken) (result Result, found bool) {
	derivation := op.Token.Derivation
	if derivation == nil {
		return Result{}, false
	}
	// Only the newest match counts, so that map order does not matter.
	var newest *Token
	for _, token := range s.set.byTenant[op.Token.Tenant] {
		if token.Derivation != nil && token.Derivation.KeyDigest == derivation.KeyDigest && (newest == nil || token.CreatedAt > newest.CreatedAt) {
			newest = token
		}
	}
	switch {
	case newest == nil || s.now-newest.CreatedAt >= keyLifetime:
		return Result{}, false
	case newest.Derivation.RequestDigest != derivation.RequestDigest:
		return newErrorResult(newError(errorcode.KeyReused, catalog.IdempotencyKeyReused())), true
	}
	result = newOutputResult(op, CreateTokenResult{Original: newest})
	result.Replayed = true
	return result, true
}
