package vehicle

import (
	"io"
	"os"
	"sync/atomic"
	"time"

	"odograph/model"
)

// maxUploadedBytes bounds the files that a node is receiving or importing, together.
const maxUploadedBytes = 2 * MaxImportBytes

var errUploadsFull = model.Unavailable("uploads_full",
	"too many large files are being uploaded at once; try again when they are done", "同时上传的大文件过多，请稍后重试")

// uploads counts bytes as they arrive, so a slow or stalled upload holds no more than it has sent.
type uploads struct{ bytes atomic.Int64 }

// upload is a file that waits on disk for its import.
type upload struct {
	scratch
	among *uploads
	size  int64
}

func (all *uploads) receive(file io.Reader) (*upload, error) {
	stored, err := newScratch()
	if err != nil {
		return nil, err
	}
	u := &upload{scratch: stored, among: all}
	if _, err := io.Copy(stored, io.TeeReader(file, tally{u})); err != nil {
		u.discard()
		return nil, err
	}
	return u, nil
}

// tally counts what is written to it, and refuses what does not fit.
type tally struct{ of *upload }

func (t tally) Write(p []byte) (int, error) {
	t.of.size += int64(len(p))
	if t.of.among.bytes.Add(int64(len(p))) > maxUploadedBytes {
		return 0, errUploadsFull.After(10 * time.Second)
	}
	return len(p), nil
}

func (u *upload) discard() {
	u.scratch.discard()
	u.among.bytes.Add(-u.size)
}

// scratch is a private temporary file.
type scratch struct{ *os.File }

func newScratch() (scratch, error) {
	file, err := os.CreateTemp("", "odograph-import-")
	if err == nil {
		_ = os.Remove(file.Name()) // where an open file can lose its name, not even a crash leaves it behind
	}
	return scratch{file}, err
}

func (s scratch) discard() { _, _ = s.Close(), os.Remove(s.Name()) }

func (s scratch) rewind() error {
	_, err := s.Seek(0, io.SeekStart)
	return err
}
