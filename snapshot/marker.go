package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/numero/internal/atomicfile"
)

const (
	// MarkerSuffix is appended to the path of a backup file to name its marker. The
	// marker has a line for each restore: the id of the backup's history, the new
	// cluster's id and the time.
	MarkerSuffix = ".restored"
	// maxMarkerBytes fits 10,000 restores. A larger file is not a marker.
	maxMarkerBytes = 1 << 20
)

// FindEarlierRestores returns the ids of the clusters that the markers in directory
// list as restored from historyID. It reads every marker there, because clusters
// restored from two backups of one history repeat each other's numbers too.
func FindEarlierRestores(directory, historyID string) ([]string, error) {
	entries, err := os.ReadDir(directory)
	if err != nil {
		return nil, fmt.Errorf("cannot tell whether the backup was restored before: %w", err)
	}
	var clusterIDs []string
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), MarkerSuffix) {
			continue
		}
		path := filepath.Join(directory, entry.Name())
		if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxMarkerBytes) {
			continue
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("cannot tell whether the backup was restored before: %w", err)
		}
		for line := range strings.Lines(string(content)) {
			fields := strings.Fields(strings.TrimPrefix(line, "\ufeff"))
			if len(fields) >= 2 && fields[0] == historyID {
				clusterIDs = append(clusterIDs, fields[1])
			}
		}
	}
	return clusterIDs, nil
}

// MarkRestored durably adds a restore of historyID to the marker beside the backup file at path.
func MarkRestored(path, historyID, clusterID string, now time.Time) error {
	marker, err := os.OpenFile(path+MarkerSuffix, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(marker, historyID, clusterID, now.UTC().Format(time.RFC3339))
	if err := errors.Join(err, marker.Sync(), marker.Close()); err != nil {
		return err
	}
	return atomicfile.SyncDirectory(filepath.Dir(path))
}
