package server

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"example.com/numero/cluster"
	"example.com/numero/snapshot"
)

// Defaults of a BackupConfig.
const (
	DefaultBackupInterval  = time.Hour
	DefaultBackupKeepCount = 24
)

// BackupConfig describes a node's archive.
type BackupConfig struct {
	// Location is a directory or s3://BUCKET/PREFIX. If it is empty, the node has no archive.
	Location string
	// Recipients are the age public keys to which the archive is encrypted.
	Recipients []string
	// Interval is the time between full backups, and KeepCount how many stay.
	Interval  time.Duration
	KeepCount int
}

// openBackups fails on a directory that cannot be written. It does not contact
// S3, so that an outage there cannot keep a node from starting.
func openBackups(config BackupConfig, dataDir string) (*cluster.BackupConfig, error) {
	if config.Location == "" {
		return nil, nil
	}
	keys, err := snapshot.ParseRecipients(config.Recipients)
	if err != nil {
		return nil, fmt.Errorf("--backup-recipient: %w", err)
	}
	storage, err := snapshot.OpenStorage(config.Location)
	if err != nil {
		return nil, fmt.Errorf("--backup-dir: %w", err)
	}
	if directory, isLocal := storage.(*snapshot.Directory); isLocal {
		if err := prepareBackupDirectory(directory, dataDir); err != nil {
			return nil, err
		}
	}
	return &cluster.BackupConfig{
		Archive:  snapshot.NewArchive(storage, keys),
		Interval: cmp.Or(config.Interval, DefaultBackupInterval), KeepCount: cmp.Or(config.KeepCount, DefaultBackupKeepCount),
	}, nil
}

func prepareBackupDirectory(directory *snapshot.Directory, dataDir string) error {
	data, dataErr := filepath.Abs(dataDir)
	backups, backupsErr := filepath.Abs(directory.String())
	if err := cmp.Or(dataErr, backupsErr); err != nil {
		return err
	}
	if path, err := filepath.Rel(data, backups); err == nil && filepath.IsLocal(path) {
		return fmt.Errorf("backups in %s would be lost with the data directory; give a --backup-dir outside it", directory)
	}
	if err := directory.Prepare(); err != nil {
		return fmt.Errorf("cannot write backups: %w; check the directory's owner and that it supports hard links, or choose another with --backup-dir", err)
	}
	return nil
}
