package admin_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/api/cli"
	"odograph/cache"
	"odograph/model"
)

var behindProxy = apitest.Settings{"http.trusted_proxies": "127.0.0.1/32"}

func fromAddress(s *apitest.Server, n int) *apitest.Client {
	return s.Anonymous().WithHeader("X-Forwarded-For", fmt.Sprint("192.0.2.", n))
}

func trySignIn(c *apitest.Client, username, password string) apitest.Reply {
	return c.Do(http.MethodPost, "/auth/login", apitest.Object{"username": username, "password": password})
}

func requireEnded(c *apitest.Client, reason string) {
	c.Do(http.MethodGet, "/auth/me", nil).Refused(401, reason)
}

func TestWhatEndsALogin(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	bob, bobby := s.NewUser("bob", model.RootDeptID), s.NewUser("bobby", model.RootDeptID)
	again := func() *apitest.Client { return s.SignIn("bob", apitest.UserPassword) }

	second, watch := again(), bob.Stream("/auth/watch")
	s.Admin.Delete("/sessions/" + s.Admin.Get("/sessions?sort=createdAt&userId=%d", bob.ID).Text("items.0.id"))
	requireEnded(bob.Client, "kicked")
	require.Equal(t, "kicked", watch.Next("ended").Text("code"))
	second.Get("/auth/me")
	s.Admin.Delete(bob.Path() + "/sessions")
	requireEnded(second, "kicked")
	require.Equal(t, []any{"admin", "bobby"}, s.Admin.Get("/sessions?sort=username").List("items.*.username"))

	login := again()
	s.Admin.Patch(bob.Path(), apitest.Object{"enabled": false})
	trySignIn(s.Anonymous(), "bob", apitest.UserPassword).Refused(401, "account_disabled")
	s.Admin.Patch(bob.Path(), apitest.Object{"enabled": true})
	requireEnded(login, "account_disabled")

	login = again()
	s.Admin.Patch(bob.Path(), apitest.Object{"password": apitest.UserPassword})
	requireEnded(login, "password_changed")

	login, second = again(), again()
	change := apitest.Object{"currentPassword": "not-my-password", "password": "a-new-password"}
	login.Do(http.MethodPost, "/account/password", change).Refused(422, "wrong_password")
	change["currentPassword"] = apitest.UserPassword
	login.Post("/account/password", change)
	requireEnded(second, "password_changed")
	own := "/account/sessions/" + login.Get("/account/sessions").Text("items.0.id")
	bobby.Do(http.MethodDelete, own, nil).Refused(404, "session_not_found")
	login.Delete(own)
	requireEnded(login, "signed_out")

	login = s.SignIn("bob", "a-new-password")
	s.Admin.Delete(bob.Path())
	requireEnded(login, "account_disabled")
	bobby.Get("/auth/me")
}

func TestOfRacingSingleLoginsExactlyOneWorks(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"auth.single_login": "true"})
	replies := make([]apitest.Reply, 10)
	require.Equal(t, map[int]int{200: 10}, atOnce(10, func(i int) (_ apitest.Reply, err error) {
		replies[i], err = s.Anonymous().Try(http.MethodPost, "/auth/login", apitest.Object{"username": "admin", "password": apitest.AdminPassword})
		return replies[i], err
	}))
	statuses := map[int]int{}
	for _, reply := range replies {
		statuses[s.As(reply.Text("token")).Do(http.MethodGet, "/auth/me", nil).Status]++
	}
	require.Equal(t, map[int]int{200: 1, 401: 9}, statuses)
	requireEnded(s.Admin, "signed_in_elsewhere")
}

func TestLoginSlidesUntilItsAbsoluteEnd(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"auth.idle_timeout": "30m", "auth.max_lifetime": "2h"})
	polling := s.SignIn("admin", apitest.AdminPassword).WithHeader("X-Background", "1")
	for step := range 5 {
		s.Advance(20 * time.Minute)
		s.Admin.Get("/auth/me")
		if step == 0 {
			polling.Get("/auth/me")
		} else {
			requireEnded(polling, "login_expired")
		}
	}
	require.EqualValues(t, 1, s.Admin.Get("/sessions").Int("total"))
	s.Advance(21 * time.Minute)
	requireEnded(s.Admin, "login_expired")
}

func TestCaptchaWorksOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t), apitest.Settings{"auth.captcha": "true"})
	redis, ctx := s.Redis(), t.Context()
	draw := func() (id, answer string) {
		id = s.Anonymous().Get("/auth/captcha").Text("id")
		return id, redis.Get(ctx, cache.CaptchaKey(id)).Val()
	}
	signIn := func(id, answer string) (apitest.Reply, error) {
		return s.Anonymous().Try(http.MethodPost, "/auth/login", apitest.Object{"username": "admin", "password": apitest.AdminPassword, "captchaId": id, "captchaAnswer": answer})
	}
	guessed, answer := draw()
	blank, _ := draw()
	expired, late := draw()
	require.InDelta(t, 300, redis.TTL(ctx, cache.CaptchaKey(expired)).Val().Seconds(), 60)
	require.NoError(t, redis.PExpireAt(ctx, cache.CaptchaKey(expired), time.Now().Add(-time.Second)).Err())
	require.NoError(t, redis.Set(ctx, "other:key", "12345", 0).Err())
	for _, pair := range [][2]string{{"", ""}, {"unknown", ""}, {blank, ""}, {guessed, "x"}, {guessed, answer}, {expired, late}, {"other:key", "12345"}} {
		reply, err := signIn(pair[0], pair[1])
		require.NoError(t, err)
		reply.Refused(422, "wrong_captcha")
	}
	require.Equal(t, "12345", redis.Get(ctx, "other:key").Val())

	id, answer := draw()
	require.Equal(t, map[int]int{200: 1, 422: 9}, atOnce(10, func(int) (apitest.Reply, error) { return signIn(id, answer) }))
}

