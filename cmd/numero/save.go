package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"example.com/numero/client"
	"example.com/numero/cluster"
	"example.com/numero/cmd/numero/internal/terminal"
	"example.com/numero/internal/atomicfile"
	"example.com/numero/snapshot"
)

type snapshotCommands struct {
	Save saveCmd `cmd:"" help:"Download a backup from a running cluster."`
	offlineSnapshotCommands
}

func (*snapshotCommands) Help() string {
	return formatHelp("", "numero snapshot save monday.backup", "numero snapshot inspect monday.backup")
}

type saveCmd struct {
	File  string `arg:"" predictor:"file" help:"Where to put it; - is standard output."`
	Final bool   `help:"Seal the cluster first, for a move that loses nothing. Asks first."`
	consent
	connection
}

func (*saveCmd) Help() string {
	return formatHelp("Every byte is checked. The file appears, or replaces an older one, only when it is whole, and only its owner can read it.",
		"numero snapshot save monday.backup", "numero snapshot save final.backup --final")
}

func (c *saveCmd) Run(ctx context.Context, term *terminal.Terminal, api *client.Client) error {
	if c.File == "-" {
		if term.Interactive() || c.JSON {
			return usagef("a backup is not text; name a file, or redirect it and leave out --json")
		}
		_, err := c.download(ctx, term, api, term.Out)
		return err
	}
	var info snapshot.Info
	// The file is opened first, so that a wrong path does not leave the cluster sealed.
	err := replaceFile(c.File, func(w io.Writer) (err error) {
		info, err = c.download(ctx, term, api, w)
		return err
	})
	if err != nil {
		return err
	}
	if c.Final {
		term.Notef(`The cluster is sealed. To call the move off: numero cluster unseal --skip 0`)
	}
	return printBackup(term, cluster.RestoreResult{Info: info}, c.JSON)
}

func (c *saveCmd) download(ctx context.Context, term *terminal.Terminal, api *client.Client, w io.Writer) (snapshot.Info, error) {
	if !c.Final {
		return downloadBackup(ctx, term, api, w)
	}
	if err := term.Confirm(ctx, c.Yes, "Seal the cluster? It issues nothing from then on."); err != nil {
		return snapshot.Info{}, err
	}
	if _, err := api.Seal(ctx); err != nil {
		return snapshot.Info{}, err
	}
	info, err := downloadBackup(ctx, term, api, w)
	if err != nil {
		err = fmt.Errorf(`%w; the cluster stays sealed, so save again, or run "numero cluster unseal --skip 0"`, err)
	}
	return info, err
}

// downloadBackup verifies the stream on its way to w.
func downloadBackup(ctx context.Context, term *terminal.Terminal, api *client.Client, w io.Writer) (snapshot.Info, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	bar := term.ByteProgress("Saving")
	defer bar.Close()
	stream, sink := io.Pipe()
	defer stream.Close()
	go func() { sink.CloseWithError(api.Backup(ctx, io.MultiWriter(w, bar, sink))) }()
	return snapshot.Inspect(stream)
}

// replaceFile gives a private file its name only once all of it is on disk.
func replaceFile(path string, write func(io.Writer) error) error {
	if existing, err := os.Lstat(path); err == nil && !existing.Mode().IsRegular() {
		return usagef("%s is not a plain file; name one, or - for standard output", path)
	}
	err := atomicfile.Write(path, write)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}
