// Package datadir owns a node's data directory: its lock, its layout and the
// identity that it holds.
package datadir

import (
	"crypto/rand"
	"encoding/hex"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gofrs/flock"

	"example.com/numero/internal/atomicfile"
)

// The versions of the directory's layout. A directory has the lowest one that describes
// it, so that an older build can open it for as long as possible.
const (
	// SingleStoreFormat has the entries and Raft's stable state in one store.
	SingleStoreFormat = 1
	// SplitStoreFormat has the entries in PebbleLog, and the stable state in BoltLog.
	SplitStoreFormat = 2
	// Format is the highest version that this build opens.
	Format = SplitStoreFormat
)

// What a data directory holds.
const (
	IdentityFile = "node.json"
	PeersFile    = "peers.json"
	SecretFile   = "secret"
	BoltLog      = "raft.db"
	PebbleLog    = "raft"
	MarkFile     = "log.mark"
	PurgeFile    = "purge.mark"
	StateDir     = "state"
	lockFile     = "lock"
)

// ignoredPatterns match the entries that a directory may have and still count as empty.
var ignoredPatterns = []string{
	lockFile, SecretFile, SecretFile + ".tmp", IdentityFile + ".tmp", atomicfile.TemporaryPattern, "lost+found", ".DS_Store", ".gitkeep", ".keep",
}

func isIgnored(name string) bool {
	return slices.ContainsFunc(ignoredPatterns, func(pattern string) bool {
		matches, _ := filepath.Match(pattern, name) // the patterns are valid
		return matches
	})
}

// Stage is the state of a node's membership.
type Stage string

// The stages. A node in no cluster has none.
const (
	// Bootstrapping: the node is to start its cluster, as the only voter.
	Bootstrapping Stage = "founding"
	// Invited: the node has its cluster's id, and waits for the leader to add it.
	Invited Stage = "invited"
	Member  Stage = "member"
	Removed Stage = "removed"
	// Recovering: a recovery began, and must end before the node runs.
	Recovering Stage = "recovering"
)

// Identity is the content of IdentityFile.
type Identity struct {
	Format    int    `json:"format"`
	ID        string `json:"id"`
	Name      string `json:"name"`
	ClusterID string `json:"cluster"`
	Stage     Stage  `json:"stage"`
	// LogStore is the kind of store that holds the log.
	LogStore string `json:"log_store"`
	// StartCount counts the times that the node has run. After the first, its log must exist.
	StartCount uint64 `json:"starts"`
	// Serial counts the changes to this record.
	Serial uint64 `json:"serial"`
	// Checksum is the CRC-32 of the record's JSON without it.
	Checksum uint32 `json:"checksum,omitzero"`
}

func (i Identity) computeChecksum() uint32 {
	i.Checksum = 0
	text, _ := json.Marshal(i) // it always encodes
	return crc32.ChecksumIEEE(text)
}

// NewID makes a random id for a node or a cluster.
func NewID() string {
	var id [12]byte
	_, _ = rand.Read(id[:]) // never fails
	return hex.EncodeToString(id[:])
}

// Dir is a data directory that this process has locked.
type Dir struct {
	path        string
	lock        *flock.Flock // nil for a Dir in memory
	updateMutex sync.Mutex
	identity    atomic.Pointer[Identity]
}

// NewInMemory returns a Dir that keeps its identity in memory, and discards other files.
func NewInMemory() *Dir {
	d := &Dir{path: "memory"}
	d.identity.Store(new(Identity))
	return d
}

// Open locks a directory, and creates it if needed. It must be empty or a node's;
// any other is left untouched. An empty one has the zero Identity.
func Open(path string) (*Dir, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data directory: %w; choose another with --data-dir", err)
	}
	d := &Dir{path: path, lock: flock.New(filepath.Join(path, lockFile), flock.SetPermissions(0o600))}
	if err := d.checkContents(); err != nil {
		return nil, err
	}
	if locked, err := d.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot write to the data directory: %w; check its owner and permissions", err)
	} else if !locked {
		return nil, fmt.Errorf("the data directory %s is in use by another process; stop that one, or choose another with --data-dir", path)
	}
	// A mounted volume may not be ours to change. What we put in it is private anyway.
	_ = os.Chmod(path, 0o700)
	if !ContainsNode(path) {
		_ = atomicfile.SyncDirectory(filepath.Dir(filepath.Clean(path))) // a parent that we cannot read is not one in which we made it
	}
	if err := d.loadIdentity(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// ContainsNode reports whether path contains an IdentityFile.
func ContainsNode(path string) bool {
	_, err := os.Stat(filepath.Join(path, IdentityFile))
	return !errors.Is(err, fs.ErrNotExist)
}

func (d *Dir) checkContents() error {
	if ContainsNode(d.path) {
		return nil
	}
	entries, err := os.ReadDir(d.path)
	if err != nil {
		return fmt.Errorf("cannot read the data directory: %w; check its owner and permissions", err)
	}
	for _, entry := range entries {
		if !isIgnored(entry.Name()) {
			return fmt.Errorf("%s is not empty and not a Numero data directory (it holds %q and no %s); choose an empty one with --data-dir",
				d.path, entry.Name(), IdentityFile)
		}
	}
	return nil
}

func (d *Dir) loadIdentity() error {
	var identity Identity
	d.identity.Store(&identity)
	text, err := os.ReadFile(d.GetPath(IdentityFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("cannot read the data directory: %w; check its owner and permissions", err)
	}
	err = json.Unmarshal(text, &identity) // the checksum detects a field whose name is damaged
	switch {
	case identity.Format > Format:
		return fmt.Errorf("the data directory %s has format %d, and this build reads up to %d; run a newer Numero", d.path, identity.Format, Format)
	case err != nil || identity.Checksum != identity.computeChecksum():
		return fmt.Errorf("%s is damaged or not Numero's; choose an empty directory with --data-dir and join the node again", d.GetPath(IdentityFile))
	}
	return nil
}

// Close releases the lock.
func (d *Dir) Close() error {
	if d.lock == nil {
		return nil
	}
	return d.lock.Close()
}

// GetPath returns the path of the directory, or of something in it.
func (d *Dir) GetPath(name ...string) string {
	return filepath.Join(append([]string{d.path}, name...)...)
}

// GetIdentity returns the identity as last saved.
func (d *Dir) GetIdentity() Identity { return *d.identity.Load() }

// UpdateIdentity durably changes the identity, unless change returns an error.
func (d *Dir) UpdateIdentity(change func(*Identity) error) error {
	d.updateMutex.Lock()
	defer d.updateMutex.Unlock()
	identity := d.GetIdentity()
	if err := change(&identity); err != nil || identity == d.GetIdentity() {
		return err
	}
	identity.Format = max(identity.Format, SingleStoreFormat)
	identity.Serial++
	identity.Checksum = identity.computeChecksum()
	text, err := json.Marshal(identity, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	if err := d.WriteFile(IdentityFile, append(text, '\n')); err != nil {
		return err
	}
	d.identity.Store(&identity)
	return nil
}

// ReadFile returns the content of a file in the directory.
func (d *Dir) ReadFile(name string) ([]byte, error) {
	if d.lock == nil {
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(d.GetPath(name))
}

// WriteFile replaces a file atomically and durably.
func (d *Dir) WriteFile(name string, content []byte) error {
	if d.lock == nil {
		return nil
	}
	return atomicfile.WriteBytes(d.GetPath(name), content)
}

// Sync makes the directory's own entries durable.
func (d *Dir) Sync() error { return atomicfile.SyncDirectory(d.path) }
