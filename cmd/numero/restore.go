package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/snapshot"
)

// backupSource holds the argument and flags that select what inspect and restore read.
type backupSource struct {
	Source   string   `arg:"" predictor:"file" help:"A backup file, or an archive: a --backup-dir directory or s3://BUCKET/PREFIX."`
	Cluster  string   `placeholder:"ID" help:"The cluster's id, or its start, if the archive holds several."`
	StopAt   uint64   `placeholder:"INDEX" help:"Ignore what the archive holds after this log index."`
	Identity []string `placeholder:"FILE" predictor:"file" help:"An age identity file that decrypts the backup. May be repeated."`
}

type inspectCommand struct {
	backupSource
	JSON bool `help:"Print JSON."`
}

func (*inspectCommand) Help() string {
	return formatHelp("It checks every byte that a restore would read, and fails if any is missing or altered. "+
		"For an archive that holds several clusters, it lists them unless --cluster selects one.",
		"numero snapshot inspect monday.backup", "numero snapshot inspect s3://backups/numero --identity key.txt")
}

func (c *inspectCommand) Run(ctx context.Context, term *terminal.Terminal) error {
	keys, err := snapshot.ReadIdentities(c.Identity)
	if err != nil {
		return err
	}
	if snapshot.IsArchive(c.Source) {
		return c.inspectArchive(ctx, term, keys)
	}
	info, err := keys.InspectFile(ctx, c.Source)
	if err != nil {
		return err
	}
	return printBackup(term, cluster.RestoreResult{Info: info}, c.JSON)
}

func (c *inspectCommand) inspectArchive(ctx context.Context, term *terminal.Terminal, keys snapshot.Keys) error {
	archive, err := snapshot.OpenArchive(c.Source, keys)
	if err != nil {
		return err
	}
	selected, err := archive.SelectHistory(ctx, c.Cluster)
	if ambiguous, ok := errors.AsType[*snapshot.AmbiguousClusterError](err); ok && c.Cluster == "" {
		term.Notef("The archive holds %d clusters, and none was checked. Select one with --cluster.", len(ambiguous.Histories))
		return printList(term, c.JSON, iterateItems(ambiguous.Histories), "CLUSTER STATE ARCHIVED INDEX PARENT", func(history snapshot.HistorySummary) []string {
			return []string{history.ID, history.State, formatInstant(history.ArchivedAt), fmt.Sprint(history.Index), history.Parent}
		})
	}
	if err != nil {
		return err
	}
	loaded, err := archive.GetHistory(selected.ID).Load(ctx, c.StopAt, snapshot.Verifier{})
	if err != nil {
		return err
	}
	if err := printBackup(term, cluster.RestoreResult{Info: loaded.Info, Log: &loaded}, c.JSON); err != nil {
		return err
	}
	if len(loaded.SkippedBackups) > 0 {
		return fmt.Errorf("the archive can be restored whole, but only from an older full backup: %s", loaded.SkippedBackups[0])
	}
	return nil
}

func printBackup(term *terminal.Terminal, backup cluster.RestoreResult, asJSON bool) error {
	for _, warning := range backup.Warnings {
		term.Notef("warning: %s", warning)
	}
	if asJSON {
		return term.JSON(backup)
	}
	table := term.Table()
	table.Row("Cluster", backup.Cluster)
	if log := backup.Log; log != nil {
		table.Row("Last archived", formatInstant(log.ArchivedAt))
		table.Row("Log index", fmt.Sprint(log.Last.Index))
		table.Row("Full backup", fmt.Sprintf("%s, made %s at log index %d", log.Backup, formatInstant(backup.Time), backup.Index))
		table.Row("Later entries", fmt.Sprintf("%d in %s", log.EntryCount, formatPlural(log.SegmentCount, "segment")))
	} else {
		table.Row("Made", formatInstant(backup.Time))
		table.Row("Last write", formatInstant(backup.Summary.AsOf))
		table.Row("Final", strconv.FormatBool(backup.Final))
		table.Row("Log index", fmt.Sprint(backup.Index))
		table.Row("Tenants", fmt.Sprint(backup.Summary.Tenants))
		table.Row("Sequences", fmt.Sprint(backup.Summary.Sequences))
		table.Row("Tokens", fmt.Sprint(backup.Summary.Tokens))
		table.Row("Format", fmt.Sprint(backup.StateVersion))
		table.Row("Bytes", fmt.Sprint(backup.Bytes))
		table.Row("SHA-256", backup.SHA256)
	}
	if backup.NewCluster != "" {
		table.Row("New cluster", backup.NewCluster)
	}
	return table.Flush()
}

type restoreCommand struct {
	backupSource
	DataDir string `required:"" placeholder:"DIR" predictor:"file" help:"A new or empty directory."`
	Fork    bool   `help:"Make a separate cluster that does not replace the source: a drill, a staging copy or a tenant split."`
	JSON    bool   `help:"Print JSON."`
}

func (*restoreCommand) Help() string {
	return formatHelp("Restore on one node only. The new cluster issues nothing until it is unsealed, and without --fork the old one then seals itself.",
		"numero snapshot restore /mnt/numero-backups --data-dir /var/lib/numero",
		"numero snapshot restore s3://backups/numero --identity key.txt --fork --data-dir drill",
		"numero snapshot restore monday.backup --data-dir /var/lib/numero")
}

func (c *restoreCommand) Run(ctx context.Context, term *terminal.Terminal) error {
	keys, err := snapshot.ReadIdentities(c.Identity)
	if err != nil {
		return err
	}
	result, err := cluster.Restore(ctx, cluster.RestoreOptions{
		Source: c.Source, DataDir: c.DataDir, Keys: keys, Cluster: c.Cluster, StopAt: c.StopAt, Fork: c.Fork,
	})
	if err != nil {
		return err
	}
	if err := printBackup(term, result, c.JSON); err != nil {
		return err
	}
	if c.Fork {
		term.Notef("%s now holds the first node of a sealed fork. Once unsealed it repeats the source's numbers, so keep their users apart.", c.DataDir)
		return nil
	}
	noteSealedDirectory(term, c.DataDir)
	return nil
}
