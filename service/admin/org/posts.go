package org

import (
	"context"

	"odograph/model"
	"odograph/service/audit"
	"odograph/service/store"
)

var (
	errNoPost   = model.NotFound("post_not_found", "there is no such post", "岗位不存在")
	errPostHeld = model.Conflict("post_in_use", "users still hold the post %q; take it from them first, or disable it", "仍有用户担任岗位 %q，请先解除或改为停用")
)

// PostInput describes a new post.
type PostInput struct {
	Name    string `json:"name" minLength:"1" maxLength:"64"`
	Sort    int    `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled *bool  `json:"enabled,omitempty"`
}

// PostPatch changes a post.
type PostPatch struct {
	Name    *string `json:"name,omitempty" minLength:"1" maxLength:"64"`
	Sort    *int    `json:"sort,omitempty" minimum:"-1000000" maximum:"1000000"`
	Enabled *bool   `json:"enabled,omitempty"`
}

// Posts lists the posts, which all departments share.
func (s *Service) Posts(ctx context.Context, q model.ListQuery) (model.Page[model.Post], error) {
	return store.List[model.Post](s.db.Query(ctx), q, store.Listing{
		Search: []string{"name"}, Sorts: map[string]string{"name": "name", "sort": "sort", "createdAt": "id"}, Default: "sort",
	})
}

// Post reads one post.
func (s *Service) Post(ctx context.Context, id int64) (post model.Post, err error) {
	err = s.db.Query(ctx).Take(&post, id).Error
	return post, store.Found(err, errNoPost)
}

// CreatePost adds a post.
func (s *Service) CreatePost(ctx context.Context, in PostInput) (model.Post, error) {
	post := model.Post{Enabled: true}
	model.Apply(&post, in)
	err := s.db.Tx(ctx, func(tx *store.Tx) error { return savePost(tx, &post) })
	audit.Record(ctx, "post "+post.Name, nil, post)
	return post, err
}

// UpdatePost changes a post.
func (s *Service) UpdatePost(ctx context.Context, id int64, in PostPatch) (post model.Post, err error) {
	err = s.db.Tx(ctx, func(tx *store.Tx) error {
		if err := tx.Locked().Take(&post, id).Error; err != nil {
			return store.Found(err, errNoPost)
		}
		before := post
		model.Apply(&post, in)
		audit.Record(ctx, "post "+before.Name, before, post)
		return savePost(tx, &post)
	})
	return post, err
}

func savePost(tx *store.Tx, post *model.Post) error {
	if err := trimName(&post.Name, "name"); err != nil {
		return err
	}
	return store.Unique(save(tx, post.ID, post), errNameTaken.With(post.Name))
}

// DeletePost deletes a post that nobody holds.
func (s *Service) DeletePost(ctx context.Context, id int64) error {
	post, err := s.Post(ctx, id)
	if err != nil {
		return err
	}
	audit.Record(ctx, "post "+post.Name, post, nil)
	if err = s.db.Tx(ctx, func(tx *store.Tx) error { return tx.Delete(&post).Error }); store.IsInUse(err) {
		return errPostHeld.With(post.Name)
	}
	return err
}
