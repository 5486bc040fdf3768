package peer

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"math/big"

	"example.com/numero/internal/secretkey"
)

// protocol names the handshake and framing. It is negotiated by ALPN.
const protocol = "numero-peer/1"

// ErrWrongSecret means that the two ends accept no secret in common.
var ErrWrongSecret = errors.New("it has a different secret; give every node the same --secret-file")

// newTLSConfig serves both ends. Each proves, by the TLS signature, that it holds
// the key of the first secret, and accepts the key of any. Names, chains and
// dates play no part, so there is nothing to issue or renew.
func newTLSConfig(secrets [][]byte) (*tls.Config, error) {
	keys := make([]ed25519.PrivateKey, len(secrets))
	for i, secret := range secrets {
		keys[i] = ed25519.NewKeyFromSeed(secretkey.Derive(secret, "peer port"))
	}
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, keys[0].Public(), keys[0])
	if err != nil {
		return nil, err
	}
	return &tls.Config{
		MinVersion:                  tls.VersionTLS13,
		NextProtos:                  []string{protocol},
		Certificates:                []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: keys[0]}},
		ClientAuth:                  tls.RequireAnyClientCert,
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true, // small records would cost a write each
		InsecureSkipVerify:          true, // VerifyConnection pins the key instead.
		VerifyConnection: func(state tls.ConnectionState) error {
			for _, key := range keys {
				if key.Public().(ed25519.PublicKey).Equal(state.PeerCertificates[0].PublicKey) {
					return nil
				}
			}
			return ErrWrongSecret
		},
	}, nil
}
