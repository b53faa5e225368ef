package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"net/url"
	"path"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

// partSize is the least that S3 takes. It bounds an upload's memory, and allows files of 50 GB.
const partSize = 5 << 20

// bucket is a store on S3 or a server that speaks its protocol.
type bucket struct {
	client *minio.Client
	name   string
	prefix string
}

func openBucket(location string) (*bucket, error) {
	u, err := url.Parse(location)
	if err != nil { // its text would quote the secret
		return nil, errors.New("is not a valid s3:// URL; write any /, + or @ in the secret as %2F, %2B or %40")
	}
	if err := s3utils.CheckValidBucketName(u.Host); err != nil || u.Port() != "" {
		return nil, errors.New("needs a bucket name after s3://; a server's address goes in ?endpoint=https://host:port")
	}
	query := u.Query()
	for name := range query {
		if name != "endpoint" && name != "region" {
			return nil, fmt.Errorf("unknown option %q; the options are endpoint and region", name)
		}
	}
	endpoint, err := url.Parse(cmp.Or(query.Get("endpoint"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return nil, errors.New("endpoint must look like https://host:port")
	}
	keys := credentials.NewEnvAWS()
	if secret, ok := u.User.Password(); ok {
		keys = credentials.NewStaticV4(u.User.Username(), secret, "")
	}
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: keys, Secure: endpoint.Scheme == "https", Region: query.Get("region"), MaxRetries: 4,
	})
	if err != nil {
		return nil, fmt.Errorf("endpoint: %w", err)
	}
	return &bucket{client: client, name: u.Host, prefix: strings.Trim(u.Path, "/")}, nil
}

func (b *bucket) String() string { return "s3://" + path.Join(b.name, b.prefix) }

func (b *bucket) object(key string) string { return path.Join(b.prefix, key) }

func (b *bucket) Put(ctx context.Context, key string, r io.Reader) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	src := &source{ctx: ctx, r: r}
	err := b.put(ctx, b.object(key), src)
	return failed("write", key, cmp.Or(src.err, err))
}

// put sends a small file, as most are, in one request and not three.
func (b *bucket) put(ctx context.Context, object string, r io.Reader) error {
	const small = 1 << 20
	head, err := io.ReadAll(io.LimitReader(r, small))
	if err != nil {
		return err
	}
	body, size := io.Reader(bytes.NewReader(head)), int64(len(head))
	if size == small {
		body, size = io.MultiReader(body, r), -1
	}
	_, err = b.client.PutObject(ctx, b.name, object, body, size, minio.PutObjectOptions{PartSize: partSize})
	return err
}

func (b *bucket) Open(ctx context.Context, key string) (*File, error) {
	if err := CheckKey(key); err != nil {
		return nil, err
	}
	object, err := b.client.GetObject(ctx, b.name, b.object(key), minio.GetObjectOptions{})
	if err != nil {
		return nil, failed("read", key, err)
	}
	info, err := object.Stat()
	if err != nil {
		_ = object.Close()
		if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
			err = fs.ErrNotExist
		}
		return nil, failed("read", key, err)
	}
	return &File{Content: object, Size: info.Size}, nil
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := CheckKey(key); err != nil {
		return err
	}
	return failed("delete", key, b.client.RemoveObject(ctx, b.name, b.object(key), minio.RemoveObjectOptions{}))
}

func (b *bucket) List(ctx context.Context, dir string) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if err := CheckKey(dir); err != nil {
			yield(Entry{}, err)
			return
		}
		prefix := b.object(dir) + "/"
		for info := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: prefix, Recursive: true}) {
			entry := Entry{Key: dir + "/" + strings.TrimPrefix(info.Key, prefix), Modified: info.LastModified}
			if !yield(entry, failed("list", dir, info.Err)) || info.Err != nil {
				return
			}
		}
	}
}
