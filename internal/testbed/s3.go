package testbed

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// The login of the server that [StartS3] starts.
const (
	S3Key    = "tester"
	S3Secret = "only-for-tests"
)

// S3 is a SeaweedFS server on loopback, with one empty bucket.
type S3 struct {
	Addr string
}

// URL is the file_store setting for a prefix in the bucket.
func (s S3) URL(prefix string) string {
	return fmt.Sprintf("s3://%s:%s@files/%s?endpoint=http://%s&region=us-east-1", S3Key, S3Secret, prefix, s.Addr)
}

// StartS3 starts a server that lasts as long as the test, or ends the test as [Missing].
func StartS3(t testing.TB) S3 {
	t.Helper()
	weed, dir := Program(t, "weed"), t.TempDir()
	logins := fmt.Sprintf(`{"identities": [{"name": "tests", "actions": ["Admin"],
		"credentials": [{"accessKey": %q, "secretKey": %q}]}]}`, S3Key, S3Secret)
	if err := os.WriteFile(filepath.Join(dir, "s3.json"), []byte(logins), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false",
		"-master.volumeSizeLimitMB=256", "-master.peers=none", "-volume.max=32", "-volume.minFreeSpace=0",
		"-filer", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0",
	}
	var s3 S3
	for _, flag := range strings.Fields(`master.port master.port.grpc volume.port volume.port.grpc
		filer.port filer.port.grpc s3.port.grpc s3.port`) {
		port, err := FreePort()
		if err != nil {
			t.Fatal(err)
		}
		args = append(args, fmt.Sprintf("-%s=%d", flag, port))
		t.Cleanup(func() { removeSockets(port) })
		s3.Addr = fmt.Sprintf("127.0.0.1:%d", port)
	}
	cmd := exec.CommandContext(context.Background(), weed, args...) //nolint:gosec // the test's own server
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
	server, err := StartProcess(cmd)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Kill)
	if err := server.Await(t.Context(), func() bool { return s3.takesFiles(t.Context()) }); err != nil {
		t.Fatal(err)
	}
	return s3
}

// removeSockets removes what a killed server leaves beside a gRPC port, in a folder that no flag moves.
func removeSockets(port int) {
	left, _ := filepath.Glob(fmt.Sprintf("/tmp/seaweedfs-*-grpc-%d.sock", port))
	for _, path := range left {
		_ = os.Remove(path)
	}
}

func (s S3) takesFiles(ctx context.Context) bool {
	client, err := minio.New(s.Addr, &minio.Options{
		Creds: credentials.NewStaticV4(S3Key, S3Secret, ""), Region: "us-east-1", MaxRetries: 1,
	})
	if err != nil {
		return false
	}
	_ = client.MakeBucket(ctx, "files", minio.MakeBucketOptions{}) // an earlier try may have made it
	_, err = client.PutObject(ctx, "files", "ready", strings.NewReader("1"), 1, minio.PutObjectOptions{})
	return err == nil
}
