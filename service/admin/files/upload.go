package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

const (
	maxNameLength = 255
	// reservedBytes stay free on the disk, which the journal shares.
	reservedBytes = 256 << 20
)

var (
	errName     = model.Invalid("bad_file_name", "a file needs a name of 1 to %d characters: add ?name=, or send it in a form (curl -F file=@…)", "文件名须为 1 到 %d 个字符").With(maxNameLength).At("name")
	errTooLarge = model.TooLarge("file_too_large", "a file may have %s at most (files.max_size)", "文件最大 %s（files.max_size）")
	errNoRoom   = model.Unavailable("disk_full", "the server's disk has no room for this file", "服务器磁盘空间不足，无法保存该文件")
	errCutOff   = model.Malformed("upload_cut_off", "the content stopped before its end; send it again", "内容未传输完整，请重新上传")
	errChecksum = model.Invalid("checksum_mismatch",
		"the content's SHA-256 is %s, not the one that was named; send it again", "内容的 SHA-256 为 %s，与声明的不一致，请重新上传").At("sha256")
)

// Upload is a file on its way in.
type Upload struct {
	ID          int64     `json:"id"`
	Name        string    `json:"name"`
	Size        int64     `json:"size"`
	ChunkSize   int64     `json:"chunkSize" doc:"Of every chunk but the last."`
	Chunks      int       `json:"chunks" gorm:"-" doc:"How many there are. They are numbered from 0."`
	Missing     []int     `json:"missing" gorm:"-" doc:"The chunks that have not arrived."`
	CreatedAt   time.Time `json:"createdAt"`
	UpdatedAt   time.Time `json:"updatedAt"`
	SHA256      string    `json:"-" gorm:"column:sha256"`
	Fingerprint string    `json:"-"`
	BlobKey     string    `json:"-"`
	UserID      int64     `json:"-"`
	DeptID      int64     `json:"-"`
}

// Description is what an uploader says of a file.
type Description struct {
	Name   string `json:"name" maxLength:"1024" doc:"Any folders in it are dropped."`
	Size   int64  `json:"size" minimum:"0"`
	SHA256 string `json:"sha256,omitempty" pattern:"^[0-9a-fA-F]{64}$" doc:"If given, content that differs is refused."`
	DeptID int64  `json:"deptId,omitempty" doc:"By default the caller's."`
}

// Put stores a file that comes in one piece. Its size may be unknown, and is then negative.
func (s *Service) Put(ctx context.Context, described Description, content io.Reader) (File, error) {
	upload, err := s.admit(ctx, described)
	if err != nil {
		return File{}, err
	}
	if err := s.DB.Insert(ctx, &upload); err != nil {
		return File{}, err
	}
	file, err := s.finish(ctx, upload, content)
	if err != nil {
		_ = s.remove(ctx, &upload, upload.BlobKey) // or the cleaning task does
	}
	return file, err
}

// admit checks what can be told before any content is read.
func (s *Service) admit(ctx context.Context, d Description) (Upload, error) {
	caller, key := model.CallerOf(ctx), strings.ToLower(rand.Text())
	upload := Upload{
		Name: baseName(d.Name), Size: d.Size, SHA256: strings.ToLower(d.SHA256),
		BlobKey: key[:2] + "/" + key, UserID: caller.UserID, DeptID: cmp.Or(d.DeptID, caller.DeptID),
	}
	if strings.Trim(upload.Name, ".") == "" || utf8.RuneCountInString(upload.Name) > maxNameLength {
		return upload, errName
	}
	if d.Size > s.MaxSize {
		return upload, s.tooLarge()
	}
	if err := s.needRoom(ctx, d.Size); err != nil {
		return upload, err
	}
	return upload, s.CheckDept(ctx, "file:add", upload.DeptID)
}

func (s *Service) tooLarge() error { return errTooLarge.With(humanize.IBytes(uint64(s.MaxSize))) }

func (s *Service) needRoom(ctx context.Context, size int64) error {
	room, err := s.Blobs.Room(ctx)
	if err == nil && room-size < reservedBytes {
		return errNoRoom
	}
	return err
}

// baseName drops folders, and the invisible characters that can disguise a name's ending.
func baseName(name string) string {
	name = strings.ToValidUTF8(name[strings.LastIndexAny(name, `/\`)+1:], "\uFFFD")
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name))
}

// finish stores an upload's content, and turns its row into a file's.
func (s *Service) finish(ctx context.Context, upload Upload, content io.Reader) (File, error) {
	sum := sha256.New()
	file := File{Name: upload.Name, BlobKey: upload.BlobKey, UserID: upload.UserID, Username: model.CallerOf(ctx).Username, DeptID: upload.DeptID}
	err := s.store(ctx, contentKey(upload.BlobKey), io.TeeReader(content, sum), func(size int64, ended bool) error {
		if size > s.MaxSize {
			return s.tooLarge()
		}
		if !ended {
			return nil
		}
		if file.Size, file.SHA256 = size, hex.EncodeToString(sum.Sum(nil)); upload.SHA256 != "" && upload.SHA256 != file.SHA256 {
			return errChecksum.With(file.SHA256)
		}
		return nil
	})
	if err != nil {
		return file, err
	}
	err = s.DB.Tx(ctx, func(tx *store.Tx) error {
		if deleted := tx.Delete(&upload); deleted.Error != nil || deleted.RowsAffected == 0 {
			return cmp.Or[error](deleted.Error, errNoUpload)
		}
		return tx.Create(&file).Error
	})
	audit.Record(ctx, "file "+file.Name, nil, file)
	return file, err
}

// store puts content under a key, unless check refuses it at any size on the way or at its end.
func (s *Service) store(ctx context.Context, key string, content io.Reader, check func(size int64, ended bool) error) error {
	err := s.Blobs.Put(ctx, key, &checkedReader{ctx: ctx, from: content, check: check})
	switch {
	case errors.Is(err, syscall.ENOSPC):
		return errNoRoom
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errCutOff
	}
	return err
}

type checkedReader struct {
	ctx   context.Context
	from  io.Reader
	size  int64
	check func(size int64, ended bool) error
}

func (r *checkedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	r.size += int64(n)
	return n, cmp.Or(r.check(r.size, err == io.EOF), err, r.ctx.Err())
}
