package cluster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/cluster/internal/membership"
	"example.com/numero/cluster/internal/raftlog"
	"example.com/numero/fsm"
)

// preallocatedBoltBytes is about what the log holds between compactions.
const preallocatedBoltBytes = 2 * DefaultSnapshotBytes

func (h testHooks) getFileSystem() vfs.FS { return cmp.Or(h.fileSystem, vfs.Default) }

// selectLogStore sets identity.LogStore and the layout, which cannot change once the node has run.
func selectLogStore(identity *datadir.Identity, config Config, path string) error {
	store := cmp.Or(config.LogStore, identity.LogStore, LogPebble)
	if identity.StartCount > 0 {
		if store != identity.LogStore {
			return fmt.Errorf("the node in %s keeps its log in %s; drop --log-store, or to change it, start the node empty so that it rejoins",
				path, identity.LogStore)
		}
		return nil
	}
	identity.LogStore, identity.Format = store, datadir.SingleStoreFormat
	if store == LogPebble && !config.InMemory { // Bolt needs a real file
		identity.Format = datadir.SplitStoreFormat
	}
	return nil
}

// getLogName returns the name of the store that holds the entries.
func getLogName(directory *datadir.Dir) string {
	if directory.GetIdentity().LogStore == LogPebble {
		return datadir.PebbleLog
	}
	return datadir.BoltLog
}

// openLog never creates a log for a node that had one: that node would vote without
// the entries that it acknowledged. onBackgroundError receives the errors of the
// store's own goroutines.
func openLog(directory *datadir.Dir, hooks testHooks, onBackgroundError func(error), options raftlog.Options) (*raftlog.Log, error) {
	store, err := openLogStore(directory, hooks, onBackgroundError)
	if err != nil {
		return nil, err
	}
	if hooks.wrapStore != nil {
		store = hooks.wrapStore(store)
	}
	log, err := raftlog.Open(store, options)
	if err != nil {
		return nil, newOpenError(directory, getLogName(directory), err)
	}
	return log, nil
}

func openLogStore(directory *datadir.Dir, hooks testHooks, onBackgroundError func(error)) (raftlog.Store, error) {
	identity := directory.GetIdentity()
	mustExist := identity.StartCount > 0
	openBolt := func(preallocatedBytes int64) (raftlog.Store, error) {
		store, err := raftlog.OpenBolt(directory.GetPath(datadir.BoltLog), mustExist, preallocatedBytes)
		if err != nil {
			return nil, newOpenError(directory, datadir.BoltLog, err)
		}
		return store, nil
	}
	if identity.LogStore != LogPebble {
		if hooks.skipsPreallocation {
			return openBolt(0)
		}
		return openBolt(preallocatedBoltBytes)
	}
	entries, err := raftlog.OpenPebble(hooks.getFileSystem(), directory.GetPath(datadir.PebbleLog), mustExist, onBackgroundError)
	if err != nil {
		return nil, newOpenError(directory, datadir.PebbleLog, err)
	}
	if identity.Format < datadir.SplitStoreFormat {
		return entries, nil
	}
	stableState, err := openBolt(0)
	if err != nil {
		_ = entries.Close() // the first error is the one to report
		return nil, err
	}
	return raftlog.NewSplitStore(entries, stableState), nil
}

// newOpenError distinguishes an error of the operating system, which can be fixed, from damage.
func newOpenError(directory *datadir.Dir, name string, err error) error {
	if _, isSystemError := errors.AsType[*fs.PathError](err); isSystemError && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot open %s: %w; check the disk's space and the directory's owner", directory.GetPath(name), err)
	}
	return newDamagedError(directory, name, err)
}

// openState rejects a state below syncedIndex, because the log may no longer have the entries that it lacks.
func openState(directory *datadir.Dir, syncedIndex uint64, options fsm.Options) (*fsm.Machine, error) {
	if err := options.FS.MkdirAll(directory.GetPath(datadir.StateDir), 0o700); err != nil {
		return nil, err
	}
	machine, err := fsm.Open(directory.GetPath(datadir.StateDir), options)
	if err != nil {
		return nil, newOpenError(directory, datadir.StateDir, err)
	}
	if appliedIndex := machine.GetAppliedIndex(); appliedIndex < syncedIndex {
		_ = machine.Close() // the damage is the error to report
		return nil, newDamagedError(directory, datadir.StateDir, fmt.Errorf("it is at entry %d, but was synced at %d", appliedIndex, syncedIndex))
	}
	return machine, nil
}

// recordStart counts a start in the identity, and completes a pending bootstrap. With
// isStandalone, a node that is in no cluster becomes a cluster of one.
func recordStart(directory *datadir.Dir, log *raftlog.Log, appliedIndex uint64, isStandalone bool) error {
	err := directory.UpdateIdentity(func(identity *datadir.Identity) error {
		identity.StartCount++
		if identity.ClusterID == "" && isStandalone {
			identity.ClusterID, identity.Stage = datadir.NewID(), datadir.Bootstrapping
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("cannot write to the data directory: %w; check the disk's space", err)
	}
	identity := directory.GetIdentity()
	switch {
	case identity.Stage == datadir.Bootstrapping && log.IsEmpty():
		return log.Bootstrap(membership.NewFirstMember(identity), appliedIndex)
	case identity.Stage == datadir.Member && log.IsEmpty():
		return newDamagedError(directory, getLogName(directory), errors.New("it is empty"))
	}
	return nil
}
