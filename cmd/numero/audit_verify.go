package main

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"example.com/numero/audit"
	"example.com/numero/cmd/numero/internal/terminal"
)

type auditVerifyCmd struct {
	Directory string `arg:"" name:"dir" predictor:"file" help:"An export: its directory, or its ZIP file."`
	PublicKey string `required:"" placeholder:"KEY" predictor:"file" help:"What \"numero audit public-key\" printed, or a file that holds it."`
	Previous  string `placeholder:"DIR" predictor:"file" help:"An earlier export of the same period, or an earlier checkpoint's file."`
	JSON      bool   `help:"Print JSON."`
}

func (*auditVerifyCmd) Help() string {
	return formatHelp("It exits with 1 if any record was altered, removed, inserted or reordered, or if the history differs from that of --previous. "+
		"Records that erasure, retention or the deletion of a scope removed are listed, and are no failure.",
		"numero audit verify invoices-2026 --public-key numero.pub", "numero audit verify december --public-key numero.pub --previous november")
}

func (c *auditVerifyCmd) Run(term *terminal.Terminal) error {
	key, err := readPublicKey(c.PublicKey)
	if err != nil {
		return usagef("--public-key: %w", err)
	}
	export, closeExport, err := openExport(c.Directory)
	if err != nil {
		return usageError{err}
	}
	defer closeExport()
	var previous fs.FS
	if c.Previous != "" {
		opened, closePrevious, err := openExport(c.Previous)
		if err != nil {
			return usagef("--previous: %w", err)
		}
		defer closePrevious()
		previous = opened
	}
	verification, err := audit.Verify(export, key, previous)
	if err != nil {
		return fmt.Errorf("%s does not verify: %w", c.Directory, err)
	}
	if c.JSON {
		return term.JSON(verification)
	}
	return printVerification(term, verification)
}

func readPublicKey(keyOrPath string) (audit.PublicKey, error) {
	if text, err := os.ReadFile(keyOrPath); err == nil {
		return audit.ParsePublicKey(string(text))
	}
	key, err := audit.ParsePublicKey(keyOrPath)
	if err != nil {
		return key, fmt.Errorf("it names no readable file, and %w", err)
	}
	return key, nil
}

// openExport opens a directory, a ZIP file or a lone checkpoint, and returns the function that closes it.
func openExport(path string) (fs.FS, func(), error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil, err
	}
	if info.IsDir() {
		return os.DirFS(path), func() {}, nil
	}
	archive, err := zip.OpenReader(path)
	if errors.Is(err, zip.ErrFormat) && !strings.EqualFold(filepath.Ext(path), ".zip") {
		return checkpointFile(path), func() {}, nil
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	return archive, func() { _ = archive.Close() }, nil
}

// checkpointFile is the path of a checkpoint, as an export that has no other file.
type checkpointFile string

func (path checkpointFile) Open(name string) (fs.File, error) {
	if name != audit.CheckpointFile {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return os.Open(string(path))
}

func printVerification(term *terminal.Terminal, verification *audit.Verification) error {
	head := &verification.Checkpoint
	lines := []string{fmt.Sprintf("Verified %s of %s, as of %s.", formatPlural(head.Size, "record"), head.Origin, formatInstant(head.Time))}
	if head.ClosedThrough != "" {
		lines = append(lines, fmt.Sprintf("The sequence was closed through %s.", head.ClosedThrough))
	}
	for _, fork := range head.Forks {
		lines = append(lines, fmt.Sprintf("The history forks: the cluster was restored to its state of %s, and later records may have been lost.", formatInstant(fork)))
	}
	if previous := verification.Previous; previous != nil {
		lines = append(lines, fmt.Sprintf("It continues the %s of the previous checkpoint, of %s.", formatPlural(previous.Size, "record"), formatInstant(previous.Time)))
	}
	if verification.UncomparedCount > 0 {
		lines = append(lines, fmt.Sprintf("The last %d of those were not compared, because retention has removed them.", verification.UncomparedCount))
	}
	if verification.RemovedCount == 0 {
		return term.Lines(lines)
	}
	lines = append(lines, fmt.Sprintf("%s removed; their hashes remain:", formatPlural(verification.RemovedCount, "record")))
	err := cmp.Or(term.Lines(lines), printList(term, false, iterateItems(verification.Removed), "INDEXES CAUSE", func(removed audit.RemovedRange) []string {
		return []string{formatSpan(strconv.FormatInt(removed.FirstIndex, 10), strconv.FormatInt(removed.LastIndex, 10)), string(removed.Cause)}
	}))
	if len(verification.Removed) == audit.MaxListedRanges {
		term.Notef("The list ends after %d lines. The column removed of %s marks them all.", audit.MaxListedRanges, audit.RecordsFile)
	}
	return err
}
