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
	"time"

	"github.com/shirou/gopsutil/v4/disk"
)

const (
	// drafts holds each Put while it is under way. One that has not grown for draftLife was left by a crash.
	drafts    = ".drafts"
	draftLife = 6 * time.Hour
)

type folder struct{ root *os.Root }

// OpenFolder makes the folder if it is missing.
func OpenFolder(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Store{&folder{root}}, nil
}

func (s *folder) Close() { _ = s.root.Close() }

func (s *folder) Put(_ context.Context, key string, content io.Reader) error {
	if err := cmp.Or(s.root.MkdirAll(drafts, 0o700), s.root.MkdirAll(path.Dir(key), 0o700)); err != nil {
		return err
	}
	s.dropOldDrafts()
	draft := path.Join(drafts, rand.Text())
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

func (s *folder) dropOldDrafts() {
	entries, _ := fs.ReadDir(s.root.FS(), drafts) // the next Put tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > draftLife {
			_ = s.root.Remove(path.Join(drafts, entry.Name()))
		}
	}
}

// syncDir makes a new name outlive a power cut, on the systems that can.
func (s *folder) syncDir(name string) {
	if dir, err := s.root.Open(name); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}

func (s *folder) Open(_ context.Context, key string) (io.ReadCloser, error) { return s.root.Open(key) }

func (s *folder) List(_ context.Context, key string) (names []string, err error) {
	entries, err := fs.ReadDir(s.root.FS(), key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (s *folder) Delete(_ context.Context, key string) error { return s.root.RemoveAll(key) }

func (s *folder) Room(ctx context.Context) (int64, error) {
	usage, err := disk.UsageWithContext(ctx, s.root.Name())
	if err != nil {
		return 0, err
	}
	return int64(usage.Free), nil
}
