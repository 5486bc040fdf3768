package fsm

import (
	"crypto/sha256"
	"encoding/binary"
	"sync"
)

// TokenID is the prefix of the hash of a token's secret. It is never 0.
type TokenID uint64

// TokenHash is the only stored form of a token's secret.
type TokenHash [sha256.Size]byte

// ID is the id of the token that has this hash.
func (h TokenHash) ID() TokenID { return TokenID(binary.BigEndian.Uint64(h[:]) | 1) }

// Token is a credential. It is immutable, so the node that receives a request can authorize it, and
// Apply only checks that the token still exists.
type Token struct {
	Hash      TokenHash `cbor:"1,keyasint"`
	Name      string    `cbor:"2,keyasint"`
	Role      string    `cbor:"3,keyasint"`
	Tenant    string    `cbor:"4,keyasint,omitempty"`
	Sequence  string    `cbor:"5,keyasint,omitempty"`
	Rate      int       `cbor:"6,keyasint,omitempty"`
	CreatedAt int64     `cbor:"7,keyasint,omitempty"`
	CreatedBy string    `cbor:"8,keyasint,omitempty"`
	ExpiresAt int64     `cbor:"9,keyasint,omitempty"`
	// Scopes, unless it is empty, lists the only scopes that the token may use.
	Scopes []string `cbor:"10,keyasint,omitempty"`
	// CreatedByID is the id of the token that CreatedBy names.
	CreatedByID TokenID          `cbor:"11,keyasint,omitempty"`
	Derivation  *TokenDerivation `cbor:"12,keyasint,omitempty"`
}

// IsExpired reports whether the token has expired at unixMilli.
func (t *Token) IsExpired(unixMilli int64) bool { return t.ExpiresAt != 0 && unixMilli >= t.ExpiresAt }

// tokenSet mirrors the stored tokens, so that authentication does not wait for Apply.
type tokenSet struct {
	mu     sync.RWMutex
	tokens map[TokenID]*Token
	// byTenant is used only by Apply, and so without the lock. The key "" holds unbound tokens.
	byTenant map[string]map[TokenID]*Token
	// changes has a buffer of one, and is nil in a dry run.
	changes chan struct{}
}

// GetTokenChanges returns a channel, for one receiver, that becomes ready when a
// token has been added or removed since the last receive.
func (m *Machine) GetTokenChanges() <-chan struct{} { return m.tokens.changes }

func (ts *tokenSet) signalChange() {
	select {
	case ts.changes <- struct{}{}:
	default:
	}
}

func (ts *tokenSet) get(id TokenID) *Token {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	return ts.tokens[id]
}

func (ts *tokenSet) addToken(t *Token) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.tokens == nil {
		ts.tokens = map[TokenID]*Token{}
		ts.byTenant = map[string]map[TokenID]*Token{}
	}
	if ts.byTenant[t.Tenant] == nil {
		ts.byTenant[t.Tenant] = map[TokenID]*Token{}
	}
	ts.tokens[t.Hash.ID()] = t
	ts.byTenant[t.Tenant][t.Hash.ID()] = t
	ts.signalChange()
}

func (ts *tokenSet) deleteToken(t *Token) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	delete(ts.tokens, t.Hash.ID())
	delete(ts.byTenant[t.Tenant], t.Hash.ID())
	ts.signalChange()
}

func (ts *tokenSet) replaceTokens(tokens []*Token) {
	var replacement tokenSet
	for _, t := range tokens {
		replacement.addToken(t)
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.tokens, ts.byTenant = replacement.tokens, replacement.byTenant
}

// FindToken returns the token with id at this node's applied index, or nil.
func (m *Machine) FindToken(id TokenID) *Token { return m.tokens.get(id) }

func getTokenKey(id TokenID) key { return tableToken.getPrefix().appendInt64(int64(id)) }

// tokenStore holds the tokens, and keeps the in-memory set equal to them.
type tokenStore struct {
	*state
	set *tokenSet
}

func (s *tokenStore) listTokens() (tokens []*Token) {
	for _, data := range s.scanPrefix(tableToken.getPrefix()) {
		tokens = append(tokens, new(parse[Token](data)))
	}
	return tokens
}

func (s *tokenStore) removeToken(t *Token) {
	s.remove(getTokenKey(t.Hash.ID()))
	s.set.deleteToken(t)
	s.meta.TokenCount--
}

// removeTokens removes a tenant's matching tokens. Removals commute, so map order does not matter.
func (s *tokenStore) removeTokens(tenant string, match func(*Token) bool) {
	for _, t := range s.set.byTenant[tenant] {
		if match(t) {
			s.removeToken(t)
		}
	}
}
