package admin

import (
	"context"
	"io"
	"net/http"
	"time"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/account"
	"odograph/service/admin/auth"
	"odograph/service/admin/org"
)

// Account is the personal page.
type Account struct {
	org.User
	CanChangePhone bool `json:"canChangePhone" doc:"SMS is set up."`
	CanChangeEmail bool `json:"canChangeEmail" doc:"Mail is set up."`
}

// own declares an operation on the caller's own account. Writes are limited, since any user may make them and each empties the caches of admin data.
func own(id, method, path, summary string) model.Operation {
	op := model.Operation{ID: id, Method: method, Path: "/account" + path, Access: model.InPerson, Summary: summary}
	if method != http.MethodGet {
		op.Limit = model.Rate{Count: 20, Per: time.Minute}
	}
	return op
}

// act and answer adapt a service's method that takes just the body.
func act[In any](method func(context.Context, In) error) func(context.Context, *rest.Body[In]) error {
	return func(ctx context.Context, in *rest.Body[In]) error { return method(ctx, in.Body) }
}

func answer[In, Out any](method func(context.Context, In) (Out, error)) func(context.Context, *rest.Body[In]) (Out, error) {
	return func(ctx context.Context, in *rest.Body[In]) (Out, error) { return method(ctx, in.Body) }
}

// RegisterAccount adds the personal page. Offers says which contacts can be confirmed.
func RegisterAccount(api *rest.API, accounts *account.Service, people *org.Service, logins *auth.Service, offers Account) {
	rest.Register(api, own("getAccount", http.MethodGet, "", "Get your profile"), func(ctx context.Context, _ *rest.None) (reply Account, err error) {
		reply = offers
		reply.User, err = people.Self(ctx)
		return reply, err
	})
	rest.Action(api, own("updateAccount", http.MethodPatch, "", "Change your profile"), act(accounts.UpdateProfile))
	rest.Action(api, own("changePassword", http.MethodPost, "/password", "Change your password and end your other logins"), act(accounts.ChangePassword))
	rest.Register(api, own("sendPhoneCode", http.MethodPost, "/phone/code", "Send a code to your new phone"), answer(accounts.SendPhoneCode))
	rest.Action(api, own("confirmPhone", http.MethodPost, "/phone", "Confirm your new phone"), act(accounts.ConfirmPhone))
	rest.Register(api, own("sendEmailCode", http.MethodPost, "/email/code", "Send a code to your new mailbox"), answer(accounts.SendEmailCode))
	rest.Action(api, own("confirmEmail", http.MethodPost, "/email", "Confirm your new mailbox"), act(accounts.ConfirmEmail))

	rest.ListAt(api, own("listOwnSessions", http.MethodGet, "/sessions", "List your logins"), logins.OwnSessions)
	rest.Action(api, own("endOwnSession", http.MethodDelete, "/sessions/{id}", "End one of your logins"), func(ctx context.Context, in *bySession) error {
		return logins.EndOwnSession(ctx, in.ID)
	})
	rest.ListAt(api, own("listOwnOperations", http.MethodGet, "/operations", "List your logged operations"), accounts.Operations)
	rest.ListAt(api, own("listOwnSignIns", http.MethodGet, "/sign-ins", "List the attempts to sign in as you"), accounts.SignIns)
	registerAvatars(api, accounts)
}

func registerAvatars(api *rest.API, accounts *account.Service) {
	set := own("setAvatar", http.MethodPut, "/avatar", "Set your avatar")
	set.Accepts, set.MaxBody = []string{"image/png", "image/jpeg", "image/gif"}, account.MaxAvatarBytes
	rest.Action(api, set, func(ctx context.Context, _ *rest.None) error {
		return accounts.SetAvatar(ctx, rest.Gin(ctx).Request.Body)
	})
	rest.Action(api, own("deleteAvatar", http.MethodDelete, "/avatar", "Remove your avatar"), func(ctx context.Context, _ *rest.None) error {
		return accounts.DeleteAvatar(ctx)
	})
	rest.Download(api, model.Operation{
		ID: "getAvatar", Method: http.MethodGet, Path: "/users/{id}/avatar", Access: model.SignedIn, Unaudited: true,
		Summary: "Get your avatar, or that of a user whom you may list",
	}, func(ctx context.Context, in *rest.ByID) (rest.File, error) {
		picture, err := accounts.Avatar(ctx, in.ID)
		return rest.File{Name: "avatar.png", ContentType: "image/png", Inline: true, Write: func(w io.Writer) error {
			_, err := w.Write(picture)
			return err
		}}, err
	})
}
