// Package admin declares the REST operations of the admin system, a file for each resource.
package admin

import (
	"context"
	"net/http"
	"strings"
	"time"

	"odograph/api/rest"
	"odograph/middleware"
	"odograph/model"
	"odograph/service/admin/auth"
)

// SignInOptions tells the sign-in page what to offer.
type SignInOptions struct {
	Captcha bool `json:"captcha"`
	SMS     bool `json:"sms"`
}

// RegisterAuth adds signing in and out.
func RegisterAuth(api *rest.API, logins *auth.Service, options SignInOptions) {
	rest.Register(api, model.Operation{
		ID: "getSignInOptions", Method: http.MethodGet, Path: "/auth/options", Access: model.Anyone, Summary: "Say how one can sign in",
	}, func(context.Context, *rest.None) (SignInOptions, error) { return options, nil })

	rest.Register(api, model.Operation{
		ID: "getCaptcha", Method: http.MethodGet, Path: "/auth/captcha", Access: model.Anyone, Summary: "Draw a captcha",
		Description: "It works once, within five minutes.", Limit: model.Rate{Count: 120, Per: time.Minute},
	}, func(ctx context.Context, _ *rest.None) (auth.Captcha, error) { return logins.NewCaptcha(ctx) })

	rest.Register(api, model.Operation{
		ID: "signIn", Method: http.MethodPost, Path: "/auth/login", Access: model.Anyone, Summary: "Sign in by password", MaxBody: 4096,
	}, signIn(logins.SignIn))

	rest.Action(api, model.Operation{
		ID: "signOut", Method: http.MethodPost, Path: "/auth/logout", Access: model.InPerson, Summary: "Sign out",
	}, func(ctx context.Context, _ *rest.None) error {
		setLoginCookie(ctx, "")
		return logins.SignOut(ctx)
	})

	rest.RegisterEncoded[rest.None, auth.Me](api, model.Operation{
		ID: "getMe", Method: http.MethodGet, Path: "/auth/me", Access: model.SignedIn, Summary: "Describe the caller",
	}, func(ctx context.Context, _ *rest.None) ([]byte, error) { return model.CallerOf(ctx).Me, nil })

	rest.Events[rest.None, rest.None](api, model.Operation{
		ID: "watchLogin", Method: http.MethodGet, Path: "/auth/watch", Access: model.SignedIn, Summary: "Learn at once when rights change or the login ends",
		Description: "Sends `open`, then `changed` when /auth/me should be read again, and `ended` with a problem that gives the reason.",
	}, func(ctx context.Context, _ *rest.None, send rest.Send) error {
		err := send("open", rest.None{})
		<-ctx.Done()
		return err
	})
}

// signIn adapts a way of signing in, so that a browser gets its cookie.
func signIn[In any](start func(context.Context, In) (auth.Ticket, error)) func(context.Context, *rest.Body[In]) (auth.Ticket, error) {
	return func(ctx context.Context, in *rest.Body[In]) (auth.Ticket, error) {
		ticket, err := start(ctx, in.Body)
		if err == nil {
			setLoginCookie(ctx, ticket.Token)
		}
		return ticket, err
	}
}

// setLoginCookie gives a browser its login, or takes it away if the token is empty. The page's origin
// tells whether the browser sees HTTPS, also behind a proxy that ends TLS.
func setLoginCookie(ctx context.Context, token string) {
	c := rest.Gin(ctx)
	cookie := &http.Cookie{
		Name: middleware.LoginCookie, Value: token, Path: rest.Prefix, HttpOnly: true, SameSite: http.SameSiteStrictMode,
		Secure: c.Request.TLS != nil || strings.HasPrefix(c.GetHeader("Origin"), "https:"),
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(c.Writer, cookie)
}
