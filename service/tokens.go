package service

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/numero/api"
	"example.com/numero/fsm"
	"example.com/numero/internal/catalog"
	"example.com/numero/internal/errorcode"
)

// Tokens creates, lists and revokes tokens. A principal can manage only those
// that access no tenant or sequence beyond its own.
type Tokens struct{ executor *executor }

func convertToken(token *fsm.Token) api.Token {
	return api.Token{
		ID: token.Hash.ID().String(), Name: token.Name, Role: api.Role(token.Role), Tenant: token.Tenant, Sequence: token.Sequence,
		Scopes: token.Scopes, CreatedByID: token.CreatedByID.String(),
		Rate: getTokenRate(token), CreatedAt: convertTime(token.CreatedAt), CreatedBy: token.CreatedBy, ExpiresAt: convertTime(token.ExpiresAt),
	}
}

// GetOwn returns the principal's token. It needs no quorum.
func (t *Tokens) GetOwn(ctx context.Context, principal Principal) (api.Token, error) {
	return t.executor.run(ctx, principal, PermissionAnyToken, func(e *execution) (api.Token, error) {
		token := convertToken(principal.token)
		if principal.getTokenID() == 0 {
			token.ID = ""
		}
		return token, e.tryWaitForReadIndex()
	})
}

// TokenQuery selects a page of tokens.
type TokenQuery struct {
	Search
	Descending bool
	PageRequest
}

// List returns the tokens, without their secrets.
func (t *Tokens) List(ctx context.Context, principal Principal, query TokenQuery) (api.Page[api.Token], error) {
	return t.executor.run(ctx, principal, PermissionAdmin, func(e *execution) (api.Page[api.Token], error) {
		words, err := query.Search.parse(api.SortByName, api.SortByCreated, api.SortByExpires)
		if err != nil {
			return api.Page[api.Token]{}, err
		}
		return readPage(e, query.PageRequest, func(view *fsm.View, page pageRange) (_ []api.Token, next pageCursor, err error) {
			var tokens []*fsm.Token
			if query.isSorted() || query.Descending {
				tokens, next.item, err = listSearch{principal, view, words, page, query.Descending}.searchTokens(query.Sort)
			} else {
				tokens, next.item, err = view.ListTokens(page.item, page.size, principal.coversToken)
			}
			return convertSlice(tokens, convertToken), next, err
		})
	})
}

// CreateTokenRequest is a TokenRequest with an optional idempotency key.
type CreateTokenRequest struct {
	api.TokenRequest
	IdempotencyKey string
}

// Creation is a created resource. Replayed is true if an earlier request with the same idempotency key created it.
type Creation[T any] struct {
	Resource T
	Replayed bool
}

// Create returns a new token with its secret, which is not stored. The token
// inherits each bound of the principal's token that request does not tighten,
// and the result warns of an inherited expiry or rate. For 24 hours, a repeat by
// the same principal with the same idempotency key returns the same token and secret.
func (t *Tokens) Create(ctx context.Context, principal Principal, request CreateTokenRequest) (Creation[api.Token], error) {
	return t.executor.run(ctx, principal, PermissionAdmin, func(e *execution) (creation Creation[api.Token], err error) {
		token := buildToken(principal, &request.TokenRequest, e.node.Now())
		token.Scopes, err = parseTokenScopes(principal, request.Scopes)
		if err != nil {
			return creation, err
		}
		_, keyErr := parseIdempotencyKey(idempotencyKeyHeader, request.IdempotencyKey)
		err = findFirstError(validateToken(principal, &token), keyErr)
		if err != nil {
			return creation, err
		}
		secrets := secretSource{creatorSecret: principal.secret, idempotencyKey: request.IdempotencyKey}
		token.Derivation, err = secrets.newDerivation(&request.TokenRequest)
		if err != nil {
			return creation, err
		}
		secret := secrets.generateSecret(token.Derivation)
		token.Hash = hashSecret(secret)
		output, err := e.submitForOutput(api.Attribution{}, &fsm.CreateToken{Token: token})
		if err != nil {
			return creation, err
		}
		token.CreatedAt, token.CreatedBy, token.CreatedByID = output.CreatedAt, principal.token.Name, principal.getTokenID()
		if output.Original != nil {
			token = *output.Original
			secret = secrets.generateSecret(token.Derivation)
		}
		created := convertToken(&token)
		created.Token = secret
		if request.TTL == 0 && token.ExpiresAt != 0 {
			message := catalog.TokenExpiryInherited(created.ExpiresAt.Format(time.RFC3339))
			created.Warnings = append(created.Warnings, principal.newWarning(api.WarningExpiryInherited, message))
		}
		if request.Rate == 0 && token.Rate != 0 {
			created.Warnings = append(created.Warnings, principal.newWarning(api.WarningRateInherited, catalog.TokenRateInherited(token.Rate)))
		}
		return Creation[api.Token]{Resource: created, Replayed: output.Original != nil}, nil
	})
}

