package admin

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/auth"
)

type bySession struct {
	ID string `path:"id" maxLength:"64"`
}

// RegisterSessions adds the online list and kick-out.
func RegisterSessions(api *rest.API, logins *auth.Service) {
	rest.List(api, rest.Resource{Path: "/sessions", Noun: "session", One: "session", Many: "sessions"}, logins.Sessions)

	rest.Action(api, model.Operation{
		ID: "kickSession", Method: http.MethodDelete, Path: "/sessions/{id}", Access: "session:del", Summary: "End one login",
	}, func(ctx context.Context, in *bySession) error { return logins.Kick(ctx, in.ID) })

	rest.Action(api, model.Operation{
		ID: "kickUser", Method: http.MethodDelete, Path: "/users/{id}/sessions", Access: "session:del", Summary: "End all of a user's logins",
	}, func(ctx context.Context, in *rest.ByID) error { return logins.KickUser(ctx, in.ID) })
}
