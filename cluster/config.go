package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/numero/cluster/internal/nodeerror"
	"example.com/numero/internal/catalog"
)

// Defaults for the settings of a Config.
const (
	DefaultRaftAddr        = "127.0.0.1:7401"
	DefaultGossipAddr      = "127.0.0.1:7402"
	DefaultFailureTimeout  = 400 * time.Millisecond
	DefaultSnapshotEntries = 16_384
	DefaultSnapshotBytes   = 16 << 20
	DefaultTrailingEntries = 16_384
)

// The stores that can hold the log. They are equally durable, and a cluster may mix them.
const (
	// LogBolt is raft-boltdb, which syncs twice for each append.
	LogBolt = "bolt"
	// LogPebble syncs once. Raft's stable state stays in raft-boltdb.
	LogPebble = "pebble"
)

// Config describes one node. Only DataDir or InMemory is required.
type Config struct {
	DataDir string
	// InMemory makes the node a cluster of one that opens no port and no file, and
	// loses its state when it stops. It is for tests: it follows Now at once.
	InMemory bool
	// Name is for people, and unique in a cluster. If it is empty the node
	// keeps its last name, or makes one from its id.
	Name string
	// RaftAddr and GossipAddr are listened on; port 0 takes a free one. Peers
	// are told the Advertise addresses, which default to those.
	RaftAddr, RaftAdvertise     string
	GossipAddr, GossipAdvertise string
	// URL, the node's HTTP address, and Version are shown by GetStatus.
	URL, Version string
	// Secrets holds the current secret, then any that are also accepted. With
	// none, a node keeps its own in DataDir and starts as a cluster of one.
	Secrets [][]byte
	// Join lists gossip addresses of other nodes. It may include this one's.
	Join []string

	// LogStore is LogBolt or LogPebble. If it is empty the node keeps the one
	// that it has, and a new node takes LogPebble.
	LogStore string
	// FailureTimeout is how long a leader may be silent before it is replaced.
	// Every other peer timeout follows from it: raise it for a slow network.
	FailureTimeout time.Duration
	// The log is compacted after SnapshotEntries entries or SnapshotBytes
	// bytes. TrailingEntries stay, or as many as fit in about SnapshotBytes,
	// so that a follower that was briefly away needs no snapshot.
	SnapshotEntries, SnapshotBytes, TrailingEntries uint64

	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Now is the clock that dates numbers. Timeouts do not use it.
	Now func() time.Time
	// Monotonic returns the time since any fixed instant, and never decreases. Holds,
	// idempotency keys and retention expire only once it agrees with Now.
	Monotonic func() time.Duration
	// Backup is nil if the node has no archive.
	Backup *BackupConfig
}

var processStart = time.Now()

var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)

func (c Config) applyDefaults() Config {
	c.RaftAddr = cmp.Or(c.RaftAddr, DefaultRaftAddr)
	c.GossipAddr = cmp.Or(c.GossipAddr, DefaultGossipAddr)
	c.FailureTimeout = cmp.Or(c.FailureTimeout, DefaultFailureTimeout)
	c.SnapshotEntries = cmp.Or(c.SnapshotEntries, DefaultSnapshotEntries)
	c.SnapshotBytes = cmp.Or(c.SnapshotBytes, DefaultSnapshotBytes)
	c.TrailingEntries = cmp.Or(c.TrailingEntries, DefaultTrailingEntries)
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Monotonic == nil {
		c.Monotonic = func() time.Duration { return time.Since(processStart) }
	}
	return c
}

func (c Config) validateFields() error {
	switch {
	case c.InMemory && (c.DataDir != "" || len(c.Join) > 0):
		return errors.New("a node with InMemory set cannot have DataDir or Join")
	case !c.InMemory && c.DataDir == "":
		return errors.New("no data directory: give one with --data-dir")
	case c.Name != "" && !validName.MatchString(c.Name):
		return fmt.Errorf("the node name %q is not valid: use up to 63 letters, digits, dots, hyphens and underscores", c.Name)
	case c.LogStore != "" && c.LogStore != LogBolt && c.LogStore != LogPebble:
		return fmt.Errorf("the log store %q is not known: use %s or %s", c.LogStore, LogBolt, LogPebble)
	case c.FailureTimeout < 50*time.Millisecond || c.FailureTimeout > time.Minute:
		return fmt.Errorf("the failure timeout %s is out of range: use 50ms to 1m", c.FailureTimeout)
	}
	for _, secret := range c.Secrets {
		if len(secret) < minSecretBytes {
			return errShortSecret
		}
	}
	for _, addr := range append([]string{c.RaftAddr, c.GossipAddr, cmp.Or(c.RaftAdvertise, c.RaftAddr), cmp.Or(c.GossipAdvertise, c.GossipAddr)}, c.Join...) {
		if err := checkAddress(addr); err != nil {
			return err
		}
	}
	return nil
}

func checkAddress(addr string) error {
	_, port, err := net.SplitHostPort(addr)
	if err == nil {
		_, err = net.LookupPort("tcp", port)
	}
	if err != nil || port == "" {
		return nodeerror.NewRefusedError(catalog.InvalidPeerAddress(addr, DefaultGossipAddr))
	}
	return nil
}