func buildToken(creator Principal, request *api.TokenRequest, now time.Time) fsm.Token {
	token := fsm.Token{
		Name: request.Name, Role: string(request.Role), Tenant: cmp.Or(request.Tenant, creator.token.Tenant),
		Sequence: cmp.Or(request.Sequence, creator.token.Sequence), Rate: request.Rate, ExpiresAt: creator.token.ExpiresAt,
	}
	if token.Tenant == "" && creator.isTenantExplicit {
		token.Tenant = creator.tenant
	}
	// The default rate of a hold token stays if it is the tighter bound.
	defaultRate := getTokenRate(&token)
	if request.Rate == 0 && (defaultRate == 0 || creator.token.Rate < defaultRate) {
		token.Rate = creator.token.Rate
	}
	if request.TTL > 0 {
		token.ExpiresAt = now.Add(time.Duration(request.TTL)).UnixMilli()
	}
	return token
}

// parseTokenScopes returns the scopes of a new token, sorted. Without any it
// inherits its creator's. An empty list is an error, as it may have been meant to allow none.
func parseTokenScopes(creator Principal, requested []string) ([]string, error) {
	if requested == nil {
		return creator.token.Scopes, nil
	}
	if len(requested) == 0 || slices.Contains(requested, "") {
		return nil, NewInvalidError("scopes", catalog.TokenScopeEmpty())
	}
	err := validateListLength("scopes", len(requested), api.MaxTokenScopes)
	scopes := make([]string, len(requested))
	for index := 0; index < len(scopes) && err == nil; index++ {
		scopes[index], err = parseScope(requested[index])
	}
	slices.Sort(scopes)
	return slices.Compact(scopes), err
}

func validateToken(creator Principal, token *fsm.Token) error {
	hasHigherRate := creator.token.Rate > 0 && token.Rate > creator.token.Rate
	expiresLater := creator.token.ExpiresAt > 0 && token.ExpiresAt > creator.token.ExpiresAt
	switch {
	case !slices.Contains(rolesByRank, api.Role(token.Role)):
		return NewInvalidError("role", catalog.RoleUnknown())
	case token.Name == rootToken.Name || token.Name == anonymousToken.Name:
		return NewInvalidError("name", catalog.TokenNameReserved(token.Name))
	case token.Tenant != "" && !IsValidName(token.Tenant):
		return newInvalidNameError("tenant", token.Tenant)
	case token.Sequence != "" && !IsValidName(strings.ReplaceAll(token.Sequence, "*", "x")):
		return NewInvalidError("sequence", catalog.SequencePatternInvalid())
	case token.Rate < 0:
		return NewInvalidError("rate", catalog.FieldNegative(catalog.FieldLabel("rate")))
	case !creator.coversToken(token) || hasHigherRate || expiresLater:
		return newForbiddenError(catalog.TokenWiderThanCreator())
	}
	return validateRequiredText("name", token.Name, api.MaxTextBytes)
}

// Revoke ends the token that has id. No later command of that token is applied.
func (t *Tokens) Revoke(ctx context.Context, principal Principal, id string) error {
	_, err := t.executor.run(ctx, principal, PermissionAdmin, func(e *execution) (fsm.Result, error) {
		err := e.waitForReadIndex()
		if err != nil {
			return fsm.Result{}, err
		}
		parsedID, parseErr := strconv.ParseUint(id, 16, 64)
		token := e.node.GetState().FindToken(fsm.TokenID(parsedID))
		if parseErr != nil || token == nil || !principal.coversToken(token) {
			return fsm.Result{}, NewError(errorcode.NotFound, "", catalog.TokenIDUnknown())
		}
		return e.submit(api.Attribution{}, &fsm.RevokeToken{ID: fsm.TokenID(parsedID)})
	})
	return err
}
