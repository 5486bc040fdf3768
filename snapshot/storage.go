package snapshot

import (
	"context"
	"fmt"
	"io"
	"strings"
)

// Storage holds the immutable objects of an archive. Names are relative and
// separated by slashes. Implementations are safe for concurrent use, and every
// method returns soon after ctx ends, even if the back end hangs.
type Storage interface {
	// Create stores an object atomically and durably. If the name is taken, it
	// changes nothing and returns an error that matches fs.ErrExist.
	Create(ctx context.Context, name string, content io.Reader) error
	// Open returns an error that matches fs.ErrNotExist if the storage is
	// reachable and has no such object.
	Open(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the sorted names in a directory that are greater than after,
	// relative to it. directory is empty or ends in a slash, and so does the name
	// of a subdirectory. A directory that does not exist is empty.
	List(ctx context.Context, directory, after string) ([]string, error)
	// Remove deletes an object, if it exists.
	Remove(ctx context.Context, name string) error
	// String returns the path or URL, for messages.
	String() string
}

// IsURL reports whether location names a remote storage and not a local path.
func IsURL(location string) bool { return strings.Contains(location, "://") }

// OpenStorage returns the storage at a directory path or at s3://BUCKET/PREFIX.
// It performs no I/O.
func OpenStorage(location string) (Storage, error) {
	if !IsURL(location) {
		return NewDirectory(location), nil
	}
	scheme, path, _ := strings.Cut(location, "://")
	if !strings.EqualFold(scheme, "s3") {
		return nil, fmt.Errorf("unsupported URL scheme %q: use a directory or s3://BUCKET/PREFIX", scheme)
	}
	bucket, prefix, _ := strings.Cut(path, "/")
	return openBucket(bucket, prefix)
}
