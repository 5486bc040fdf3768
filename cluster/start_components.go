package cluster

import (
	"context"

	"github.com/hashicorp/raft"

	"example.com/numero/cluster/internal/batcher"
	"example.com/numero/cluster/internal/compaction"
	"example.com/numero/cluster/internal/consensus"
	"example.com/numero/cluster/internal/election"
	"example.com/numero/cluster/internal/health"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/peer"
	"example.com/numero/cluster/internal/readindex"
	"example.com/numero/cluster/internal/replica"
	"example.com/numero/cluster/internal/replication"
	"example.com/numero/cluster/internal/rpc"
	"example.com/numero/cluster/internal/transfer"
	"example.com/numero/cluster/internal/witness"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
)

// createMembership creates the components that gossip can call as soon as its port is open.
func (b *nodeBuilder) createMembership() (environment *membership.Environment, err error) {
	b.group = consensus.NewGroup(b.ctx, b.directory.GetIdentity().ID, b.timeouts, func() {
		b.metrics.leaderChanges.Inc()
		b.reconciler.Wake()
		b.monitor.Wake()
		b.archive.requestCheck()
	})
	b.registry = peer.NewNodeRegistry(func() {
		b.discoverer.Wake()
		b.reconciler.Wake()
	})
	b.identity = &membership.Identity{
		Context: b.ctx, Directory: b.directory, Failures: b.failures, Logger: b.config.Logger,
		Advertised:   peer.NodeInfo{URL: b.config.URL, Version: b.config.Version, Format: fsm.Version, HasArchive: b.config.Backup != nil},
		CheckRemover: func(leader *peer.NodeInfo) error { return b.rollbackGuard.CheckSender(leader, 0) },
		OnChange:     func() { b.discoverer.Wake() },
		OnRemoved: func(err error) {
			b.batcher.Drain(b.ctx, err)
			b.failures.Stop(err)
		},
	}
	b.router = rpc.NewRouter(b.identity.GetClusterID)
	b.identity.RegisterHandlers(b.router)
	b.peers, err = peer.NewTransport(peer.Options{
		Secrets: b.secrets, GetLocalInfo: b.identity.GetLocalInfo, Registry: b.registry, Timeout: b.timeouts.RPC,
		OnDisconnect: func(id string) { b.elector.HandleDisconnect(id) }, WrapConn: b.hooks.wrapConn,
		GetSuccession: func() lineage.Succession { return b.successionGuard.GetSuccession() },
		OnSuccession:  func(other lineage.Succession) { b.successionGuard.HandleSuccession(other) },
	})
	if err != nil {
		return nil, err
	}
	b.monitor = health.NewMonitor(health.Options{
		Group: b.group, Peers: b.peers, Registry: b.registry, GetLocalStatus: b.getLocalStatus,
		Now: b.config.Now, Logger: b.config.Logger, Warn: b.warn,
	}, b.router)
	environment = &membership.Environment{
		Group: b.group, Identity: b.identity, Registry: b.registry, Peers: b.peers, Health: b.monitor,
		JoinAddrs: b.config.Join, Logger: b.config.Logger, Warn: b.warn,
	}
	b.discoverer = membership.NewDiscoverer(environment, b.monitor.GetLastStatuses)
	b.reconciler = membership.NewReconciler(environment, membership.ReconcilerOptions{
		GetProgress:        func(id string) replication.Progress { return b.replication.GetProgress(id) },
		TransferLeadership: func(ctx context.Context) error { return b.transferrer.TransferLeadership(ctx, nil) },
		GetCommandFormat:   b.GetCommandFormat, IsDraining: b.isDraining.Load, RecordChange: b.recordMembershipChange,
	}, b.router)
	return environment, nil
}

func (b *nodeBuilder) createWitnesses() {
	options := witness.Options{
		Group: b.group, Peers: b.peers, Registry: b.registry, GetLocalInfo: b.identity.GetLocalInfo, State: b.machine, Log: b.log,
		SyncState:  func() (uint64, error) { return b.replica.SyncState() },
		CommitSeal: func(ctx context.Context, seal *fsm.SealOnEvidence) error { return b.commitSeal(ctx, "peer", seal) },
		Logger:     b.config.Logger,
	}
	b.rollbackGuard = witness.NewRollbackGuard(options, b.router)
	b.successionGuard = witness.NewSuccessionGuard(options, b.contacts, b.peers.ExchangeHandshake)
}

