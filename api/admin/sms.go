package admin

import (
	"context"
	"net/http"
	"time"

	"odograph/api/rest"
	"odograph/model"
	"odograph/service/admin/account"
	"odograph/service/audit"
)

// RegisterSMS adds signing in and resetting a password by code.
func RegisterSMS(api *rest.API, accounts *account.Service, trail *audit.Trail) {
	open := func(id, path, summary string) model.Operation {
		return model.Operation{
			ID: id, Method: http.MethodPost, Path: "/auth/sms" + path, Access: model.Anyone, Summary: summary,
			MaxBody: 4096, Limit: model.Rate{Count: 120, Per: time.Minute},
		}
	}

	send := open("sendSmsCode", "/code", "Send a code to a phone")
	send.Description = "The reply is the same whether or not the phone has an account."
	rest.Register(api, send, answer(accounts.SendSMSCode))

	rest.Register(api, open("signInBySms", "/login", "Sign in by code"), signIn(accounts.SignInByCode))

	reset := open("resetPasswordBySms", "/reset", "Set a new password by code")
	rest.Action(api, reset, func(ctx context.Context, in *rest.Body[account.PasswordReset]) error {
		began := time.Now()
		err := accounts.ResetPassword(ctx, in.Body)
		if err == nil { // the guards log only what a signed-in caller does
			trail.Operation(ctx, &reset, rest.Prefix+reset.Path, http.StatusNoContent, time.Since(began))
		}
		return err
	})
}
