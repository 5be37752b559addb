package org

import (
	"context"
	"time"

	"odograph/model"
	"odograph/service/store"
)

var errNoDept = model.NotFound("dept_not_found", "there is no such department", "部门不存在")

// DeptQuery filters the list of departments.
type DeptQuery struct {
	model.ListQuery
	ParentID int64 `query:"parentId"`
}

// DeptNode is a department with those under it.
type DeptNode struct {
	ID        int64       `json:"id"`
	ParentID  *int64      `json:"parentId"`
	Name      string      `json:"name"`
	Sort      int         `json:"sort"`
	Enabled   bool        `json:"enabled"`
	CreatedAt time.Time   `json:"createdAt"`
	Children  []*DeptNode `json:"children,omitempty"`
}

// Depts lists the departments in the caller's scope.
func (s *Service) Depts(ctx context.Context, q DeptQuery) (model.Page[model.Dept], error) {
	query := store.InScope(s.db.Query(ctx), "id", model.ScopeOf(ctx, "dept:list"))
	return store.List[model.Dept](store.Filter(query, "parent_id = ?", q.ParentID), q.ListQuery, store.Listing{
		Search: []string{"name"}, Sorts: map[string]string{"name": "name", "sort": "sort", "createdAt": "id"}, Default: "id",
	})
}

// Dept reads one department, from the cache.
func (s *Service) Dept(ctx context.Context, id int64) (model.Dept, error) {
	depts, err := s.auth.Depts(ctx)
	if err != nil {
		return model.Dept{}, err
	}
	if depts.Get(id) == nil || !model.ScopeOf(ctx, "dept:list").Has(id) {
		return model.Dept{}, errNoDept
	}
	return *depts.Get(id), nil
}

// DeptTree returns, from the cache, the departments in which the caller has the permission, or any
// permission if it is empty. One whose parent is out of reach stands at the top.
func (s *Service) DeptTree(ctx context.Context, permission string) (model.Page[*DeptNode], error) {
	depts, err := s.auth.Depts(ctx)
	if err != nil {
		return model.Page[*DeptNode]{}, err
	}
	scope := model.ScopeOf(ctx, permission)
	if permission == "" {
		scope = anywhere(model.CallerOf(ctx))
	}
	nodes := make(map[int64]*DeptNode, len(depts.All))
	for _, d := range depts.All {
		if scope.Has(d.ID) {
			nodes[d.ID] = &DeptNode{ID: d.ID, Name: d.Name, Sort: d.Sort, Enabled: d.Enabled, CreatedAt: d.CreatedAt}
		}
	}
	tree := model.Page[*DeptNode]{Items: []*DeptNode{}, Total: int64(len(nodes))}
	for _, d := range depts.All {
		switch node := nodes[d.ID]; {
		case node == nil:
		case d.ParentID != nil && nodes[*d.ParentID] != nil:
			parent := nodes[*d.ParentID]
			node.ParentID, parent.Children = d.ParentID, append(parent.Children, node)
		default:
			tree.Items = append(tree.Items, node)
		}
	}
	return tree, nil
}

// anywhere unites the scopes of all the caller's permissions.
func anywhere(caller *model.Caller) (united model.Scope) {
	seen := map[string]bool{}
	for _, scope := range caller.Grants {
		if !seen[scope.Key()] {
			seen[scope.Key()], united = true, united.Union(scope)
		}
	}
	return united
}
