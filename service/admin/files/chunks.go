package files

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

// MaxChunkSize is the most bytes that one chunk may have.
const MaxChunkSize = 64 << 20

const (
	defaultChunkSize = 8 << 20
	maxChunks        = 10_000
	maxOpenUploads   = 20 // of one user
	abandonedAfter   = 24 * time.Hour
)

var (
	errNoUpload    = model.NotFound("upload_not_found", "you have no such upload; it is complete, or was dropped", "上传任务不存在，可能已完成或已取消")
	errTooManyOpen = model.Conflict("too_many_uploads",
		"you have %d unfinished uploads; complete or drop one first", "您已有 %d 个未完成的上传，请先完成或取消其中之一").With(maxOpenUploads)
	errTooManyChunks = model.Invalid("too_many_chunks", "an upload has %d chunks at most; make them larger", "分片最多 %d 个，请增大分片").With(maxChunks).At("chunkSize")
	errChunkNumber   = model.Invalid("bad_chunk_number", "this upload has %d chunks, numbered from 0", "该上传共有 %d 个分片，从 0 开始编号")
	errChunkSize     = model.Invalid("bad_chunk_size", "chunk %d must have exactly %d bytes", "分片 %d 必须恰好为 %d 字节")
	errIncomplete    = model.Conflict("upload_incomplete", "%d chunks have not arrived; the first is number %d", "还有 %d 个分片未上传，第一个是 %d 号")
)

// UploadInput starts an upload in chunks.
type UploadInput struct {
	Description
	ChunkSize   int64  `json:"chunkSize,omitempty" minimum:"65536" maximum:"67108864" doc:"By default 8 MiB."`
	Fingerprint string `json:"fingerprint,omitempty" maxLength:"128" doc:"Any text that changes with the file, such as its time of change."`
}

// OpenUploads is what a user may still resume, and the limit of a file's size.
type OpenUploads struct {
	Items   []Upload `json:"items"`
	MaxSize int64    `json:"maxSize"`
}

// Uploads returns the caller's unfinished uploads.
func (s *Service) Uploads(ctx context.Context) (OpenUploads, error) {
	open := OpenUploads{Items: []Upload{}, MaxSize: s.MaxSize}
	err := s.DB.Query(ctx).Order("id").Find(&open.Items, "user_id = ? AND chunk_size > 0", model.CallerOf(ctx).UserID).Error
	for i := 0; i < len(open.Items) && err == nil; i++ {
		err = s.findMissing(ctx, &open.Items[i])
	}
	return open, err
}

// Begin starts an upload, or returns the caller's unfinished one of the same file. Name and size alone do not make it the same.
func (s *Service) Begin(ctx context.Context, in UploadInput) (Upload, error) {
	upload, err := s.admit(ctx, in.Description)
	if err != nil {
		return upload, err
	}
	upload.ChunkSize, upload.Fingerprint = cmp.Or(in.ChunkSize, defaultChunkSize), in.Fingerprint
	if upload.Size > maxChunks*upload.ChunkSize {
		return upload, errTooManyChunks
	}
	open, err := s.Uploads(ctx)
	if err != nil {
		return upload, err
	}
	audit.Record(ctx, "file "+upload.Name, nil, nil)
	if at := slices.IndexFunc(open.Items, upload.resumes); at >= 0 {
		return open.Items[at], nil
	}
	if len(open.Items) >= maxOpenUploads {
		return upload, errTooManyOpen
	}
	if err := s.DB.Insert(ctx, &upload); err != nil {
		return upload, err
	}
	failure := s.findMissing(ctx, &upload)
	return upload, failure
}

func (u Upload) resumes(earlier Upload) bool {
	return u.SHA256+u.Fingerprint != "" && u.SHA256 == earlier.SHA256 && u.Fingerprint == earlier.Fingerprint &&
		u.Name == earlier.Name && u.Size == earlier.Size && u.ChunkSize == earlier.ChunkSize && u.DeptID == earlier.DeptID
}

// Upload reads one of the caller's uploads.
func (s *Service) Upload(ctx context.Context, id int64) (upload Upload, err error) {
	if err := s.DB.Query(ctx).Take(&upload, "id = ? AND user_id = ? AND chunk_size > 0", id, model.CallerOf(ctx).UserID).Error; err != nil {
		return upload, store.Found(err, errNoUpload)
	}
	failure := s.findMissing(ctx, &upload)
	return upload, failure
}

func (s *Service) findMissing(ctx context.Context, upload *Upload) error {
	names, err := s.Blobs.List(ctx, chunksKey(upload.BlobKey))
	slices.Sort(names)
	upload.Chunks, upload.Missing = int((upload.Size+upload.ChunkSize-1)/upload.ChunkSize), []int{}
	for number := range upload.Chunks {
		if _, arrived := slices.BinarySearch(names, strconv.Itoa(number)); !arrived {
			upload.Missing = append(upload.Missing, number)
		}
	}
	return err
}

