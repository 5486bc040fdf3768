package cluster

import (
	"context"
	"time"

	"example.com/numero/cluster/internal/archiver"
	"example.com/numero/cluster/internal/wait"
	"example.com/numero/fsm"
	"example.com/numero/snapshot"
)

const (
	// inspectTimeout bounds the reading of one archive for an unseal.
	inspectTimeout = 8 * time.Second
	// sourceArchiveKey stands for the archive that the cluster was restored from, in a list of member ids.
	sourceArchiveKey = ""
)

// ArchiveReport is what the archives know of the other branches of a sealed cluster's data.
type ArchiveReport struct {
	Relatives snapshot.Relatives
	// Advancing is the id of a related cluster that is still writing to an archive, if there is one.
	Advancing string
	// UnreadableMembers names the members whose archive could not be read.
	UnreadableMembers []string
	// source is the archive that the cluster was restored from, if this node could read it.
	source *snapshot.Archive
}

// InspectArchives reads the archive of every member and, if this node can reach it,
// the one that the cluster was restored from. With observe, it also watches the
// related clusters in them for more than a second, to set Advancing.
func (n *Node) InspectArchives(ctx context.Context, observe bool) (merged ArchiveReport) {
	s := n.archive
	keys := s.listArchivingMembers()
	source := s.openSourceArchive()
	if source != nil {
		keys = append(keys, sourceArchiveKey)
	}
	reports := wait.CallAll(keys, func(key string) (archiver.RelativesReport, error) {
		switch key {
		case sourceArchiveKey:
			return s.inspectArchive(ctx, source, observe)
		case n.group.LocalID:
			return s.inspectArchive(ctx, n.config.Backup.Archive, observe)
		default:
			return inspectArchiveRPC.Call(ctx, n.peers, key, observe, inspectTimeout)
		}
	})
	for _, key := range keys {
		report, isRead := reports[key]
		if member, isMember := n.group.FindMember(key); isMember && !isRead {
			merged.UnreadableMembers = append(merged.UnreadableMembers, string(member.Address))
		}
		if key == sourceArchiveKey && isRead && len(report.Relatives.Archived) > 0 {
			merged.source = source
		}
		merged.Relatives.Archived = append(merged.Relatives.Archived, report.Relatives.Archived...)
		merged.Relatives.Unarchived = append(merged.Relatives.Unarchived, report.Relatives.Unarchived...)
		if report.Advancing != "" {
			merged.Advancing = report.Advancing
		}
	}
	return merged
}

// openSourceArchive returns nil unless the cluster is sealed after a restore from
// an archive other than this node's own. It reads only manifests, so it needs no keys.
func (s *archiveService) openSourceArchive() *snapshot.Archive {
	seal, _ := s.node.machine.GetSeal()
	own := s.node.config.Backup
	if seal.Reason != fsm.SealRestore || seal.Archive == "" || own != nil && own.Archive.String() == seal.Archive {
		return nil
	}
	archive, _ := snapshot.OpenArchive(seal.Archive, snapshot.Keys{}) // the restore has read what it held then
	return archive
}

func (s *archiveService) inspectArchive(ctx context.Context, archive *snapshot.Archive, observe bool) (archiver.RelativesReport, error) {
	ctx, cancel := context.WithTimeout(ctx, inspectTimeout)
	defer cancel()
	seal, _ := s.node.machine.GetSeal()
	return archiver.InspectRelatives(ctx, archive, s.node.machine.GetLineage(s.node.identity.GetClusterID()), seal.Reason, observe)
}

// AnnounceSuccession records an unseal in the archive that the cluster was restored
// from, so that its predecessor seals even if the two share no archive. The
// archivers record it in the members' own. report is the one that preceded the unseal.
func (n *Node) AnnounceSuccession(ctx context.Context, report ArchiveReport) {
	succession := n.machine.GetLineage(n.identity.GetClusterID()).GetSuccession()
	if report.source == nil || succession.Pending || succession.Family == succession.History {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, ArchiveTimeout)
	defer cancel()
	if err := report.source.OpenSuccessionLog(succession.Family).Add(ctx, succession); err != nil {
		n.config.Logger.Warn("cannot tell the replaced cluster through its archive", "archive", report.source.String(), "error", err)
	}
}
