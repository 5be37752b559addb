package blob

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"

	"odograph/model"
)

const (
	// partSize is held in memory for each Put. S3 takes 10,000 parts, so an object may have 156 GiB.
	partSize = 16 << 20
	// deleteTimeout is short, since a database transaction may be waiting.
	deleteTimeout = 10 * time.Second
)

// ErrUnreachable is an S3 server that does not answer, or fails, as against one that refuses.
var ErrUnreachable = model.Unavailable("storage_unreachable", "the file store cannot be reached; try again shortly", "无法连接文件存储，请稍后重试")

type bucket struct {
	client       *minio.Client
	transport    *http.Transport
	name, prefix string
}

// OpenS3 checks the settings, and does no I/O. Its errors name a setting, never its value.
func OpenS3(c model.S3Config) (*Store, error) {
	u, err := url.Parse(c.URL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return nil, errors.New("s3.url must look like https://host/bucket/optional/prefix; the keys go in s3.access_key and s3.secret_key")
	}
	b := &bucket{}
	if b.name, b.prefix, _ = strings.Cut(strings.Trim(u.Path, "/"), "/"); s3utils.CheckValidBucketName(b.name) != nil {
		return nil, errors.New("s3.url must name a bucket after its host, as in https://host/bucket")
	}
	if (c.AccessKey == "") != (c.SecretKey == "") {
		return nil, errors.New("s3.access_key and s3.secret_key must be set together")
	}
	secure := u.Scheme == "https"
	if b.transport, err = minio.DefaultTransport(secure); err == nil {
		b.client, err = minio.New(u.Host, &minio.Options{
			Creds: credentials.NewStaticV4(c.AccessKey, c.SecretKey, ""), Secure: secure, Region: c.Region, Transport: b.transport, MaxRetries: 3,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("s3.url: %w", err)
	}
	return &Store{b}, nil
}

func (b *bucket) Close() { b.transport.CloseIdleConnections() }

func (b *bucket) Room(context.Context) (int64, error) { return math.MaxInt64, nil }

func (b *bucket) object(key string) string { return path.Join(b.prefix, path.Clean("/" + key)[1:]) }

func (b *bucket) Put(ctx context.Context, key string, content io.Reader) error {
	var head bytes.Buffer
	size, err := head.ReadFrom(io.LimitReader(content, partSize))
	if err != nil {
		return err
	}
	rest := &strictReader{from: content}
	if content = bytes.NewReader(head.Bytes()); size == partSize {
		content, size = io.MultiReader(content, rest), -1
	}
	_, err = b.client.PutObject(ctx, b.name, b.object(key), content, size, minio.PutObjectOptions{PartSize: partSize, SendContentMd5: true})
	return cmp.Or(rest.failure, explain(err))
}

// strictReader hides the cause of a failure from the S3 client, which would take io.ErrUnexpectedEOF
// for the end and store what it has.
type strictReader struct {
	from    io.Reader
	failure error
}

func (r *strictReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if err == nil || err == io.EOF {
		return n, err
	}
	r.failure = err
	return 0, io.ErrClosedPipe
}

func (b *bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	content, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.name, b.object(key), minio.GetObjectOptions{})
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return nil, fs.ErrNotExist
	}
	return content, explain(err)
}

func (b *bucket) List(ctx context.Context, key string) (names []string, err error) {
	objects, err := b.below(ctx, key, false)
	for _, object := range objects {
		names = append(names, path.Base(object))
	}
	return names, err
}

func (b *bucket) below(ctx context.Context, key string, deep bool) (objects []string, err error) {
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.object(key) + "/", Recursive: deep}) {
		if object.Err != nil {
			return nil, explain(object.Err)
		}
		objects = append(objects, object.Key)
	}
	return objects, explain(ctx.Err()) // the listing may end in silence with its context
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	within := func(work func(context.Context) error) error {
		ctx, cancel := context.WithTimeout(ctx, deleteTimeout)
		defer cancel()
		return work(ctx)
	}
	var objects []string
	err := within(func(ctx context.Context) (err error) {
		objects, err = b.below(ctx, key, true)
		return err
	})
	for objects = append(objects, b.object(key)); err == nil && len(objects) > 0; objects = objects[1:] {
		err = within(func(ctx context.Context) error {
			return explain(b.client.RemoveObject(ctx, b.name, objects[0], minio.RemoveObjectOptions{}))
		})
	}
	return err
}

// explain gives a refusal by its code alone, since a server's own words may repeat the access key.
func explain(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	switch reply := minio.ToErrorResponse(err); {
	case err == nil || untrusted:
		return err
	case reply.StatusCode == 0 || reply.StatusCode >= http.StatusInternalServerError:
		return ErrUnreachable.Because(err)
	case reply.Code == minio.NoSuchBucket:
		return errors.New("the bucket does not exist")
	default:
		return fmt.Errorf("the S3 server refused with %s; check s3.access_key, s3.secret_key, s3.region and the key's rights", model.Clip(reply.Code, 64))
	}
}
