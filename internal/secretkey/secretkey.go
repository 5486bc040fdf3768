// Package secretkey derives keys and the root credential from a cluster's secret.
package secretkey

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
)

// Derive returns the 32-byte key that secret yields for one purpose.
func Derive(secret []byte, purpose string) []byte {
	key, err := hkdf.Key(sha256.New, secret, []byte("numero"), purpose, 32)
	if err != nil {
		panic(err) // only for a length that SHA-256 cannot produce
	}
	return key
}

// DeriveRootCredential returns the bearer token that has every permission on the cluster with this secret.
func DeriveRootCredential(secret []byte) string {
	return "nmr_root_" + base64.RawURLEncoding.EncodeToString(Derive(secret, "root credential"))
}
