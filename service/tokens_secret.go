package service

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json/v2"

	"example.com/numero/api"
	"example.com/numero/fsm"
)

const (
	// tokenPrefix lets a secret scanner find a leaked token.
	tokenPrefix = "nmr_"
	tokenLength = len(tokenPrefix) + 40 // 200 bits in base32
)

// secretSource produces the secret of a new token.
type secretSource struct{ creatorSecret, idempotencyKey string }

// newDerivation returns nil if the request has no idempotency key.
func (s secretSource) newDerivation(request *api.TokenRequest) (*fsm.TokenDerivation, error) {
	if s.idempotencyKey == "" {
		return nil, nil
	}
	encodedRequest, err := json.Marshal(request)
	derivation := &fsm.TokenDerivation{
		KeyDigest:     fsm.Digest(s.computeMAC("key", nil)),
		RequestDigest: fsm.Digest(s.computeMAC("request", encodedRequest)),
	}
	rand.Read(derivation.Salt[:])
	return derivation, err
}

// generateSecret returns a random secret if derivation is nil.
func (s secretSource) generateSecret(derivation *fsm.TokenDerivation) string {
	if derivation == nil {
		return (tokenPrefix + rand.Text() + rand.Text())[:tokenLength]
	}
	return (tokenPrefix + base32.StdEncoding.EncodeToString(s.computeMAC("secret", derivation.Salt[:])))[:tokenLength]
}

// computeMAC separates its inputs with a zero byte, which neither purpose nor an idempotency key contains.
func (s secretSource) computeMAC(purpose string, data []byte) []byte {
	mac := hmac.New(sha256.New, []byte(s.creatorSecret))
	mac.Write([]byte(purpose + "\x00" + s.idempotencyKey + "\x00"))
	mac.Write(data)
	return mac.Sum(nil)
}