func TestFailedSignInsLockOneAccountAtOnePlace(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	bob := s.NewUser("bob", model.RootDeptID)
	lockOut := func(spellings ...string) (details []string) {
		for i := range 8 { // the header is not from a trusted proxy, so these are one address
			details = append(details, trySignIn(fromAddress(s, i), spellings[i%len(spellings)], "wrong").Refused(401, "wrong_credentials").Text("detail"))
		}
		refusal := trySignIn(fromAddress(s, 99), spellings[0], apitest.UserPassword).Refused(429, "too_many_attempts")
		require.NotEmpty(t, refusal.Header.Get("Retry-After"))
		return append(details, refusal.Text("detail"))
	}
	require.Equal(t, lockOut("bob", "Bob", " BOB "), lockOut("=1+1<b>"), "an unknown name is answered like a known one")
	require.NotContains(t, string(s.Admin.Get("/logs/logins?size=100").Body), "192.0.2.")
	require.Contains(t, s.Admin.Get("/logs/logins").List("items.*.username"), "=1+1<b>")
	require.Contains(t, string(s.Admin.Get("/logs/logins/export").Body), "'=1+1<b>")

	s.Restart() // the embedded Redis forgets its counts
	trySignIn(s.Anonymous(), "bob", apitest.UserPassword).Refused(429, "too_many_attempts")
	s.Admin.Post(bob.Path()+"/unlock", nil)
	trySignIn(s.Anonymous(), "BOB", apitest.UserPassword).OK()

	lockOut("bob")
	var out strings.Builder
	require.Zero(t, cli.Run(t.Context(), []string{"reset-password", "Bob"}, cli.Env{Out: &out, Err: &out, Vars: s.Settings.Vars()}), &out)
	trySignIn(s.Anonymous(), "bob", strings.TrimSpace(out.String())).OK()
}

func TestStrangersCannotLockAUserOutOfTheirUsualPlace(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, behindProxy)
	for i := range 20 {
		trySignIn(fromAddress(s, i), "admin", "wrong").Refused(401, "wrong_credentials")
	}
	trySignIn(fromAddress(s, 50), "admin", apitest.AdminPassword).Refused(429, "too_many_attempts")
	trySignIn(s.Anonymous(), "admin", apitest.AdminPassword).OK()

	require.Equal(t, map[int]int{401: 50, 429: 5}, atOnce(55, func(i int) (apitest.Reply, error) {
		return fromAddress(s, 60).Try(http.MethodPost, "/auth/login", apitest.Object{"username": fmt.Sprint("user", i), "password": "wrong"})
	}), "one address tries many names")
}

func TestServiceUserOwnsTokensAndCannotSignIn(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	role := s.NewRole(5, "all", "user:list")
	robot := s.Admin.Post("/users", apitest.Object{"username": "robot", "service": true, "roleIds": []int64{role}})
	s.Admin.Do(http.MethodPatch, robot.Path("/users"), apitest.Object{"password": apitest.UserPassword}).Refused(422, "service_user")
	trySignIn(s.Anonymous(), "robot", apitest.UserPassword).Refused(401, "wrong_credentials")
	s.Admin.Do(http.MethodPost, "/tokens", apitest.Object{"name": "x", "userId": robot.ID(), "permissions": []string{"user:del"}}).Refused(422, "owner_lacks_permission")

	script := s.As(s.Admin.Post("/tokens", apitest.Object{"name": "x", "userId": robot.ID(), "permissions": []string{"user:list"}}).Text("token"))
	script.Get("/users")
	s.Admin.Patch(rolePath(role), apitest.Object{"permissions": []string{}})
	script.Do(http.MethodGet, "/users", nil).Refused(403, "forbidden")
}

func TestLongestChineseUserNameSignsIn(t *testing.T) {
	t.Parallel()
	s, name := apitest.Start(t), strings.Repeat("车", 64)
	require.Equal(t, name, s.NewUser(name, model.RootDeptID).Get("/auth/me").Text("user.username"))
}

func TestIPv4AddressInIPv6FormIsLimitedAsItself(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, behindProxy)
	from := func(address string) *apitest.Client { return s.Anonymous().WithHeader("X-Forwarded-For", address) }
	for range 8 {
		trySignIn(from("::ffff:192.0.2.1"), "admin", "wrong").Refused(401, "wrong_credentials")
	}
	trySignIn(from("::ffff:192.0.2.2"), "admin", apitest.AdminPassword).OK()
	trySignIn(from("192.0.2.1"), "admin", apitest.AdminPassword).Refused(429, "too_many_attempts")
}
