// Package blob keeps bytes under keys such as "ab/abc/content", in a folder or in S3. It promises that
// a reader sees all of a Put or none of it, also after a crash, and that no key reaches outside the store.
package blob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"strings"
	"syscall"
	"time"
)

const checkTimeout = 15 * time.Second

// Store is a folder or a bucket.
type Store struct{ place }

type place interface {
	// Put stores all of content, in place of what the key held. If content fails, nothing changes, and Put returns its error.
	Put(ctx context.Context, key string, content io.Reader) error
	// Open returns what a key holds, or fs.ErrNotExist.
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// List returns the names directly below a key.
	List(ctx context.Context, key string) ([]string, error)
	// Delete removes a key and all below it. A missing one is no error.
	Delete(ctx context.Context, key string) error
	// Room is how many more bytes fit.
	Room(ctx context.Context) (int64, error)
	// Close lets go of the folder or the connections.
	Close()
}

// Check writes, reads and deletes one small object. A disk that is merely full passes.
func (s *Store) Check(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	key := "check-" + rand.Text()
	if err := s.Put(ctx, key, strings.NewReader("odograph")); errors.Is(err, syscall.ENOSPC) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := s.Open(ctx, key)
	if err == nil {
		err = content.Close()
	}
	return cmp.Or(err, s.Delete(ctx, key))
}
