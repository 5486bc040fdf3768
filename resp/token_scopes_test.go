package resp

import (
	"testing"

	"example.com/numero/api"
)

func TestScopeBoundTokenReachesOnlyItsKeys(t *testing.T) {
	s := startServer(t)
	s.defineSequence("bills", api.Definition{Format: "{seq}", Scoped: true})
	s.dialWithToken(s.createToken(api.TokenRequest{Role: api.RoleReserve}).Token).assertReplies("INCR bills:rival => :1")
	client := s.dialWithToken(s.createToken(api.TokenRequest{Role: api.RoleManage, Scopes: []string{"acme"}}).Token)
	client.assertReplies("SETNX bills:acme 5 => :1", "INCR bills:acme => :6")
	// Alone, a read uses a view. Beside a write, it goes through the log.
	client.assertReplies("GET bills:rival => -FORBIDDEN...")
	client.assertReplies(
		"GET bills:rival => -FORBIDDEN...", "INCR bills:rival => -FORBIDDEN...", "INCR bills:rival => -FORBIDDEN...",
		"SETNX bills:new 5 => -FORBIDDEN...", "INCR ids => -FORBIDDEN...", "NUMERO.RESERVE bills SCOPE rival => -FORBIDDEN...",
	)
}
