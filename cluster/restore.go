package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"example.com/numero/cluster/internal/archiver"
	"example.com/numero/cluster/internal/datadir"
	"example.com/numero/fsm"
	"example.com/numero/internal/lineage"
	"example.com/numero/snapshot"
)

// RestoreOptions says what Restore reads, and where it writes.
type RestoreOptions struct {
	// Source is a backup file, or the directory or URL of an archive.
	Source  string
	DataDir string
	// Keys decrypts the source.
	Keys snapshot.Keys
	// Cluster is a prefix of the id of the cluster to restore. An archive that holds several requires it.
	Cluster string
	// StopAt, if not 0, is the last log index to take from an archive.
	StopAt uint64
	// Fork makes a cluster that claims no succession, and leaves no record at the source.
	Fork bool
}

// RestoreResult describes what was restored.
type RestoreResult struct {
	// Info describes the full backup.
	snapshot.Info
	// Log is nil for a lone file.
	Log *snapshot.LoadResult `json:"log,omitempty"`
	// NewCluster is the id of the restored cluster.
	NewCluster string   `json:"new_cluster,omitempty"`
	Warnings   []string `json:"warnings,omitempty"`
}

// Restore makes an empty directory into the first node of a new, sealed cluster
// that holds the state of a backup file or an archive. After an error the
// directory holds no node.
func Restore(ctx context.Context, options RestoreOptions) (RestoreResult, error) {
	r := &restorer{options: options, result: RestoreResult{NewCluster: datadir.NewID()}}
	openSource := r.openFile
	if snapshot.IsArchive(options.Source) {
		openSource = r.openArchive
	}
	loadSource, err := openSource(ctx)
	if err != nil {
		return RestoreResult{}, err
	}
	directory, err := openForRestore(options.DataDir)
	if err != nil {
		return RestoreResult{}, err
	}
	defer directory.Close()
	// The identity comes last: without one, a partly written directory is refused.
	if err := r.buildState(ctx, directory, loadSource); err != nil {
		return RestoreResult{}, errors.Join(fmt.Errorf("cannot restore into %s: %w", options.DataDir, err), os.RemoveAll(directory.GetPath(datadir.StateDir)))
	}
	return r.result, assignNewIdentity(directory, r.result.NewCluster)
}

// openForRestore also accepts the directory of a node that never was in a cluster,
// such as one that refused to start a new cluster beside its archive, and empties it.
func openForRestore(path string) (*datadir.Dir, error) {
	directory, err := datadir.Open(path)
	if err != nil {
		return nil, err
	}
	if directory.GetIdentity().ClusterID != "" {
		err = fmt.Errorf("%s is not empty: it holds a node, and a restore never overwrites one; choose an empty directory with --data-dir", path)
	} else if datadir.ContainsNode(path) {
		err = errors.Join(removeLog(directory), os.RemoveAll(directory.GetPath(datadir.StateDir)), os.Remove(directory.GetPath(datadir.IdentityFile)))
	}
	if err != nil {
		return nil, errors.Join(err, directory.Close())
	}
	return directory, nil
}

// restorer is the state of one Restore. It implements snapshot.Loader.
type restorer struct {
	options RestoreOptions
	result  RestoreResult
	machine *fsm.Machine
	// archive is the source, or the archive in whose directory the source file lies, or nil.
	archive *snapshot.Archive
}

func (r *restorer) addWarning(format string, arguments ...any) {
	r.result.Warnings = append(r.result.Warnings, fmt.Sprintf(format, arguments...))
}

// openFile verifies the whole file before anything is written.
func (r *restorer) openFile(ctx context.Context) (load func() error, err error) {
	path := r.options.Source
	if r.options.Cluster != "" || r.options.StopAt != 0 {
		return nil, fmt.Errorf("--cluster and --stop-at apply to the directory or URL of an archive, and %s is not one", path)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("the backup is read twice, so it must be a file and not a pipe")
	}
	r.result.Info, err = r.options.Keys.InspectFile(ctx, path)
	if err != nil {
		return nil, err
	}
	if err := r.result.Readable(fsm.Version); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if directory := filepath.Dir(path); snapshot.HasManifests(directory) {
		r.archive = snapshot.NewArchive(snapshot.NewDirectory(directory), r.options.Keys)
		r.addWarning("only this full backup was restored; to include the later log entries, restore the directory %s instead", directory)
	}
	return func() error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		stream, err := r.options.Keys.OpenStream(ctx, file)
		if err == nil {
			_, err = r.LoadState(stream)
		}
		return err
	}, nil
}

func (r *restorer) openArchive(ctx context.Context) (load func() error, err error) {
	location := r.options.Source
	if !snapshot.IsURL(location) { // the seal keeps it for the unseal, which runs in another directory
		location, err = filepath.Abs(location)
		if err != nil {
			return nil, err
		}
	}
	r.archive, err = snapshot.OpenArchive(location, r.options.Keys)
	if err != nil {
		return nil, err
	}
	selected, err := r.archive.SelectHistory(ctx, r.options.Cluster)
	if err != nil {
		return nil, err
	}
	if selected.State == snapshot.StateSuperseded {
		r.addWarning("cluster %s was superseded by a later one in this archive, whose writes this restore lacks; `numero snapshot inspect %s` lists them",
			selected.ID, r.options.Source)
	}
	return func() error {
		loaded, err := r.archive.GetHistory(selected.ID).Load(ctx, r.options.StopAt, r)
		r.result.Info, r.result.Log = loaded.Info, &loaded
		for _, cause := range loaded.SkippedBackups {
			r.addWarning("an older full backup was used, and nothing was lost: %s", cause)
		}
		return err
	}, nil
}

