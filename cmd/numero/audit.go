package main

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"example.com/numero/api"
	"example.com/numero/audit"
	"example.com/numero/client"
	"example.com/numero/cmd/numero/internal/terminal"
)

type auditCommands struct {
	Export      auditExportCmd      `cmd:"" help:"Save a period's records, report and signed checkpoint."`
	Verify      auditVerifyCmd      `cmd:"" help:"Check an export, without a cluster."`
	PublicKey   auditPublicKeyCmd   `cmd:"" help:"Print the key that verifies checkpoints."`
	Checkpoints auditCheckpointsCmd `cmd:"" help:"List the daily and closing checkpoints."`
	Log         auditLogCmd         `cmd:"" help:"List administrative actions."`
}

func (*auditCommands) Help() string {
	return formatHelp("", "numero audit export invoices --period 2026 --output invoices-2026", "numero audit log --newest-first")
}

type auditExportCmd struct {
	sequenceArg
	Period string `placeholder:"NAME" help:"A period of the sequence's counters. Omit it if they never reset."`
	Output string `required:"" short:"o" placeholder:"DIR" predictor:"file" help:"A directory that is new or empty."`
	connection
}

func (*auditExportCmd) Help() string {
	return formatHelp("It writes records.csv, report.csv, checkpoint and proofs.jsonl, which only their owner can read. An earlier export is never overwritten.",
		"numero audit export invoices --period 2026 --output invoices-2026")
}

func (c *auditExportCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	entries, err := os.ReadDir(c.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return usagef("--output: %w", err)
	}
	if len(entries) > 0 {
		return usagef("--output: %s is not empty; keep an earlier export for verify --previous, and name a new directory", c.Output)
	}
	publicKey, err := numero.AuditPublicKey(ctx)
	if err != nil {
		return err
	}
	key, err := audit.ParsePublicKey(publicKey.PublicKey)
	if err != nil {
		return err
	}
	if err := c.downloadFiles(ctx, term, numero); err != nil {
		return err
	}
	checkpoint, err := audit.ReadCheckpoint(os.DirFS(c.Output), key)
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, checkpoint, "Exported %s of %s to %s.", formatPlural(checkpoint.Size, "record"), checkpoint.Origin, c.Output)
}

// downloadFiles creates the output directory only once the whole export has
// arrived, and writes the checkpoint last.
func (c *auditExportCmd) downloadFiles(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	download, err := os.CreateTemp("", "numero-audit-*.zip")
	if err != nil {
		return err
	}
	defer os.Remove(download.Name())
	defer download.Close()
	bar := term.ByteProgress("Exporting")
	defer bar.Close()
	if err := numero.AuditExport(ctx, c.Key, c.Period, io.MultiWriter(download, bar)); err != nil {
		return err
	}
	archive, err := zip.OpenReader(download.Name())
	if err != nil {
		return fmt.Errorf("the download is incomplete: %w", err)
	}
	defer archive.Close()
	if err := os.MkdirAll(c.Output, 0o700); err != nil {
		return err
	}
	for _, name := range []string{audit.RecordsFile, audit.ReportFile, audit.ProofsFile, audit.CheckpointFile} {
		err := replaceFile(filepath.Join(c.Output, name), func(output io.Writer) error {
			file, err := archive.Open(name)
			if err != nil {
				return err
			}
			defer file.Close()
			_, err = io.Copy(output, file)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

type auditPublicKeyCmd struct{ connection }

func (*auditPublicKeyCmd) Help() string {
	return formatHelp("Give it to the auditor once, apart from any export. It stays the same through failovers, backups and restores.", "numero audit public-key > numero.pub")
}

func (c *auditPublicKeyCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	key, err := numero.AuditPublicKey(ctx)
	if err != nil {
		return err
	}
	return printResult(term, c.JSON, key, "%s", key.PublicKey)
}

type auditCheckpointsCmd struct {
	sequenceArg
	Period string `placeholder:"NAME" help:"Only this period of the sequence's counters."`
	Latest bool   `help:"Print only the period's latest checkpoint, as a signed note for verify --previous."`
	connection
}

func (*auditCheckpointsCmd) Help() string {
	return formatHelp("A checkpoint that is kept outside the cluster exposes any later change to the records that it covers.",
		"numero audit checkpoints invoices", "numero audit checkpoints invoices --period 2026 --latest > monday.checkpoint")
}

func (c *auditCheckpointsCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	checkpoints := numero.Checkpoints(ctx, c.Key, c.Period)
	if !c.Latest {
		return printList(term, c.JSON, checkpoints, "PERIOD? RECORDS TIME REASON ROOT", func(checkpoint api.Checkpoint) []string {
			return []string{checkpoint.Period, strconv.FormatInt(checkpoint.Size, 10), formatInstant(checkpoint.Time), checkpoint.Reason, checkpoint.Root}
		})
	}
	all, err := client.Collect(checkpoints)
	switch {
	case err != nil:
		return err
	case len(all) == 0:
		return api.NewProblem(api.CodeNotFound, "there is no checkpoint yet; one is made at a close, and after each UTC day with records")
	case all[0].Period != all[len(all)-1].Period:
		return usagef("--latest needs --period, because %s has checkpoints of several periods", c.Key)
	case c.JSON:
		return term.JSON(all[len(all)-1])
	}
	_, err = io.WriteString(term.Out, all[len(all)-1].Signed)
	return err
}

type auditLogCmd struct {
	Action      string `placeholder:"NAME" help:"Only this action, such as token.create, or those on one resource, such as token."`
	NewestFirst bool   `help:"Reverse the order."`
	connection
}

func (*auditLogCmd) Help() string {
	return formatHelp("With --tenant, or with a token that is bound to a tenant, it lists only that tenant's actions.",
		"numero audit log", "numero audit log --tenant acme --action token")
}

func (c *auditLogCmd) Run(ctx context.Context, term *terminal.Terminal, numero *client.Client) error {
	records := numero.AuditLog(ctx, client.AuditLogFilter{Action: c.Action, NewestFirst: c.NewestFirst})
	return printList(term, c.JSON, records, "TIME ACTION CALLER CALLER-ID? TENANT? TARGET DETAIL?", func(record api.AuditRecord) []string {
		return []string{formatInstant(record.Time), record.Action, record.Caller, record.CallerID, record.Tenant, record.Target, record.Detail}
	})
}
