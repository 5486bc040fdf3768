package testcluster

import (
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

const (
	// S3Bucket is the bucket that StartS3 creates.
	S3Bucket    = "backups"
	s3AccessKey = "test-access-key"
	s3SecretKey = "test-secret-key"
	s3Region    = "us-east-1"
)

// StartS3 starts SeaweedFS on loopback with the bucket S3Bucket, and stops it when the test ends.
func StartS3(t testing.TB) (server *Process, address string) {
	t.Helper()
	program := RequireProgram(t, "weed")
	directory := t.TempDir()
	identities := fmt.Sprintf(`{"identities": [{"name": "test", "credentials": [{"accessKey": %q, "secretKey": %q}], "actions": ["Admin"]}]}`,
		s3AccessKey, s3SecretKey)
	if err := os.WriteFile(filepath.Join(directory, "s3.json"), []byte(identities), 0o600); err != nil {
		t.Fatal(err)
	}
	server = &Process{Name: "seaweedfs", LogFile: filepath.Join(directory, "log"), Command: []string{
		program, "-logdir=" + directory, "server", "-dir=" + directory, "-ip=127.0.0.1", "-ip.bind=127.0.0.1",
		"-master.telemetry=false", "-master.peers=none", "-master.electionTimeout=100ms", "-master.heartbeatInterval=20ms",
		"-master.volumeSizeLimitMB=64", "-volume.minFreeSpace=0", "-volume.max=16",
		"-s3", "-s3.ip.bind=127.0.0.1", "-s3.config=" + filepath.Join(directory, "s3.json"), "-s3.port.iceberg=0",
	}}
	for _, suffix := range []string{".port.grpc", ".port"} {
		block, err := ReservePorts()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { block.Close() })
		for index, component := range []string{"master", "volume", "filer", "s3"} {
			address = block.Addresses[index]
			_, port, _ := net.SplitHostPort(address)
			server.Command = append(server.Command, "-"+component+suffix+"="+port)
			t.Cleanup(func() { removeSeaweedSockets(component, port) })
		}
	}
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(s3AccessKey, s3SecretKey, ""), Region: s3Region, MaxRetries: 1})
	if err := errors.Join(err, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	if err := server.WaitUntil(t.Context(), func() error { return client.MakeBucket(t.Context(), S3Bucket, minio.MakeBucketOptions{}) }); err != nil {
		t.Fatal(err)
	}
	// The server takes about 15 s to allocate its first volumes.
	if err := server.WaitUntil(t.Context(), func() error {
		_, err := client.PutObject(t.Context(), S3Bucket, "probe", strings.NewReader("probe"), 5, minio.PutObjectOptions{})
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return server, address
}

// removeSeaweedSockets deletes the Unix sockets that a killed server leaves at fixed paths.
func removeSeaweedSockets(component, port string) {
	for _, infix := range []string{"-", "-grpc-"} {
		_ = os.Remove("/tmp/seaweedfs-" + component + infix + port + ".sock") // each component has only some
	}
}

// GetS3Environment returns the variables that point a node at an S3 server. With
// explicit keys, the credential chain consults no file and no metadata service.
func GetS3Environment(address string) []string {
	return []string{
		"AWS_ENDPOINT_URL_S3=http://" + address, "AWS_REGION=" + s3Region,
		"AWS_ACCESS_KEY_ID=" + s3AccessKey, "AWS_SECRET_ACCESS_KEY=" + s3SecretKey, "AWS_SESSION_TOKEN=",
	}
}