// LoadState implements snapshot.Loader.
func (r *restorer) LoadState(stream *snapshot.Reader) (snapshot.Position, error) {
	if err := stream.Header().Readable(fsm.Version); err != nil {
		return snapshot.Position{}, err
	}
	var readErr error
	err := r.machine.Replace(func() (key, value []byte, err error) {
		key, value, readErr = stream.Next()
		return key, value, readErr
	})
	if err != nil && readErr != nil && !errors.Is(readErr, io.EOF) {
		return snapshot.Position{}, readErr
	}
	if err != nil {
		return snapshot.Position{}, err
	}
	position, err := r.machine.GetLogPosition()
	return archiver.EncodePosition(position), err
}

// ApplyEntry implements snapshot.Loader.
func (r *restorer) ApplyEntry(entry snapshot.Entry) (snapshot.Position, error) {
	position, err := applyOffline(r.machine, entry.Index, entry.Data)
	return archiver.EncodePosition(position), err
}

func applyOffline(machine *fsm.Machine, index uint64, entry []byte) (fsm.LogPosition, error) {
	applied, err := machine.Apply(index, entry)
	if applied.VerifyView != nil {
		err = errors.Join(err, applied.VerifyView.Close())
	}
	return applied.Position, err
}

func (r *restorer) buildState(ctx context.Context, directory *datadir.Dir, loadSource func() error) (err error) {
	r.machine, err = openState(directory, 0, fsm.Options{FS: vfs.Default})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.machine.Close()) }()
	if err := loadSource(); err != nil {
		return err
	}
	reseal := fsm.ResealOptions{
		Reason: fsm.SealRestore, NextIndex: r.machine.GetAppliedIndex() + 1,
		SourceCluster: r.result.Cluster, Cluster: r.result.NewCluster, Independent: r.options.Fork,
	}
	parent := r.machine.GetLineage(r.result.Cluster)
	if err := r.findOtherBranches(ctx, parent, &reseal); err != nil {
		return err
	}
	if err := r.machine.Reseal(reseal); err != nil {
		return err
	}
	if !r.options.Fork {
		r.recordRestore(ctx, parent.History)
	}
	return nil
}

// getLocalBackupPath returns the path of the full backup that was loaded, or "" if the source is a URL.
func (r *restorer) getLocalBackupPath() string {
	switch {
	case snapshot.IsURL(r.options.Source):
		return ""
	case r.result.Log != nil:
		return r.result.Log.Backup
	default:
		return r.options.Source
	}
}

// findOtherBranches adds to reseal what the source knows of the clusters that have
// issued from this state, so that the suggested skip passes them.
func (r *restorer) findOtherBranches(ctx context.Context, parent lineage.Lineage, reseal *fsm.ResealOptions) (err error) {
	var relatives snapshot.Relatives
	if r.archive != nil {
		relatives, err = r.archive.FindRelatives(ctx, parent.StartChild(r.result.NewCluster, lineage.Fork{Movement: parent.Movement}))
		if err != nil {
			return err
		}
	}
	if path := r.getLocalBackupPath(); path != "" {
		earlierRestores, err := snapshot.FindEarlierRestores(filepath.Dir(path), parent.History)
		if err != nil {
			return err
		}
		relatives.Unarchived = append(relatives.Unarchived, earlierRestores...)
	}
	if r.result.Log != nil && r.result.Log.HasLog && r.options.StopAt == 0 {
		reseal.Archive = r.archive.String()
	}
	reseal.ExcessMovement, reseal.UnknownHistories = relatives.GetExcessMovement(), relatives.ListUnknownHistories()
	if len(reseal.UnknownHistories) > 0 {
		r.addWarning("this data was restored before, as cluster %s, and how far that cluster counted is unknown: unseal will ask for a skip and suggest none",
			reseal.UnknownHistories[0])
	}
	return nil
}

// recordRestore tells later restores of the same source about this one. A read-only source is no error.
func (r *restorer) recordRestore(ctx context.Context, parentID string) {
	var errs []error
	if r.archive != nil {
		errs = append(errs, r.archive.GetHistory(parentID).RecordRestore(ctx, r.result.NewCluster, time.Now()))
	}
	// A later restore of one file does not take a directory without manifests for an archive.
	if path := r.getLocalBackupPath(); path != "" && (r.result.Log == nil || !r.result.Log.HasLog) {
		errs = append(errs, snapshot.MarkRestored(path, parentID, r.result.NewCluster, time.Now()))
	}
	for _, err := range errs {
		if err != nil {
			r.addWarning("cannot record this restore beside the backup, so a second restore of it would not skip past this cluster: %v", err)
		}
	}
}

// removeLog deletes the node's Raft log and what it knew of its peers.
func removeLog(directory *datadir.Dir) error {
	// From here the node has no log, and must not be expected to have one.
	if err := directory.UpdateIdentity(func(identity *datadir.Identity) error { identity.StartCount = 0; return nil }); err != nil {
		return err
	}
	for _, name := range []string{datadir.MarkFile, datadir.BoltLog, datadir.PebbleLog, datadir.PurgeFile, datadir.PeersFile} {
		if err := os.RemoveAll(directory.GetPath(name)); err != nil {
			return err
		}
	}
	return nil
}

// assignNewIdentity gives the directory a new node id and cluster id, so that no node of the old cluster will talk to it.
func assignNewIdentity(directory *datadir.Dir, clusterID string) error {
	if err := directory.Sync(); err != nil {
		return err
	}
	return directory.UpdateIdentity(func(identity *datadir.Identity) error {
		identity.ID, identity.ClusterID, identity.Stage = datadir.NewID(), clusterID, datadir.Bootstrapping
		return nil
	})
}
