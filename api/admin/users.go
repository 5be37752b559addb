package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/org"
)

// RegisterUsers adds the operations on users.
func RegisterUsers(api *rest.API, people *org.Service) {
	users := rest.Resource{Path: "/users", Noun: "user", One: "user", Many: "users"}
	rest.List(api, users, people.Users)
	rest.Get(api, users, people.User)
	rest.Create(api, users, people.CreateUser)
	rest.Update(api, users, people.UpdateUser)
	rest.Delete(api, users, people.DeleteUser)

	rest.Register(api, model.Operation{
		ID: "getUserChoices", Method: http.MethodGet, Path: "/users/choices", Access: "user:list|user:add|user:edit", Summary: "Name the roles and posts",
	}, func(ctx context.Context, _ *rest.None) (org.Choices, error) { return people.Choices(ctx) })

	rest.Action(api, model.Operation{
		ID: "unlockUser", Method: http.MethodPost, Path: "/users/{id}/unlock", Access: "user:edit", Summary: "Lift the lock that failed sign-ins put on a user",
	}, func(ctx context.Context, in *rest.ByID) error { return people.UnlockUser(ctx, in.ID) })
}
