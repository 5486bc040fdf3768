package service

import (
	"cmp"
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"example.com/numero/api"
	"example.com/numero/cluster"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// tenantField names the tenant of Credentials in errors.
const tenantField = "Numero-Tenant"

// Credentials are what a client presents with a request or a connection.
type Credentials struct {
	Token string
	// Tenant defaults to the token's tenant, or else to api.DefaultTenant.
	Tenant string
	// Language selects the language of warnings and details in results.
	Language catalog.Language
}

// Authenticator turns credentials into a Principal.
type Authenticator struct {
	executor *executor
	disabled bool
	devToken string
}

// IsDisabled reports whether Authenticate ignores the token. The protocol must
// then reject requests that web pages of other origins make a browser send.
func (a *Authenticator) IsDisabled() bool { return a.disabled }

// Authenticate looks up the token in memory. It blocks only for a well-formed
// token that this node does not know, which another node may just have created.
func (a *Authenticator) Authenticate(ctx context.Context, credentials Credentials) (Principal, error) {
	token, err := a.findToken(ctx, credentials.Token)
	if err != nil {
		return Principal{}, err
	}
	tenant := credentials.Tenant
	switch {
	case tenant != "" && token.Tenant != "" && tenant != token.Tenant:
		return Principal{}, newForbiddenError(catalog.TokenBoundToTenant(token.Tenant))
	case tenant != "" && !IsValidName(tenant):
		return Principal{}, newInvalidNameError(tenantField, tenant)
	}
	return Principal{
		token: token, secret: credentials.Token, tenant: cmp.Or(tenant, token.Tenant, api.DefaultTenant), isTenantExplicit: tenant != "", language: credentials.Language,
	}, nil
}

// Revalidate authorizes a request that the protocol serves without an operation,
// such as a metrics scrape. While the cluster has a leader, it also detects a
// revocation that this node has not applied yet.
func (a *Authenticator) Revalidate(ctx context.Context, principal Principal, permission Permission) error {
	err := principal.Authorize(permission)
	if err != nil || principal.getTokenID() == 0 {
		return err
	}
	e := a.executor.newExecution(ctx, principal, "")
	defer e.release()
	return e.tryWaitForReadIndex()
}

func (a *Authenticator) findToken(ctx context.Context, secret string) (*fsm.Token, error) {
	if a.disabled {
		return anonymousToken, nil
	}
	if secret == "" {
		return nil, newUnauthenticatedError(catalog.TokenMissing())
	}
	node, hash := a.executor.node, hashSecret(secret)
	token := findStoredToken(node, hash)
	if token != nil {
		return token, checkTokenExpiry(node, token)
	}
	if node.IsRootCredential(secret) || a.devToken != "" && areHashesEqual(hash, hashSecret(a.devToken)) {
		return rootToken, nil
	}
	if len(secret) == tokenLength && strings.HasPrefix(secret, tokenPrefix) {
		err := node.WaitForReadIndex(ctx)
		if err != nil {
			return nil, err
		}
		token = findStoredToken(node, hash)
		if token != nil {
			return token, checkTokenExpiry(node, token)
		}
	}
	return nil, newUnauthenticatedError(catalog.TokenUnknown())
}

func hashSecret(secret string) fsm.TokenHash {
	var buffer [128]byte
	return sha256.Sum256(append(buffer[:0], secret...))
}

func areHashesEqual(a, b fsm.TokenHash) bool { return subtle.ConstantTimeCompare(a[:], b[:]) == 1 }

func findStoredToken(node *cluster.Node, hash fsm.TokenHash) *fsm.Token {
	token := node.GetState().FindToken(hash.ID())
	if token == nil || !areHashesEqual(token.Hash, hash) {
		return nil
	}
	return token
}

func checkTokenExpiry(node *cluster.Node, token *fsm.Token) error {
	if token.ExpiresAt != 0 && token.IsExpired(node.Now().UnixMilli()) {
		return newUnauthenticatedError(catalog.CallerTokenExpired())
	}
	return nil
}

// checkTokenLive returns an error if the principal's token was revoked or has
// expired, as far as this node has applied the log.
func checkTokenLive(node *cluster.Node, principal Principal) error {
	id := principal.getTokenID()
	if id == 0 {
		return nil
	}
	if node.GetState().FindToken(id) == nil {
		return newUnauthenticatedError(catalog.CallerTokenRevoked())
	}
	return checkTokenExpiry(node, principal.token)
}
