package audit

import (
	"bytes"
	"cmp"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

// TimeLayout is the layout of every instant in an export. Instants are in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// Reason is why a checkpoint was made.
type Reason string

// The reasons for a checkpoint.
const (
	ReasonDaily  Reason = "daily"
	ReasonClose  Reason = "close"
	ReasonExport Reason = "export"
)

// Checkpoint is the head of the tree of one sequence and period. Its text has
// the form of c2sp.org/tlog-checkpoint: origin, size and root, then one
// "name value" line for each other field.
type Checkpoint struct {
	// Origin is the result of FormatOrigin.
	Origin string `json:"origin"`
	// Size is the number of records.
	Size   int64     `json:"size"`
	Root   Hash      `json:"root"`
	Time   time.Time `json:"time"`
	Reason Reason    `json:"reason"`
	// Forks has, for each restore in the cluster's past, the time of the last
	// write that the restore kept.
	Forks []time.Time `json:"forks,omitempty"`
	// ClosedThrough is the last date that was closed for all scopes, if any was.
	ClosedThrough string `json:"closed_through,omitempty"`

	// These are set if Reason is ReasonExport. ReportHash and RemovedHash cover
	// the cells of report.csv and of the rows of records.csv that are marked as
	// removed. ProofCount is the number of lines of proofs.jsonl.
	ReportHash  Hash `json:"report_hash,omitzero"`
	RemovedHash Hash `json:"removed_hash,omitzero"`
	ProofCount  int  `json:"proof_count,omitzero"`
}

// AllTime stands for the one period, which has no name, of a sequence that never resets.
const AllTime = "all"

// FormatPeriod returns the name of a period, or AllTime if it has none.
func FormatPeriod(period string) string { return cmp.Or(period, AllTime) }

// FormatOrigin returns the name of a tree.
func FormatOrigin(tenant, sequence, period string) string {
	return "numero/" + tenant + "/" + sequence + "/" + FormatPeriod(period)
}

func (c *Checkpoint) formatText() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n%d\n%s\ntime %s\nreason %s\n", c.Origin, c.Size, c.Root, c.Time.UTC().Format(TimeLayout), c.Reason)
	for _, fork := range c.Forks {
		fmt.Fprintf(&text, "fork %s\n", fork.UTC().Format(TimeLayout))
	}
	if c.ClosedThrough != "" {
		fmt.Fprintf(&text, "closed-through %s\n", c.ClosedThrough)
	}
	if c.Reason == ReasonExport {
		fmt.Fprintf(&text, "report %s\nremoved %s\nproofs %d\n", c.ReportHash, c.RemovedHash, c.ProofCount)
	}
	return text.String()
}

// parseCheckpoint ignores lines with names that a later release may add.
func parseCheckpoint(text string) (*Checkpoint, error) {
	const headerLineCount = 3
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	if len(lines) < headerLineCount {
		return nil, errors.New("the signed text is not a checkpoint")
	}
	size, sizeErr := strconv.ParseUint(lines[1], 10, 62)
	root, rootErr := tlog.ParseHash(lines[2])
	checkpoint := &Checkpoint{Origin: lines[0], Size: int64(size), Root: root}
	err := errors.Join(sizeErr, rootErr)
	for _, line := range lines[headerLineCount:] {
		name, value, _ := strings.Cut(line, " ")
		err = errors.Join(err, checkpoint.parseField(name, value))
	}
	return checkpoint, err
}

func (c *Checkpoint) parseField(name, value string) (err error) {
	switch name {
	case "time":
		c.Time, err = time.Parse(TimeLayout, value)
	case "reason":
		c.Reason = Reason(value)
	case "fork":
		var fork time.Time
		fork, err = time.Parse(TimeLayout, value)
		c.Forks = append(c.Forks, fork)
	case "closed-through":
		c.ClosedThrough = value
	case "report":
		c.ReportHash, err = tlog.ParseHash(value)
	case "removed":
		c.RemovedHash, err = tlog.ParseHash(value)
	case "proofs":
		c.ProofCount, err = strconv.Atoi(value)
	}
	return err
}

// Signer signs checkpoints with an Ed25519 key.
type Signer struct {
	signer    note.Signer
	publicKey string
}

// NewSigner derives a signing key from a cluster's random seed. One seed always
// gives the same key.
func NewSigner(seed []byte) (*Signer, error) {
	keySeed, err := hkdf.Key(sha256.New, seed, nil, "numero checkpoint signing key", 32)
	if err != nil {
		return nil, err
	}
	privateKey, publicKey, err := note.GenerateKey(bytes.NewReader(keySeed), "numero")
	if err != nil {
		return nil, err
	}
	signer, err := note.NewSigner(privateKey)
	return &Signer{signer: signer, publicKey: publicKey}, err
}

// GetPublicKey returns the key as note.NewVerifier accepts it.
func (s *Signer) GetPublicKey() string { return s.publicKey }

// SignCheckpoint returns the checkpoint as a signed note.
func (s *Signer) SignCheckpoint(c *Checkpoint) ([]byte, error) {
	return note.Sign(&note.Note{Text: c.formatText()}, s.signer)
}

// PublicKey verifies the checkpoints of one cluster.
type PublicKey struct{ verifier note.Verifier }

// ParsePublicKey parses the result of Signer.GetPublicKey.
func ParsePublicKey(text string) (PublicKey, error) {
	verifier, err := note.NewVerifier(trimSavedText(text))
	if err != nil {
		return PublicKey{}, fmt.Errorf("%.80q is not a public key as `numero audit public-key` prints it: %w", text, err)
	}
	return PublicKey{verifier}, nil
}

// OpenCheckpoint verifies the signature of a signed checkpoint, and parses it.
func (k PublicKey) OpenCheckpoint(signed []byte) (*Checkpoint, error) {
	opened, err := note.Open([]byte(trimSavedText(string(signed))+"\n"), note.VerifierList(k.verifier))
	if _, isUnverified := errors.AsType[*note.UnverifiedNoteError](err); isUnverified {
		return nil, errors.New("it is not signed by this public key")
	}
	if _, isInvalid := errors.AsType[*note.InvalidSignatureError](err); isInvalid {
		return nil, errors.New("its signature is invalid, so it was altered")
	}
	if err != nil {
		return nil, fmt.Errorf("it is not a signed checkpoint: %w", err)
	}
	return parseCheckpoint(opened.Text)
}

const byteOrderMark = "\ufeff"

// trimSavedText undoes what an editor or a mail program does to a text file.
func trimSavedText(text string) string {
	return strings.TrimSpace(NormalizeLineBreaks(strings.TrimPrefix(text, byteOrderMark)))
}
