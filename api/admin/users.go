package admin

import (
	"context"
	"net/http"
	"time"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/org"
	"odograph/service/sheet"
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

	type importQuery struct {
		Encoding string `query:"encoding" maxLength:"32" doc:"Of a CSV file, such as gbk; UTF-8 by default."`
	}
	rest.Register(api, model.Operation{
		ID: "importUsers", Method: http.MethodPost, Path: "/users/import", Access: "user:add|user:edit", Summary: "Import users from CSV or XLSX",
		Description: "New user names need user:add, existing ones user:edit. A blank cell leaves its field alone. An import with any error changes nothing.",
		Accepts:     []string{"text/csv", sheet.ContentType(sheet.XLSX)}, MaxBody: org.MaxImportBytes, Limit: model.Rate{Count: 20, Per: time.Minute},
	}, func(ctx context.Context, in *importQuery) (org.ImportResult, error) {
		return people.ImportUsers(ctx, rest.Gin(ctx).Request.Body, in.Encoding)
	})

	rest.Action(api, model.Operation{
		ID: "unlockUser", Method: http.MethodPost, Path: "/users/{id}/unlock", Access: "user:edit", Summary: "Lift the lock that failed sign-ins put on a user",
	}, func(ctx context.Context, in *rest.ByID) error { return people.UnlockUser(ctx, in.ID) })
}