func (u Upload) chunkKey(number int) string { return chunksKey(u.BlobKey) + "/" + strconv.Itoa(number) }

// PutChunk stores one chunk. Chunks may come in any order, at once, and again.
func (s *Service) PutChunk(ctx context.Context, id int64, number int, content io.Reader) error {
	upload, err := s.Upload(ctx, id)
	if err != nil {
		return err
	}
	if number >= upload.Chunks {
		return errChunkNumber.With(upload.Chunks)
	}
	want := min(upload.ChunkSize, upload.Size-int64(number)*upload.ChunkSize)
	if err := s.needRoom(ctx, want); err != nil {
		return err
	}
	err = s.store(ctx, upload.chunkKey(number), content, func(size int64, ended bool) error {
		if size > want || ended && size < want {
			return errChunkSize.With(number, want)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var touched *gorm.DB
	err = s.DB.Write(ctx, func(query *gorm.DB) error {
		touched = query.Model(&upload).Update("updated_at", s.Clock().UTC())
		return touched.Error
	})
	if err == nil && touched.RowsAffected == 0 { // it was completed or dropped meanwhile
		return cmp.Or[error](s.Blobs.Delete(ctx, chunksKey(upload.BlobKey)), errNoUpload)
	}
	return err
}

// Complete merges the chunks into a file.
func (s *Service) Complete(ctx context.Context, id int64) (file File, err error) {
	err = s.withUpload(ctx, id, func(ctx context.Context, upload Upload) error {
		if len(upload.Missing) > 0 {
			return errIncomplete.With(len(upload.Missing), upload.Missing[0])
		}
		if err := cmp.Or(s.CheckDept(ctx, "file:add", upload.DeptID), s.needRoom(ctx, upload.Size)); err != nil {
			return err
		}
		merged := &chunkReader{open: func(number int) (io.ReadCloser, error) { return s.Blobs.Open(ctx, upload.chunkKey(number)) }, count: upload.Chunks}
		defer merged.close()
		// After a wrong checksum the chunks go too, or a resumed upload would find nothing to send.
		if file, err = s.finish(ctx, upload, merged); err == nil || errChecksum.Is(err) {
			_ = s.Blobs.Delete(ctx, chunksKey(upload.BlobKey)) // what stays goes with the file
		}
		return err
	})
	return file, err
}

// Drop gives up an upload.
func (s *Service) Drop(ctx context.Context, id int64) error {
	return s.withUpload(ctx, id, func(ctx context.Context, upload Upload) error {
		audit.Record(ctx, "file "+upload.Name, nil, nil)
		return s.discard(ctx, &upload, upload.BlobKey)
	})
}

func (s *Service) withUpload(ctx context.Context, id int64, work func(context.Context, Upload) error) error {
	// The user is in the lock's name, so that no one can hold or notice another's.
	name := strconv.FormatInt(model.CallerOf(ctx).UserID, 10) + ":" + strconv.FormatInt(id, 10)
	return s.Cache.WithLock(ctx, cache.LockKey("upload", name), func(ctx context.Context) error {
		upload, err := s.Upload(ctx, id)
		if err != nil {
			return err
		}
		return work(ctx, upload)
	})
}

// DropAbandoned removes the uploads that have had no chunk for a day, and returns how many.
func (s *Service) DropAbandoned(ctx context.Context) (int, error) {
	var uploads []Upload
	err := s.DB.Query(ctx).Limit(10_000).Find(&uploads, "updated_at < ?", s.Clock().UTC().Add(-abandonedAfter)).Error
	for i := 0; i < len(uploads) && err == nil; i++ {
		err = cmp.Or(ctx.Err(), s.remove(ctx, &uploads[i], uploads[i].BlobKey))
	}
	return len(uploads), err
}

// chunkReader reads the chunks in order, with one open at a time.
type chunkReader struct {
	open        func(number int) (io.ReadCloser, error)
	next, count int
	current     io.ReadCloser
}

func (r *chunkReader) Read(p []byte) (n int, err error) {
	if r.current == nil {
		if r.next == r.count {
			return 0, io.EOF
		}
		chunk, err := r.open(r.next)
		if err != nil {
			return 0, err
		}
		r.current, r.next = chunk, r.next+1
	}
	if n, err = r.current.Read(p); err == io.EOF {
		r.close()
		return n, nil
	}
	return n, err
}

func (r *chunkReader) close() {
	if r.current != nil {
		_ = r.current.Close()
		r.current = nil
	}
}
