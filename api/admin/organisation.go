package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/org"
)

// RegisterDepts adds the operations on departments.
func RegisterDepts(api *rest.API, people *org.Service) {
	depts := rest.Resource{Path: "/depts", Noun: "dept", One: "department", Many: "departments"}
	rest.List(api, depts, people.Depts)
	rest.Get(api, depts, people.Dept)
	rest.Create(api, depts, people.CreateDept)
	rest.Update(api, depts, people.UpdateDept)
	rest.Delete(api, depts, people.DeleteDept)

	type treeQuery struct {
		Permission string `query:"permission" maxLength:"64" doc:"Only where the caller has this permission; by default, where they have any."`
	}
	rest.Register(api, model.Operation{
		ID: "getDepartmentTree", Method: http.MethodGet, Path: "/depts/tree", Access: model.SignedIn, Summary: "Get the caller's departments as a tree",
	}, func(ctx context.Context, in *treeQuery) (model.Page[*org.DeptNode], error) {
		return people.DeptTree(ctx, in.Permission)
	})
}

// RegisterPosts adds the operations on posts.
func RegisterPosts(api *rest.API, people *org.Service) {
	posts := rest.Resource{Path: "/posts", Noun: "post", One: "post", Many: "posts"}
	rest.List(api, posts, people.Posts)
	rest.Get(api, posts, people.Post)
	rest.Create(api, posts, people.CreatePost)
	rest.Update(api, posts, people.UpdatePost)
	rest.Delete(api, posts, people.DeletePost)
}

// RegisterRoles adds the operations on roles, and the list of permissions.
func RegisterRoles(api *rest.API, people *org.Service) {
	roles := rest.Resource{Path: "/roles", Noun: "role", One: "role", Many: "roles"}
	rest.List(api, roles, people.Roles)
	rest.Get(api, roles, people.Role)
	rest.Create(api, roles, people.CreateRole)
	rest.Update(api, roles, people.UpdateRole)
	rest.Delete(api, roles, people.DeleteRole)

	rest.Register(api, model.Operation{
		ID: "getPermissions", Method: http.MethodGet, Path: "/permissions", Access: model.SignedIn, Summary: "Name every permission",
	}, func(context.Context, *rest.None) (model.Page[string], error) {
		all := api.Permissions.All()
		return model.Page[string]{Items: all, Total: int64(len(all))}, nil
	})
}

// RegisterMenus adds the operations on the console's menus.
func RegisterMenus(api *rest.API, people *org.Service) {
	menus := rest.Resource{Path: "/menus", Noun: "menu", One: "menu entry", Many: "menu entries"}
	rest.List(api, menus, people.Menus)
	rest.Get(api, menus, people.Menu)
	rest.Create(api, menus, people.CreateMenu)
	rest.Update(api, menus, people.UpdateMenu)
	rest.Delete(api, menus, people.DeleteMenu)

	rest.Register(api, model.Operation{
		ID: "getMenuTree", Method: http.MethodGet, Path: "/menus/tree", Access: "menu:list", Summary: "Get all menu entries as a tree",
	}, func(ctx context.Context, _ *rest.None) (model.Page[model.Menu], error) { return people.MenuTree(ctx) })
}
