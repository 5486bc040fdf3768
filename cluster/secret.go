package cluster

import (
	"bytes"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/internal/secretkey"
)

// SecretFile is where, in its data directory, a node that was given no secret keeps its own.
const SecretFile = datadir.SecretFile

const (
	minSecretBytes     = 32
	maxSecretFileBytes = 64 << 10
	alsoAccepted       = "also:"
)

var errShortSecret = errors.New("a secret needs 32 bytes or more; make one with `openssl rand -hex 32`")

// ReadSecrets reads a secret file. Its text is the current secret; a line that
// starts with "also:" begins another that is accepted too. Line breaks, space
// around lines and a byte order mark do not count, so no editor changes a secret.
func ReadSecrets(path string) ([][]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the secret file: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSecretFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the secret file: %w", err)
	}
	if len(text) > maxSecretFileBytes {
		return nil, fmt.Errorf("the secret file %s is over 64 KiB; is it the right file?", path)
	}
	secrets := [][]byte{nil}
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		line, another := bytes.CutPrefix(bytes.TrimSpace(line), []byte(alsoAccepted))
		if another {
			secrets = append(secrets, nil)
		}
		last := &secrets[len(secrets)-1]
		*last = append(*last, bytes.TrimSpace(line)...)
	}
	for _, secret := range secrets {
		if len(secret) < minSecretBytes {
			return nil, fmt.Errorf("%s: %w", path, errShortSecret)
		}
	}
	return secrets, nil
}

// RootCredential returns the bearer token that is derived from secret. The derivation is one-way.
func RootCredential(secret []byte) string {
	return secretkey.DeriveRootCredential(secret)
}

// IsRootCredential reports whether token is that of an accepted secret.
func (n *Node) IsRootCredential(token string) bool {
	matches := 0
	for _, credential := range n.rootCredentials {
		matches |= subtle.ConstantTimeCompare([]byte(token), credential)
	}
	return matches == 1
}

// loadOrCreateSecrets returns the secrets of a node that was given none.
func loadOrCreateSecrets(directory *datadir.Dir, config Config) ([][]byte, error) {
	if !config.InMemory {
		secrets, err := ReadSecrets(directory.GetPath(SecretFile))
		if !errors.Is(err, fs.ErrNotExist) {
			return secrets, err
		}
	}
	switch {
	case len(config.Join) > 0:
		return nil, errors.New("--join needs the cluster's secret: give it with --secret-file")
	case directory.GetIdentity().StartCount > 0:
		return nil, fmt.Errorf("the node in %s last ran with --secret-file: give it that file again", directory.GetPath())
	}
	secret := rand.Text() + rand.Text()
	return [][]byte{[]byte(secret)}, directory.WriteFile(SecretFile, []byte(secret+"\n"))
}
