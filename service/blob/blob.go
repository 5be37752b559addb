// Package blob keeps bytes under keys such as "files/abc/content". It promises that a reader
// sees all of a Put or none of it, also after a crash, and that no key reaches outside the store.
package blob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
)

// partial marks the name of a Put that is under way.
const partial = ".part-"

// Store is a folder.
type Store struct{ root *os.Root }

// Open makes the folder if it is missing.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	return &Store{root}, err
}

// Close lets go of the folder.
func (s *Store) Close() { _ = s.root.Close() }

// Put stores all of content, in place of what the key held. If content fails, nothing changes.
func (s *Store) Put(_ context.Context, key string, content io.Reader) error {
	if err := s.root.MkdirAll(path.Dir(key), 0o700); err != nil {
		return err
	}
	draft := key + partial + rand.Text()
	file, err := s.root.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	if err = cmp.Or(err, file.Sync(), file.Close()); err == nil {
		err = s.root.Rename(draft, key)
	}
	if err != nil {
		_ = s.root.Remove(draft)
		return err
	}
	for dir := key; dir != "."; {
		dir = path.Dir(dir)
		s.syncDir(dir)
	}
	return nil
}

// syncDir makes a new name outlive a power cut, on the systems that can.
func (s *Store) syncDir(name string) {
	if dir, err := s.root.Open(name); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

// Open returns what a key holds, or fs.ErrNotExist.
func (s *Store) Open(_ context.Context, key string) (io.ReadCloser, error) { return s.root.Open(key) }

// List returns the names directly below a key.
func (s *Store) List(_ context.Context, key string) (names []string, err error) {
	entries, err := fs.ReadDir(s.root.FS(), key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if !strings.Contains(entry.Name(), partial) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// Delete removes a key and all below it. A missing one is no error.
func (s *Store) Delete(_ context.Context, key string) error { return s.root.RemoveAll(key) }

// Room is how many more bytes fit.
func (s *Store) Room(ctx context.Context) (int64, error) {
	usage, err := disk.UsageWithContext(ctx, s.root.Name())
	if err != nil {
		return 0, err
	}
	return int64(usage.Free), nil
}
