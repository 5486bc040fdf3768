package service

import (
	"cmp"
	"path"
	"slices"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
)

// Permission is what an operation requires of a token.
type Permission struct {
	minRole api.Role
	// allowsHoldRole accepts the role hold in addition to minRole and above.
	allowsHoldRole bool
	// clusterWide rejects a token that is bound to a tenant or to sequences.
	clusterWide bool
	// tenantWide rejects a token that is bound to sequences or to scopes.
	tenantWide bool
	// sequenceWide rejects a token that is bound to scopes.
	sequenceWide bool
}

// The permissions of operations.
var (
	PermissionAnyToken     = Permission{minRole: api.RoleHold}
	PermissionPreview      = Permission{minRole: api.RoleRead, allowsHoldRole: true}
	PermissionRead         = Permission{minRole: api.RoleRead}
	PermissionHold         = Permission{minRole: api.RoleReserve, allowsHoldRole: true}
	PermissionReserve      = Permission{minRole: api.RoleReserve}
	PermissionManage       = Permission{minRole: api.RoleManage}
	PermissionAdmin        = Permission{minRole: api.RoleAdmin}
	PermissionAudit        = Permission{minRole: api.RoleRead, sequenceWide: true}
	PermissionReadAuditLog = Permission{minRole: api.RoleAdmin, tenantWide: true}
	PermissionMonitor      = Permission{minRole: api.RoleRead, clusterWide: true}
	PermissionOperate      = Permission{minRole: api.RoleAdmin, clusterWide: true}
)

var rolesByRank = []api.Role{api.RoleHold, api.RoleRead, api.RoleReserve, api.RoleManage, api.RoleAdmin}

// IsForBrowsers reports whether the permission is one of those that the role
// hold exists for, which pages of any origin may use.
func (p Permission) IsForBrowsers() bool { return p.allowsHoldRole }

func (p Permission) allowsRole(role api.Role) bool {
	return slices.Index(rolesByRank, role) >= slices.Index(rolesByRank, p.minRole) || p.allowsHoldRole && role == api.RoleHold
}

// The tokens of the principals whose credential is not in the state.
var (
	rootToken      = &fsm.Token{Name: "root", Role: string(api.RoleAdmin)}
	anonymousToken = &fsm.Token{Name: "anonymous", Role: string(api.RoleAdmin)}
)

// Principal is an authenticated client and the tenant that it acts in. It may be
// kept for the life of a connection, because every operation detects that the
// token was revoked or has expired. The zero value is authorized for nothing.
type Principal struct {
	token *fsm.Token
	// secret is the credential that was presented. Idempotent token creation derives secrets from it.
	secret string
	tenant string
	// isTenantExplicit is true if the credentials named the tenant.
	isTenantExplicit bool
	// language is that of the warnings and details in results.
	language catalog.Language
	// warningHandler may be nil.
	warningHandler WarningHandler
}

// GetTenant returns the tenant that the principal acts in.
func (p Principal) GetTenant() string { return p.tenant }

// Authorize returns an error unless the token has permission. Every operation
// calls it. A protocol may call it earlier, to avoid reading a request's body.
func (p Principal) Authorize(permission Permission) error {
	switch {
	case p.token == nil:
		return newUnauthenticatedError(catalog.TokenMissing())
	case !permission.allowsRole(api.Role(p.token.Role)):
		return newForbiddenError(catalog.RoleInsufficient(p.token.Role, string(permission.minRole)))
	case permission.clusterWide && (p.token.Tenant != "" || p.token.Sequence != ""):
		return newForbiddenError(catalog.UnboundTokenRequired())
	case permission.tenantWide && p.token.Sequence != "":
		return newForbiddenError(catalog.TokenBoundToSequences(p.token.Sequence))
	case (permission.clusterWide || permission.tenantWide || permission.sequenceWide) && len(p.token.Scopes) > 0:
		return newForbiddenError(catalog.TokenBoundToScopes())
	}
	return nil
}

// AuthorizeSequence returns an error if key, the value of a request's field, is
// malformed or does not match the token's pattern. Authorize must have succeeded.
func (p Principal) AuthorizeSequence(field, key string) error {
	if !IsValidName(key) {
		return newInvalidNameError(field, key)
	}
	if !p.canAccessSequence(key) {
		return newForbiddenError(catalog.TokenBoundToSequences(p.token.Sequence))
	}
	return nil
}

// canAccessSequence reports whether the token's pattern covers a key or another pattern.
func (p Principal) canAccessSequence(key string) bool {
	if p.token.Sequence == "" {
		return true
	}
	matched, _ := path.Match(p.token.Sequence, key) // * is the only special character of a valid pattern
	return matched
}

// coversToken reports whether the principal can access every tenant,
// sequence and scope that other can.
func (p Principal) coversToken(other *fsm.Token) bool {
	coversTenant := p.token.Tenant == "" || p.token.Tenant == other.Tenant
	coversSequences := p.canAccessSequence(cmp.Or(other.Sequence, "*")) && (p.token.Sequence == "" || other.Sequence != "")
	return coversTenant && coversSequences && p.token.CoversScopesOf(other)
}

func (p Principal) hasHoldRole() bool { return api.Role(p.token.Role) == api.RoleHold }

// getTokenID returns 0 for a credential that is not in the state.
func (p Principal) getTokenID() fsm.TokenID {
	if p.token == rootToken || p.token == anonymousToken {
		return 0
	}
	return p.token.Hash.ID()
}

func (p Principal) newWarning(code string, message catalog.Message) api.Warning {
	return api.Warning{Code: code, Detail: message.Localize(p.language)}
}
