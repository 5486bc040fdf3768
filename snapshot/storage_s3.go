package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	defaultS3Endpoint = "https://s3.amazonaws.com"
	// s3PartBytes of an upload are in memory at a time. S3 allows 10,000 parts, so
	// a full backup may have 78 GiB.
	s3PartBytes    = 8 << 20
	s3AbortTimeout = time.Second
)

// s3Bucket is a Storage under a prefix of an S3 bucket. The server must honor If-None-Match.
type s3Bucket struct {
	client *minio.Core
	bucket string
	// prefix is empty or ends in a slash.
	prefix string
}

// openBucket takes the endpoint, the region and the credentials from the
// environment variables and files that the AWS command line reads.
func openBucket(bucket, prefix string) (*s3Bucket, error) {
	if err := s3utils.CheckValidBucketName(bucket); err != nil {
		return nil, fmt.Errorf("invalid bucket in s3://BUCKET/PREFIX: %w", err)
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), defaultS3Endpoint))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || strings.Trim(endpoint.Path, "/") != "" {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL_S3 or AWS_ENDPOINT_URL must be an http or https URL without a path, such as %s", defaultS3Endpoint)
	}
	providers := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}, &credentials.IAM{}}
	client, err := minio.NewCore(endpoint.Host, &minio.Options{
		Creds:      credentials.NewChainCredentials(providers),
		Secure:     endpoint.Scheme == "https",
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 3,
	})
	if err != nil {
		return nil, fmt.Errorf("invalid S3 endpoint: %w", err)
	}
	prefix = strings.Trim(prefix, "/")
	if prefix != "" {
		prefix += "/"
	}
	return &s3Bucket{client: client, bucket: bucket, prefix: prefix}, nil
}

func (b *s3Bucket) String() string { return strings.TrimSuffix("s3://"+b.bucket+"/"+b.prefix, "/") }

// wrapError adds the object's URL, and maps S3's codes to those of Storage.
func (b *s3Bucket) wrapError(name string, err error) error {
	if err == nil {
		return nil
	}
	switch minio.ToErrorResponse(err).Code {
	case minio.NoSuchKey:
		err = fs.ErrNotExist
	case minio.PreconditionFailed:
		err = fs.ErrExist
	}
	return fmt.Errorf("%s/%s: %w", b, name, err)
}

func (b *s3Bucket) Create(ctx context.Context, name string, content io.Reader) error {
	var part bytes.Buffer
	if err := readPart(&part, content); err != nil {
		return err
	}
	var createOnly minio.PutObjectOptions
	createOnly.SetMatchETagExcept("*")
	if part.Len() == s3PartBytes {
		return b.wrapError(name, b.uploadParts(ctx, b.prefix+name, &part, content, createOnly))
	}
	_, err := b.client.PutObject(ctx, b.bucket, b.prefix+name, bytes.NewReader(part.Bytes()), int64(part.Len()), computeMD5(&part), "", createOnly)
	return b.wrapError(name, err)
}

// uploadParts uploads part and then the rest of content. The library's own
// multipart upload drops If-None-Match from the request that completes it.
func (b *s3Bucket) uploadParts(ctx context.Context, key string, part *bytes.Buffer, content io.Reader, createOnly minio.PutObjectOptions) (err error) {
	uploadID, err := b.client.NewMultipartUpload(ctx, b.bucket, key, minio.PutObjectOptions{})
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), s3AbortTimeout)
			defer cancel()
			_ = b.client.AbortMultipartUpload(ctx, b.bucket, key, uploadID) // the first error is the one to report
		}
	}()
	var parts []minio.CompletePart
	for part.Len() > 0 {
		uploaded, err := b.client.PutObjectPart(ctx, b.bucket, key, uploadID, len(parts)+1,
			bytes.NewReader(part.Bytes()), int64(part.Len()), minio.PutObjectPartOptions{Md5Base64: computeMD5(part)})
		if err != nil {
			return err
		}
		parts = append(parts, minio.CompletePart{PartNumber: len(parts) + 1, ETag: uploaded.ETag})
		if err := readPart(part, content); err != nil {
			return err
		}
	}
	_, err = b.client.CompleteMultipartUpload(ctx, b.bucket, key, uploadID, parts, createOnly)
	return err
}

// readPart replaces part with the next s3PartBytes of content, or with all that is left.
func readPart(part *bytes.Buffer, content io.Reader) error {
	part.Reset()
	_, err := part.ReadFrom(io.LimitReader(content, s3PartBytes))
	return err
}

// computeMD5 returns a Content-MD5 header, which buckets with Object Lock require.
func computeMD5(part *bytes.Buffer) string {
	sum := md5.Sum(part.Bytes())
	return base64.StdEncoding.EncodeToString(sum[:])
}

func (b *s3Bucket) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	body, _, _, err := b.client.GetObject(ctx, b.bucket, b.prefix+name, minio.GetObjectOptions{})
	return body, b.wrapError(name, err)
}

func (b *s3Bucket) List(ctx context.Context, directory, after string) ([]string, error) {
	options := minio.ListObjectsOptions{Prefix: b.prefix + directory}
	if after != "" {
		options.StartAfter = options.Prefix + after
	}
	var names []string
	for object := range b.client.ListObjectsIter(ctx, b.bucket, options) {
		if object.Err != nil {
			return nil, b.wrapError(directory, object.Err)
		}
		if name := strings.TrimPrefix(object.Key, options.Prefix); name > after {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	// The iterator ends without an error when ctx does.
	return names, b.wrapError(directory, ctx.Err())
}

func (b *s3Bucket) Remove(ctx context.Context, name string) error {
	return b.wrapError(name, b.client.RemoveObject(ctx, b.bucket, b.prefix+name, minio.RemoveObjectOptions{}))
}
