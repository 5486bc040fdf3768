package snapshot

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"example.com/numero/internal/atomicfile"
)

const (
	// partialDirectory holds files that are still being written.
	partialDirectory = ".partial"
	// maxPartialAge is how long a partial file may go unmodified before it counts as left by a crash.
	maxPartialAge = time.Hour
	// maxBlockedCalls bounds the threads that a hung file system can occupy.
	maxBlockedCalls = 16
)

// Directory is a Storage in a file system that supports hard links. Only Prepare
// creates the root, so a volume that disappears is an error and not an empty archive.
type Directory struct {
	root      string
	semaphore chan struct{}
}

// NewDirectory returns the storage under root. It performs no I/O.
func NewDirectory(root string) *Directory {
	return &Directory{root: root, semaphore: make(chan struct{}, maxBlockedCalls)}
}

func (d *Directory) String() string { return d.root }

func (d *Directory) getPath(name string) string {
	return filepath.Join(d.root, filepath.FromSlash(name))
}

// Prepare creates the root, checks that objects can be created in it, and
// removes the partial files that crashes left.
func (d *Directory) Prepare() error {
	if err := os.MkdirAll(d.getPath(partialDirectory), 0o700); err != nil {
		return err
	}
	probe, err := os.CreateTemp(d.getPath(partialDirectory), "probe-")
	if err != nil {
		return err
	}
	link := probe.Name() + ".link"
	if err := errors.Join(probe.Close(), os.Link(probe.Name(), link), os.Remove(probe.Name())); err != nil {
		return err
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	entries, err := os.ReadDir(d.getPath(partialDirectory))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxPartialAge {
			_ = os.Remove(d.getPath(partialDirectory + "/" + entry.Name())) // another node may have removed it
		}
	}
	return err
}

// runCancelable runs system calls that ignore ctx on another goroutine, and
// abandons them when ctx ends.
func (d *Directory) runCancelable[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	var zero T
	if err := ctx.Err(); err != nil {
		return zero, err
	}
	done := make(chan outcome, 1)
	select {
	case d.semaphore <- struct{}{}:
		go func() {
			defer func() { <-d.semaphore }()
			value, err := call()
			done <- outcome{value, err}
		}()
	case <-ctx.Done():
	}
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		return zero, fmt.Errorf("%s: %w", d.root, context.Cause(ctx))
	}
}

// checkRoot returns an error that does not match fs.ErrNotExist if the root is missing.
func (d *Directory) checkRoot() error {
	if _, err := os.Stat(d.root); err != nil {
		return fmt.Errorf("the archive directory is unavailable: %s", err.Error())
	}
	return nil
}

// Create implements Storage. Unlike a rename, a link never replaces its target.
func (d *Directory) Create(ctx context.Context, name string, content io.Reader) error {
	_, err := d.runCancelable(ctx, func() (struct{}, error) { return struct{}{}, d.createFile(name, content) })
	return err
}

func (d *Directory) createFile(name string, content io.Reader) error {
	if err := errors.Join(d.makeDirectory(partialDirectory), d.makeDirectory(path.Dir(name))); err != nil {
		return err
	}
	partial, err := os.CreateTemp(d.getPath(partialDirectory), "")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = io.Copy(partial, content)
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	if err := os.Link(partial.Name(), d.getPath(name)); err != nil {
		return err
	}
	return atomicfile.SyncDirectory(d.getPath(path.Dir(name)))
}

// makeDirectory durably creates a directory below the root, with its parents.
func (d *Directory) makeDirectory(name string) error {
	if name == "." {
		return d.checkRoot()
	}
	if _, err := os.Stat(d.getPath(name)); err == nil {
		return nil
	}
	if err := d.makeDirectory(path.Dir(name)); err != nil {
		return err
	}
	if err := os.Mkdir(d.getPath(name), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return atomicfile.SyncDirectory(d.getPath(path.Dir(name)))
}

// Open implements Storage. It reads the first block, which holds any manifest,
// while the call can still be canceled.
func (d *Directory) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	return d.runCancelable(ctx, func() (io.ReadCloser, error) {
		file, err := os.Open(d.getPath(name))
		if err != nil {
			if rootErr := d.checkRoot(); rootErr != nil {
				return nil, rootErr
			}
			return nil, err
		}
		buffered := bufio.NewReader(file)
		if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
			return nil, errors.Join(err, file.Close())
		}
		return readCloser{buffered, file}, nil
	})
}

type readCloser struct {
	io.Reader
	io.Closer
}

// List implements Storage.
func (d *Directory) List(ctx context.Context, directory, after string) ([]string, error) {
	return d.runCancelable(ctx, func() ([]string, error) {
		entries, err := os.ReadDir(d.getPath(directory))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, d.checkRoot()
		}
		var names []string
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() {
				name += "/"
			}
			if name > after {
				names = append(names, name)
			}
		}
		slices.Sort(names)
		return names, err
	})
}

// Remove implements Storage.
func (d *Directory) Remove(ctx context.Context, name string) error {
	_, err := d.runCancelable(ctx, func() (struct{}, error) { return struct{}{}, os.Remove(d.getPath(name)) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
