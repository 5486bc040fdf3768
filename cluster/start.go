package cluster

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/clock"
	"example.com/numero/cluster/internal/compaction"
	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/cluster/internal/witness"
	"example.com/numero/fsm"
)

// testHooks let this package's tests inject faults. The zero value injects none.
type testHooks struct {
	// fileSystem is under Pebble, for the state and the log.
	fileSystem vfs.FS
	wrapStore  func(raftlog.Store) raftlog.Store
	wrapConn   func(net.Conn) net.Conn
	// skipsPreallocation keeps Bolt's file small, so that injected damage hits pages in use.
	skipsPreallocation bool
}

// Start runs a node. It returns once the ports are open, which may be before
// the node is ready. Its errors are one line that says what to do.
func Start(config Config) (*Node, error) { return startWithHooks(config, testHooks{}) }

func startWithHooks(config Config, hooks testHooks) (*Node, error) {
	config = config.applyDefaults()
	if err := config.validateFields(); err != nil {
		return nil, err
	}
	directory, err := openDirectory(config)
	if err != nil {
		return nil, err
	}
	if config.InMemory {
		hooks.fileSystem = vfs.NewMem()
		config.LogStore = LogPebble
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	n := &Node{
		config: config, ctx: ctx, failures: failureHandler{cancel, directory}, warn: newThrottledWarner(config.Logger),
		directory: directory, gossip: disabledGossip{}, stopped: make(chan struct{}), clock: clock.New(config.Now, config.Monotonic),
	}
	b := &nodeBuilder{Node: n, hooks: hooks, metrics: newMetrics(), contacts: witness.NewContacts(), timeouts: consensus.NewTimeouts(config.FailureTimeout)}
	n.closeStorage = sync.OnceValue(b.closeStores)
	if err := b.buildAndRun(); err != nil {
		cancel(err)
		b.stopComponents()
		_ = n.closeStorage() // the first error is the one to act on
		return nil, err
	}
	context.AfterFunc(ctx, b.stopComponents)
	return n, nil
}

func openDirectory(config Config) (*datadir.Dir, error) {
	if config.InMemory {
		return datadir.NewInMemory(), nil
	}
	return datadir.Open(config.DataDir)
}

// nodeBuilder creates, connects, starts and stops the components of a Node. Their
// callbacks may refer to components that are created later: none runs before Raft starts.
type nodeBuilder struct {
	*Node
	hooks    testHooks
	metrics  *metrics
	timeouts consensus.Timeouts
	secrets  [][]byte
	router   *rpc.Router
	contacts witness.Contacts
	// isRaftRunning is set once a failure of the log can no longer be returned by Start.
	isRaftRunning atomic.Bool
}

func (b *nodeBuilder) buildAndRun() error {
	if err := b.loadIdentity(); err != nil {
		return err
	}
	// The ports come first, so that a start that fails on one leaves no storage behind.
	environment, err := b.createMembership()
	if err != nil {
		return err
	}
	if err := b.openPorts(); err != nil {
		return err
	}
	environment.Gossip = b.gossip
	if err := b.openStorage(); err != nil {
		return err
	}
	b.archive, err = newArchiveService(b.Node, b.router)
	if err != nil {
		return err
	}
	b.createWitnesses()
	b.createReplication()
	b.createElection(environment)
	b.discoverer.LoadPeers()
	if err := b.startRaft(); err != nil {
		return err
	}
	if err := b.metrics.registerCollectors(b.Node); err != nil {
		return err
	}
	return b.startGoroutines()
}

// loadIdentity completes the identity in the data directory, and loads the secrets.
func (b *nodeBuilder) loadIdentity() (err error) {
	switch b.directory.GetIdentity().Stage {
	case datadir.Removed:
		return membership.NewRemovedError(b.directory)
	case datadir.Recovering:
		return fmt.Errorf("a recovery of %s was interrupted; run `numero cluster recover` on it again", b.directory.GetPath())
	default:
	}
	b.secrets = b.config.Secrets
	if len(b.secrets) == 0 {
		b.secrets, err = loadOrCreateSecrets(b.directory, b.config)
		if err != nil {
			return err
		}
	}
	for _, secret := range b.secrets {
		b.rootCredentials = append(b.rootCredentials, []byte(RootCredential(secret)))
	}
	return b.directory.UpdateIdentity(func(identity *datadir.Identity) error {
		identity.ID = cmp.Or(identity.ID, datadir.NewID())
		identity.Name = cmp.Or(b.config.Name, identity.Name, "node-"+identity.ID[:min(6, len(identity.ID))])
		return selectLogStore(identity, b.config, b.directory.GetPath())
	})
}

func (b *nodeBuilder) openStorage() (err error) {
	reportLogFailure := func(err error) { b.failures.ReportStorageFailure("the log", err) }
	options := raftlog.Options{
		BeforeAppend: func(entries []*raft.Log) { b.replication.SendEarlyAppends(entries) },
		AfterAppend:  func(duration time.Duration) { b.metrics.syncSeconds.Observe(duration.Seconds()) },
		OnFailure: func(err error) {
			reportLogFailure(err)
			if b.isRaftRunning.Load() {
				runtime.Goexit() // Raft would panic on the error, or ignore it
			}
		},
	}
	if !b.config.InMemory {
		options.MarkPath = b.directory.GetPath(datadir.MarkFile)
	}
	b.log, err = openLog(b.directory, b.hooks, reportLogFailure, options)
	if err != nil {
		return err
	}
	b.machine, err = openState(b.directory, b.log.GetSnapshot().StateIndex, fsm.Options{
		FS: b.hooks.getFileSystem(), Logger: b.config.Logger,
		Fatal: func(err error) { b.failures.ReportStorageFailure("the state", err) },
	})
	if err != nil {
		return err
	}
	return recordStart(b.directory, b.log, b.machine.GetAppliedIndex(), b.isStandalone() && b.config.Backup == nil)
}

// isStandalone reports whether the node starts a cluster of one by itself.
func (b *nodeBuilder) isStandalone() bool { return len(b.config.Secrets) == 0 || b.config.InMemory }

func (b *nodeBuilder) startRaft() error {
	config := raft.DefaultConfig()
	config.LocalID = raft.ServerID(b.group.LocalID)
	config.HeartbeatTimeout, config.ElectionTimeout, config.LeaderLeaseTimeout = b.timeouts.Raft, b.timeouts.Raft, b.timeouts.Raft
	config.CommitTimeout = 100 * time.Millisecond // readers do not wait for it
	config.MaxAppendEntries = replication.MaxAppendEntries
	config.SnapshotInterval = wait.Forever // the compactor takes snapshots
	config.NoSnapshotRestoreOnStart = true
	config.ShutdownOnRemove = false
	config.NoLegacyTelemetry = true
	config.Logger = newRaftLogger(b.config.Logger)
	snapshots := &compaction.SnapshotStore{Log: b.log, SyncState: b.replica.SyncState, OnConfiguration: b.recordConfiguration}
	instance, err := raft.NewRaft(config, b.replica, b.log, b.log, snapshots, b.replication)
	if err != nil {
		return err
	}
	b.isRaftRunning.Store(true)
	b.group.Start(instance)
	b.discoverer.UpdateCommonFormat()
	b.recordConfiguration(b.log.GetSnapshot().Configuration)
	return nil
}

func (b *nodeBuilder) startGoroutines() error {
	if err := b.gossip.Announce(b.identity.GetLocalInfo()); err != nil {
		return err
	}
	// Shutdown does not wait for these two: each may be blocked in a Raft future that never resolves.
	if !b.config.InMemory {
		go b.peers.Serve(b.router.Dispatch)
	}
	go b.batcher.Run()
	purger := &compaction.Purger{
		Group: b.group, State: b.machine, Log: b.log, Directory: b.directory, Compactor: b.compactor, Logger: b.config.Logger, Warn: b.warn,
	}
	for _, run := range []func(){
		b.elector.Run, b.reconciler.Run, b.compactor.Run, b.discoverer.RunMetadataSync, b.archive.run,
		b.reader.Run, purger.Run, b.rollbackGuard.Run,
		func() { b.successionGuard.Run(b.discoverer.ContactPeers) },
		func() { b.monitor.Run(func(statuses health.Statuses) { checkClocks(b.Node, statuses) }) },
		func() { runWatchdog(b.Node) },
		func() { runHousekeeping(b.Node) },
	} {
		b.goroutines.Go(run)
	}
	if err := b.discoverer.CheckSecret(); err != nil {
		return err
	}
	b.goroutines.Go(b.discoverer.RunRejoin)
	if b.isStandalone() && b.identity.GetClusterID() == "" {
		b.archive.bootstrapIfArchiveEmpty()
	}
	return nil
}
