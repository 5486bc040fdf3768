package snapshot

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"example.com/numero/internal/testcluster"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func assertErrorIs(t *testing.T, err, expected error) {
	t.Helper()
	if !errors.Is(err, expected) {
		t.Fatalf("got error %v, expected %v", err, expected)
	}
}

func readObject(t *testing.T, storage Storage, name string) []byte {
	t.Helper()
	object, err := storage.Open(t.Context(), name)
	requireNoError(t, err)
	defer object.Close()
	content, err := io.ReadAll(object)
	requireNoError(t, err)
	return content
}

func assertListing(t *testing.T, storage Storage, directory, after string, expected ...string) {
	t.Helper()
	names, err := storage.List(t.Context(), directory, after)
	requireNoError(t, err)
	if !slices.Equal(names, expected) {
		t.Fatalf("List(%q, %q): got %q, expected %q", directory, after, names, expected)
	}
}

// checkStorageContract tests what the Storage interface promises.
func checkStorageContract(t *testing.T, storage Storage) {
	ctx := t.Context()
	_, err := storage.Open(ctx, "a/missing")
	assertErrorIs(t, err, fs.ErrNotExist)
	assertListing(t, storage, "a/", "")
	requireNoError(t, storage.Remove(ctx, "a/missing"))

	var winnerCount atomic.Int32
	var writers sync.WaitGroup
	for writer := range byte(2) {
		writers.Go(func() {
			if storage.Create(ctx, "a/1", bytes.NewReader([]byte{writer})) == nil {
				winnerCount.Add(1)
			}
		})
	}
	writers.Wait()
	if winnerCount.Load() != 1 {
		t.Fatalf("%d concurrent writers created one object", winnerCount.Load())
	}
	first := readObject(t, storage, "a/1")
	multipart := strings.Repeat("x", s3PartBytes+1)
	assertErrorIs(t, storage.Create(ctx, "a/1", strings.NewReader("one part")), fs.ErrExist)
	assertErrorIs(t, storage.Create(ctx, "a/1", strings.NewReader(multipart)), fs.ErrExist)
	if content := readObject(t, storage, "a/1"); !bytes.Equal(content, first) {
		t.Fatalf("the object was replaced by %q", content)
	}

	errSource := errors.New("the source failed")
	assertErrorIs(t, storage.Create(ctx, "a/partial", io.MultiReader(strings.NewReader(multipart), iotest.ErrReader(errSource))), errSource)
	requireNoError(t, storage.Create(ctx, "a/2", strings.NewReader(multipart)))
	if content := readObject(t, storage, "a/2"); string(content) != multipart {
		t.Fatalf("got %d bytes, expected %d", len(content), len(multipart))
	}
	requireNoError(t, storage.Create(ctx, "a/b/3", strings.NewReader("3")))
	assertListing(t, storage, "a/", "", "1", "2", "b/")
	requireNoError(t, storage.Remove(ctx, "a/1"))
	assertListing(t, storage, "a/", "", "2", "b/")
	assertListing(t, storage, "a/", "2", "b/")

	canceled, cancel := context.WithCancel(ctx)
	cancel()
	_, err = storage.List(canceled, "a/", "")
	assertErrorIs(t, err, context.Canceled)
}

func TestDirectoryStorage(t *testing.T) {
	root := filepath.Join(t.TempDir(), "backups")
	storage := NewDirectory(root)
	requireNoError(t, storage.Prepare())
	checkStorageContract(t, storage)
	assertListing(t, storage, partialDirectory+"/", "")

	// A volume that is gone must not look like an empty archive.
	requireNoError(t, os.Rename(root, root+".unmounted"))
	_, openErr := storage.Open(t.Context(), "a/2")
	_, listErr := storage.List(t.Context(), "a/", "")
	for _, err := range []error{openErr, listErr, storage.Create(t.Context(), "a/4", strings.NewReader("4"))} {
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("without the root: got %v", err)
		}
	}
}

func TestS3Storage(t *testing.T) {
	_, address := testcluster.StartS3(t)
	for _, variable := range testcluster.GetS3Environment(address) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	storage, err := OpenStorage("s3://" + testcluster.S3Bucket + "/some/prefix/")
	requireNoError(t, err)
	checkStorageContract(t, storage)

	// Neither a missing bucket nor a wrong key may look like an empty archive.
	missingBucket, err := OpenStorage("s3://missing")
	requireNoError(t, err)
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	wrongKey, err := OpenStorage("s3://" + testcluster.S3Bucket)
	requireNoError(t, err)
	for _, storage := range []Storage{missingBucket, wrongKey} {
		if _, err := storage.List(t.Context(), "", ""); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", storage, err)
		}
	}
}

func TestOpenStorageRejectsInvalidLocations(t *testing.T) {
	for location, expected := range map[string]string{"gs://bucket": "unsupported URL scheme", "s3://": "invalid bucket", "s3:///prefix": "invalid bucket"} {
		if _, err := OpenStorage(location); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %q", location, err, expected)
		}
	}
}
