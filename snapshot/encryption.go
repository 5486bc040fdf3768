package snapshot

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"filippo.io/age"
)

// ageMagic starts every binary age file.
const ageMagic = "age-encryption.org/"

// ErrNoIdentity is returned for an encrypted stream that no given identity decrypts.
var ErrNoIdentity = errors.New("the backup is encrypted; pass the age identity file of one of its recipients with --identity")

// Keys holds the age keys of an archive. The zero value writes plaintext, and reads only plaintext.
type Keys struct {
	recipients []age.Recipient
	identities []age.Identity
}

// ParseRecipients returns Keys that encrypt to each of the given age public keys.
func ParseRecipients(publicKeys []string) (Keys, error) {
	var keys Keys
	for index, publicKey := range publicKeys {
		recipients, err := age.ParseRecipients(strings.NewReader(strings.TrimSpace(publicKey)))
		if err != nil {
			// The value is left out, because it may be a private key.
			return Keys{}, fmt.Errorf("recipient %d is not an age public key (age1...); `age-keygen -y IDENTITY_FILE` prints one", index+1)
		}
		keys.recipients = append(keys.recipients, recipients...)
	}
	// age refuses some combinations, such as post-quantum and classic recipients together.
	if _, err := keys.encrypt(io.Discard); err != nil {
		return Keys{}, err
	}
	return keys, nil
}

// ReadIdentities returns Keys that decrypt with the given age identity files.
func ReadIdentities(paths []string) (Keys, error) {
	var keys Keys
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return Keys{}, fmt.Errorf("cannot read the identity file: %w", err)
		}
		identities, err := age.ParseIdentities(strings.NewReader(strings.TrimPrefix(string(content), "\ufeff")))
		if err != nil {
			return Keys{}, fmt.Errorf("%s is not an age identity file, as age-keygen writes it: %w", path, err)
		}
		keys.identities = append(keys.identities, identities...)
	}
	return keys, nil
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

// encrypt returns a writer whose Close ends the ciphertext and leaves output open.
func (k Keys) encrypt(output io.Writer) (io.WriteCloser, error) {
	if len(k.recipients) == 0 {
		return nopWriteCloser{output}, nil
	}
	return age.Encrypt(output, k.recipients...)
}

// OpenStream is NewReader for input that may be encrypted. Ciphertext that fails
// authentication gives ErrDamaged. Reading fails once ctx ends.
func (k Keys) OpenStream(ctx context.Context, input io.Reader) (*Reader, error) {
	plaintext, err := k.decrypt(&errorRecorder{ctx: ctx, reader: input})
	if err != nil {
		return nil, err
	}
	return NewReader(plaintext)
}

// InspectFile is Inspect for a file that may be encrypted. The Info describes the plaintext.
func (k Keys) InspectFile(ctx context.Context, path string) (Info, error) {
	file, err := os.Open(path)
	if err != nil {
		return Info{}, fmt.Errorf("cannot read the backup: %w", err)
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { file.Close() })() // interrupts a read from a pipe
	stream, err := k.OpenStream(ctx, file)
	if err == nil {
		err = stream.skipToEnd()
	}
	if err != nil {
		return Info{}, cmp.Or(ctx.Err(), fmt.Errorf("%s: %w", path, err))
	}
	return stream.getInfo(), nil
}

func (k Keys) decrypt(source *errorRecorder) (io.Reader, error) {
	buffered := bufio.NewReader(source)
	if start, _ := buffered.Peek(len(ageMagic)); string(start) != ageMagic {
		return buffered, source.err
	}
	if len(k.identities) == 0 {
		return nil, ErrNoIdentity
	}
	plaintext, err := age.Decrypt(buffered, k.identities...)
	if _, noMatch := errors.AsType[*age.NoIdentityMatchError](err); noMatch {
		return nil, fmt.Errorf("%w (the given identities do not match)", ErrNoIdentity)
	}
	if err != nil {
		return nil, source.classifyError(err)
	}
	return &decryptingReader{plaintext: plaintext, source: source}, nil
}

// errorRecorder keeps the read error of the storage, to tell it from damaged ciphertext.
type errorRecorder struct {
	ctx    context.Context
	reader io.Reader
	err    error
}

func (r *errorRecorder) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		r.err = err
		return 0, err
	}
	count, err := r.reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return count, err
}

// classifyError returns the storage's error if there was one, or else ErrDamaged.
func (r *errorRecorder) classifyError(decryptionErr error) error {
	if r.err != nil {
		return r.err
	}
	return fmt.Errorf("%w (%s)", ErrDamaged, decryptionErr.Error())
}

type decryptingReader struct {
	plaintext io.Reader
	source    *errorRecorder
}

func (r *decryptingReader) Read(buffer []byte) (int, error) {
	count, err := r.plaintext.Read(buffer)
	if err != nil && err != io.EOF { //nolint:errorlint // only a bare EOF is a clean end
		err = r.source.classifyError(err)
	}
	return count, err
}
