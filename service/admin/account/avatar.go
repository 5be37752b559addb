package account

import (
	"bytes"
	"context"
	"image"
	_ "image/gif"  // an accepted format
	_ "image/jpeg" // an accepted format
	"image/png"
	"io"

	"golang.org/x/image/draw"
	"gorm.io/gorm/clause"

	"odograph/model"
	"odograph/service/store"
)

// MaxAvatarBytes is the largest picture that is taken.
const MaxAvatarBytes = 4 << 20

const (
	maxPictureSide = 2048
	avatarSide     = 192
)

var (
	errNotAPicture = model.Invalid("not_a_picture", "an avatar is a PNG, JPEG or GIF picture", "头像必须是 PNG、JPEG 或 GIF 图片")
	errHugePicture = model.TooLarge("picture_too_large", "an avatar has at most %d pixels on each side", "头像的长和宽不能超过 %d 像素").With(maxPictureSide)
	errNoAvatar    = model.NotFound("avatar_not_found", "there is no such avatar", "头像不存在")
)

type avatar struct {
	UserID int64  `gorm:"primaryKey;autoIncrement:false"`
	PNG    []byte `gorm:"column:png"`
}

// SetAvatar keeps the middle square of a picture, drawn anew: no byte of the upload is ever served.
func (s *Service) SetAvatar(ctx context.Context, upload io.Reader) error {
	data, err := io.ReadAll(upload)
	if err != nil {
		return err
	}
	select {
	case s.decoding <- struct{}{}:
		defer func() { <-s.decoding }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if data, err = redraw(data); err != nil {
		return err
	}
	return s.change(ctx, model.CallerOf(ctx).UserID, func(tx *store.Tx, user *model.User) error {
		user.AvatarAt = new(tx.NowFunc())
		return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&avatar{UserID: user.ID, PNG: data}).Error
	})
}

func redraw(data []byte) ([]byte, error) {
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err == nil && max(size.Width, size.Height) > maxPictureSide {
		return nil, errHugePicture
	}
	picture, _, err := image.Decode(bytes.NewReader(data))
	if err != nil || picture.Bounds().Empty() {
		return nil, errNotAPicture
	}
	bounds := picture.Bounds()
	side := min(bounds.Dx(), bounds.Dy())
	middle := image.Rect(0, 0, side, side).Add(bounds.Min).Add(image.Pt(bounds.Dx()-side, bounds.Dy()-side).Div(2))
	square := image.NewRGBA(image.Rect(0, 0, avatarSide, avatarSide))
	draw.BiLinear.Scale(square, square.Bounds(), picture, middle, draw.Src, nil)
	var encoded bytes.Buffer
	err = png.Encode(&encoded, square)
	return encoded.Bytes(), err
}

// DeleteAvatar removes the caller's avatar.
func (s *Service) DeleteAvatar(ctx context.Context) error {
	return s.change(ctx, model.CallerOf(ctx).UserID, func(tx *store.Tx, user *model.User) error {
		user.AvatarAt = nil
		return tx.Delete(&avatar{UserID: user.ID}).Error
	})
}

// Avatar returns the PNG of the caller, or of a user whom they may list.
func (s *Service) Avatar(ctx context.Context, userID int64) ([]byte, error) {
	query := s.db.Query(ctx).Joins("JOIN users ON users.id = avatars.user_id").Where("user_id = ?", userID)
	if userID != model.CallerOf(ctx).UserID {
		query = store.InScope(query, "users.dept_id", model.ScopeOf(ctx, "user:list"))
	}
	var found avatar
	err := query.Take(&found).Error
	return found.PNG, store.Found(err, errNoAvatar)
}
