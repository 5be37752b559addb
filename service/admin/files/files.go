// Package files owns the files that users upload. It promises that a listed file is whole, that a
// user's name for it never becomes a path, and that bytes are stored only under a row that can clean them up.
package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"time"

	"gorm.io/gorm"

	"odograph/cache"
	"odograph/model"
	"odograph/service/audit"
	"odograph/service/blob"
	"odograph/service/store"
)

var (
	errBytesRemain = errors.New("the content could not be deleted yet")
	errNoFile      = model.NotFound("file_not_found", "there is no such file", "文件不存在")
	errNoContent   = model.Unavailable("file_content_missing",
		"the file's content is not on this node; several nodes must share the folder files in data.dir", "本节点上没有该文件的内容；多个节点须共用 data.dir 下的 files 目录")
)

// File is an uploaded file.
type File struct {
	ID        int64     `json:"id"`
	Name      string    `json:"name"`
	Size      int64     `json:"size"`
	SHA256    string    `json:"sha256" gorm:"column:sha256"`
	BlobKey   string    `json:"-"`
	UserID    int64     `json:"userId"`
	Username  string    `json:"username"`
	DeptID    int64     `json:"deptId"`
	CreatedAt time.Time `json:"createdAt"`
}

// All that belongs to one file lies below its key.
func contentKey(key string) string { return key + "/content" }
func chunksKey(key string) string  { return key + "/chunks" }

// Parts is what the service works with.
type Parts struct {
	DB        *store.DB
	Cache     *cache.Client
	Blobs     *blob.Store
	Clock     model.Clock
	MaxSize   int64
	CheckDept func(ctx context.Context, permission string, id int64) error
}

// Service stores and serves files.
type Service struct{ Parts }

// New makes the service.
func New(parts Parts) *Service { return &Service{parts} }

// Query filters the list of files.
type Query struct {
	model.ListQuery
	model.LogPeriod
	DeptID int64 `query:"deptId"`
}

func (s *Service) within(ctx context.Context, permission string) *gorm.DB {
	return store.InScope(s.DB.Query(ctx), "dept_id", model.ScopeOf(ctx, permission))
}

// Files lists files.
func (s *Service) Files(ctx context.Context, q Query) (model.Page[File], error) {
	query := store.CreatedIn(store.Filter(s.within(ctx, "file:list"), "dept_id = ?", q.DeptID), q.LogPeriod)
	return store.List[File](query, q.ListQuery, store.Listing{
		Search: []string{"name", "username"},
		Sorts:  map[string]string{"name": "name", "size": "size", "username": "username", "createdAt": "id"},
	})
}

// File reads one file's record.
func (s *Service) File(ctx context.Context, id int64) (file File, err error) {
	found := s.within(ctx, "file:list").Take(&file, id)
	return file, store.Found(found.Error, errNoFile)
}

// Open returns a file's content, which the caller closes.
func (s *Service) Open(ctx context.Context, id int64) (File, io.ReadCloser, error) {
	file, err := s.File(ctx, id)
	if err != nil {
		return file, nil, err
	}
	audit.Record(ctx, "file "+file.Name, nil, nil)
	content, err := s.Blobs.Open(ctx, contentKey(file.BlobKey))
	if errors.Is(err, fs.ErrNotExist) {
		err = errNoContent
	}
	return file, content, err
}

// Delete removes a file.
func (s *Service) Delete(ctx context.Context, id int64) error {
	var file File
	if err := s.within(ctx, "file:del").Take(&file, id).Error; err != nil {
		return store.Found(err, errNoFile)
	}
	audit.Record(ctx, "file "+file.Name, file, nil)
	return s.discard(ctx, &file, file.BlobKey)
}

// remove deletes a file or an upload. Its row first gives way to that of an upload which was abandoned
// long ago, so no transaction waits for the store, and bytes that cannot go now are left to DropAbandoned.
func (s *Service) remove(ctx context.Context, row any, key string) error {
	ctx = context.WithoutCancel(ctx)
	remains := Upload{BlobKey: key, UpdatedAt: time.Unix(0, 0).UTC()}
	err := s.DB.Tx(ctx, func(tx *store.Tx) error {
		// An upload that has become a file meanwhile has no row, and its bytes are the file's.
		if deleted := tx.Delete(row); deleted.Error != nil || deleted.RowsAffected == 0 {
			return deleted.Error
		}
		return tx.Create(&remains).Error
	})
	if err != nil || remains.ID == 0 {
		return err
	}
	if err := s.Blobs.Delete(ctx, key); err != nil {
		return errors.Join(errBytesRemain, err)
	}
	return s.DB.Write(ctx, func(query *gorm.DB) error { return query.Delete(&remains).Error })
}

// discard is remove for a user, to whom a file is gone once it is not listed.
func (s *Service) discard(ctx context.Context, row any, key string) error {
	if err := s.remove(ctx, row, key); !errors.Is(err, errBytesRemain) {
		return err
	}
	return nil
}

// DeleteBefore removes the files that were uploaded before a time, and returns how many.
func (s *Service) DeleteBefore(ctx context.Context, before time.Time) (deleted int, err error) {
	var files []File
	err = s.DB.Query(ctx).Where("created_at < ?", before).FindInBatches(&files, 500, func(*gorm.DB, int) error {
		for _, file := range files {
			if err := s.remove(ctx, &file, file.BlobKey); err != nil {
				return err
			}
			deleted++
		}
		return nil
	}).Error
	return deleted, err
}
