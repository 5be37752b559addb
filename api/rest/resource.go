package rest

import (
	"context"
	"net/http"
	"strings"

	"odograph/model"
)

// Resource names a kind of record, from which its usual operations follow: for the noun "post",
// listPosts needs post:list, createPost post:add, updatePost post:edit and deletePost post:del.
type Resource struct {
	Path string // "/posts"
	Noun string // of its permissions
	One  string // "post" or "alarm rule", for ids and summaries
	Many string // "posts"
}

func (r Resource) operation(verb, name, method, path, permission string) model.Operation {
	id := strings.ToLower(verb)
	for word := range strings.FieldsSeq(strings.ReplaceAll(name, "-", " ")) {
		id += strings.ToUpper(word[:1]) + strings.ToLower(word[1:])
	}
	if name == r.One {
		name = "one " + name
	}
	return model.Operation{ID: id, Method: method, Path: r.Path + path, Summary: verb + " " + name, Access: r.Noun + ":" + permission}
}

// Query is a pointer to model.ListQuery, or to a struct of filters that embeds it.
type Query[Q any] interface {
	*Q
	Listing() *model.ListQuery
}

// List adds GET path and its export.
func List[Q any, P Query[Q], T any](api *API, r Resource, list func(context.Context, Q) (model.Page[T], error)) {
	ListAt[Q, P](api, r.operation("List", r.Many, http.MethodGet, "", "list"), list)
}

// ListAt is List for an operation that is declared in full. Its id starts with "list".
func ListAt[Q any, P Query[Q], T any](api *API, op model.Operation, list func(context.Context, Q) (model.Page[T], error)) {
	Register(api, op, func(ctx context.Context, q *Q) (model.Page[T], error) { return list(ctx, *q) })
	registerExport[Q, P](api, op, list)
}

// Get adds GET path/{id}.
func Get[T any](api *API, r Resource, get func(context.Context, int64) (T, error)) {
	Register(api, r.operation("Get", r.One, http.MethodGet, "/{id}", "list"), func(ctx context.Context, in *ByID) (T, error) {
		return get(ctx, in.ID)
	})
}

// Create adds POST path.
func Create[In, T any](api *API, r Resource, create func(context.Context, In) (T, error)) {
	op := r.operation("Create", r.One, http.MethodPost, "", "add")
	op.Status = http.StatusCreated
	Register(api, op, func(ctx context.Context, in *Body[In]) (T, error) { return create(ctx, in.Body) })
}

// Update adds PATCH path/{id}.
func Update[In, T any](api *API, r Resource, update func(context.Context, int64, In) (T, error)) {
	type input struct {
		ByID
		Body In
	}
	Register(api, r.operation("Update", r.One, http.MethodPatch, "/{id}", "edit"), func(ctx context.Context, in *input) (T, error) {
		return update(ctx, in.ID, in.Body)
	})
}

// Delete adds DELETE path/{id}.
func Delete(api *API, r Resource, remove func(context.Context, int64) error) {
	Action(api, r.operation("Delete", r.One, http.MethodDelete, "/{id}", "del"), func(ctx context.Context, in *ByID) error {
		return remove(ctx, in.ID)
	})
}