// createReplication creates the components through which commands and state pass.
func (b *nodeBuilder) createReplication() {
	session := batcher.NewSessionID()
	b.sender = &transfer.Sender{Peers: b.peers, GetClusterID: b.identity.GetClusterID, Now: b.Now}
	b.replication = replication.NewTransport(b.group, b.log, b.peers, b.sender, b.rollbackGuard.CheckSender, b.router)
	b.compactor = compaction.NewCompactor(compaction.Options{
		Limits: compaction.Limits{Entries: b.config.SnapshotEntries, Bytes: b.config.SnapshotBytes, TrailingEntries: b.config.TrailingEntries},
		Group:  b.group, GetProgress: b.replication.GetProgress, OnSnapshot: b.metrics.snapshots.Inc, Logger: b.config.Logger,
	})
	b.replica = replica.New(replica.Options{
		Machine: b.machine, Session: session, Directory: b.directory.GetPath(),
		Now: b.Now, Monotonic: b.config.Monotonic, ZoneOffset: GetZoneOffset, GetEntryFormat: b.selectEntryFormat,
		OnApply: func(position fsm.LogPosition, entry []byte) {
			if err := b.log.SaveAppliedPosition(position); err != nil {
				b.failures.ReportStorageFailure("the log", err)
			}
			b.compactor.RecordEntry(len(entry))
			b.archive.recordEntry(position, entry)
		},
		OnReplace: b.archive.recordReplacement, OnConfiguration: b.recordConfiguration, Failures: b.failures,
	})
	b.sender.Source = b.replica
	b.receiver = &transfer.Receiver{
		Destination: b.replica, Raft: b.group, NotifyRaft: b.replication.DeliverInstallSnapshot,
		CheckSender: b.rollbackGuard.CheckSender, Failures: b.failures, Logger: b.config.Logger,
	}
	b.router.Register(rpc.KindInstallSnapshot, b.receiver.HandleInstallSnapshot)
	hashStateRPC.Register(b.router, func(_ *peer.NodeInfo, index uint64) (string, error) { return b.hashState(b.ctx, index) })
	b.reader = readindex.NewReader(b.ctx, readindex.Options{
		LocalID: b.group.LocalID, Timeouts: b.timeouts, Raft: b.group, Log: b.log, Followers: b.replication, Peers: b.peers,
		GetAppliedIndex: b.replica.GetAppliedIndex,
	}, b.router)
	b.proposer = batcher.NewProposer(b.group, b.replica, func(commandCount int) { b.metrics.batchCommands.Observe(float64(commandCount)) })
	b.batcher = batcher.New(batcher.Options{
		Session: session, Group: b.group, Peers: b.peers, Proposer: b.proposer,
		GetCommandFormat: b.GetCommandFormat, OnRemoteRead: b.replication.DisableAppendDelay,
	}, b.router)
}

func (b *nodeBuilder) createElection(environment *membership.Environment) {
	b.elector = election.NewElector(b.ctx, election.Options{
		LocalID: b.group.LocalID, FailureTimeout: b.timeouts.Failure,
		Raft: b.group, Inbox: b.replication, Peers: b.peers, GetLastEntry: b.log.GetLastEntry, HasDiverged: b.rollbackGuard.HasDiverged,
	}, b.router)
	b.transferrer = &election.Transferrer{Group: b.group, Peers: b.peers, Followers: b.replication, Proposer: b.proposer, Health: b.monitor}
	b.transferrer.RegisterHandlers(b.router)
	b.bootstrapper = &membership.Bootstrapper{Environment: environment, OnBootstrap: b.elector.Wake}
}

func (b *nodeBuilder) recordConfiguration(configuration raft.Configuration) {
	b.discoverer.Wake()
	b.monitor.Wake()
	b.identity.RecordConfiguration(configuration)
}
