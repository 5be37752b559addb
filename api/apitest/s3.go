package apitest

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/stretchr/testify/require"

	"odograph/model"
)

// S3 is a private SeaweedFS with one bucket.
type S3 struct {
	*Process
	Config model.S3Config
}

// StartS3 runs SeaweedFS on loopback until the test ends, or skips the test if weed is not on PATH.
func StartS3(t testing.TB) *S3 {
	t.Helper()
	const bucket, access, secret = "fleet", "test-access-key", "test-secret-key"
	weed, dir, address := Need(t, "weed"), t.TempDir(), FreeAddress(t)
	identities := fmt.Sprintf(`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin"]}]}`, access, secret)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "s3.json"), []byte(identities), 0o600))
	port := func(address string) string { _, port, _ := net.SplitHostPort(address); return port }
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.peers=none",
		"-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=100MiB", "-filer.localSocket=filer.sock",
		"-s3", "-s3.config=s3.json", "-s3.ip.bind=127.0.0.1", "-s3.localSocket=s3.sock", "-s3.port.iceberg=0", "-s3.port=" + port(address),
	}
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, "-"+flag+"="+port(FreeAddress(t)))
	}
	command := exec.Command(weed, args...)
	command.Dir = dir
	s := &S3{
		Process: startProcess(t, command, NewOutput(t, "SeaweedFS")),
		Config:  model.S3Config{URL: "http://" + address + "/" + bucket + "/some/prefix", AccessKey: access, SecretKey: secret},
	}
	t.Cleanup(s.Kill)
	client, err := minio.New(address, &minio.Options{Creds: credentials.NewStaticV4(access, secret, ""), Region: "us-east-1", MaxRetries: 1})
	require.NoError(t, err)
	Eventually(t, "SeaweedFS stores an object", func() bool {
		require.False(t, s.Exited(), "SeaweedFS exited")
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		_ = client.MakeBucket(ctx, bucket, minio.MakeBucketOptions{}) // the object tells whether it worked
		_, err := client.PutObject(ctx, bucket, "ready", strings.NewReader("yes"), 3, minio.PutObjectOptions{})
		return err == nil
	})
	return s
}

// Settings make a server keep its files in the bucket.
func (s *S3) Settings() Settings {
	return Settings{"s3.url": s.Config.URL, "s3.access_key": s.Config.AccessKey, "s3.secret_key": s.Config.SecretKey}
}
