package admin_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

const bobsPhone, strangersPhone = "13800000000", "13900000000"

var oftenSMS = apitest.Settings{"sms.phone_per_minute": "60", "sms.phone_per_hour": "60", "sms.phone_per_day": "60"}

func startWithSMS(t *testing.T, settings ...apitest.Settings) (*apitest.Server, *apitest.WebhookMock, apitest.User) {
	gateway := apitest.NewWebhookMock(t)
	s := apitest.Start(t, append([]apitest.Settings{{"sms.webhook_url": gateway.URL}}, settings...)...)
	bob := s.NewUser("bob", model.RootDeptID)
	s.Admin.Patch(bob.Path(), apitest.Object{"phone": bobsPhone})
	return s, gateway, bob
}

func askCode(c *apitest.Client, phone, purpose string) apitest.Reply {
	return c.Do(http.MethodPost, "/auth/sms/code", apitest.Object{"phone": phone, "purpose": purpose})
}

func TestCodeServesOnePurposeOnceAndBriefly(t *testing.T) {
	t.Parallel()
	s, gateway, bob := startWithSMS(t, oftenSMS)
	codeFor := func(purpose string) string {
		askCode(s.Anonymous(), "+86 138 0000 0000", purpose).OK()
		sms := gateway.NextSMS()
		require.Equal(t, "+86"+bobsPhone, sms.Phone)
		require.Contains(t, sms.Text, sms.Code)
		return sms.Code
	}
	signIn := func(code string) apitest.Reply {
		return s.Anonymous().Do(http.MethodPost, "/auth/sms/login", apitest.Object{"phone": bobsPhone, "code": code})
	}
	reset := func(code, password string) apitest.Reply {
		return s.Anonymous().Do(http.MethodPost, "/auth/sms/reset", apitest.Object{"phone": bobsPhone, "code": code, "password": password})
	}

	code := codeFor("login")
	reset(code, "a-new-password").Refused(422, "wrong_code")
	require.Equal(t, map[int]int{200: 1, 422: 9}, atOnce(10, func(int) (apitest.Reply, error) {
		return s.Anonymous().Try(http.MethodPost, "/auth/sms/login", apitest.Object{"phone": bobsPhone, "code": code})
	}))
	for wrongTries, status := range map[int]int{4: 200, 5: 422} {
		code = codeFor("login")
		for range wrongTries {
			signIn("").Refused(422, "wrong_code")
		}
		require.Equal(t, status, signIn(code).Status, "after %d wrong tries", wrongTries)
	}
	code = codeFor("login")
	s.Advance(5 * time.Minute)
	signIn(code).Refused(422, "wrong_code")

	code = codeFor("reset")
	reset(code, "short").Refused(422, "password_length")
	reset(code, "a-new-password").OK()
	requireEnded(bob.Client, "password_changed")
	require.Equal(t, "resetPasswordBySms", s.SignIn("bob", "a-new-password").Get("/account/operations").Text("items.0.operation"))

	code = codeFor("login")
	heir := s.NewUser("heir", model.RootDeptID)
	s.Admin.Patch(bob.Path(), apitest.Object{"phone": nil})
	s.Admin.Patch(heir.Path(), apitest.Object{"phone": bobsPhone})
	signIn(code).Refused(422, "wrong_code")
}

func TestUnknownPhoneIsAnsweredAndLimitedLikeAKnownOne(t *testing.T) {
	t.Parallel()
	reached, release := make(chan struct{}, 10), make(chan struct{})
	stuck := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		reached <- struct{}{}
		<-release
	}))
	defer stuck.Close()
	defer close(release)
	s, _, _ := startWithSMS(t, apitest.Settings{"sms.webhook_url": stuck.URL})

	story := func(phone string) []string {
		first := askCode(s.Anonymous(), phone, "login").OK() // while the gateway has not answered
		second := askCode(s.Anonymous(), "+86"+phone, "reset").Refused(429, "too_many_codes")
		require.NotEmpty(t, second.Header.Get("Retry-After"))
		guess := s.Anonymous().Do(http.MethodPost, "/auth/sms/login", apitest.Object{"phone": phone, "code": "guess"})
		return []string{string(first.Body), guess.Refused(422, "wrong_code").Text("detail")}
	}
	require.Equal(t, story(strangersPhone), story(bobsPhone))
	<-reached
	require.Empty(t, reached, "only the known phone gets a message")
}

func TestEachSMSLimitIsAtomicAndOutlivesRedis(t *testing.T) {
	t.Parallel()
	for setting, vary := range map[string]struct{ phone, address int }{
		"phone_per_minute": {0, 1}, "phone_per_hour": {0, 1}, "phone_per_day": {0, 1}, "address_per_hour": {1, 0},
	} {
		t.Run(setting, func(t *testing.T) {
			s := apitest.Start(t, apitest.Real(t), behindProxy, oftenSMS, apitest.Settings{"sms.webhook_url": apitest.NewWebhookMock(t).URL, "sms." + setting: "3"})
			ask := func(i int) (apitest.Reply, error) {
				return fromAddress(s, i*vary.address).Try(http.MethodPost, "/auth/sms/code", apitest.Object{"phone": fmt.Sprint(13800000000 + int64(i*vary.phone)), "purpose": "login"})
			}
			require.Equal(t, map[int]int{200: 3, 429: 7}, atOnce(10, ask))
			require.NoError(t, s.Redis().FlushAll(t.Context()).Err())
			require.Equal(t, map[int]int{429: 3}, atOnce(3, ask))
		})
	}
}

func TestDailyTotalCountsOnlyWhatIsSentAndShowsInNoReply(t *testing.T) {
	t.Parallel()
	s, gateway, bob := startWithSMS(t, apitest.Real(t), oftenSMS, apitest.Settings{"sms.total_per_day": "2"})
	for range 5 {
		askCode(s.Anonymous(), strangersPhone, "login").OK()
	}
	askCode(s.Anonymous(), bobsPhone, "login").OK()
	gateway.NextSMS()
	require.NoError(t, s.Redis().FlushAll(t.Context()).Err())
	askCode(s.Anonymous(), bobsPhone, "login").OK()
	last := gateway.NextSMS()
	require.Equal(t, askCode(s.Anonymous(), strangersPhone, "login").OK().Body, askCode(s.Anonymous(), bobsPhone, "login").OK().Body)
	apitest.Eventually(t, "the log names the limit", func() bool { return strings.Contains(s.Output(), "sms.total_per_day") })
	require.Zero(t, gateway.Waiting())
	bob.Do(http.MethodPost, "/account/phone/code", apitest.Object{"phone": strangersPhone, "currentPassword": apitest.UserPassword}).Refused(429, "too_many_codes")
	s.Anonymous().Post("/auth/sms/login", apitest.Object{"phone": bobsPhone, "code": last.Code})
}

func TestSMSIsSignedWithAGeneratedSecretThatIsShownOnce(t *testing.T) {
	t.Parallel()
	s, gateway, _ := startWithSMS(t)
	s.Restart()
	shown := regexp.MustCompile(`signed with the secret (\w+)`).FindAllStringSubmatch(s.Output(), -1)
	require.Len(t, shown, 1)
	askCode(s.Anonymous(), bobsPhone, "login").OK()
	require.True(t, gateway.Next().SignedWith(shown[0][1]))
}

func TestPhoneAndMailAreConfirmedByCode(t *testing.T) {
	t.Parallel()
	mail := apitest.NewSMTPMock(t)
	s, gateway, bob := startWithSMS(t, oftenSMS, mail.Settings())
	bob.Do(http.MethodPost, "/account/phone/code", apitest.Object{"phone": strangersPhone, "currentPassword": "wrong"}).Refused(422, "wrong_password")
	bob.Post("/account/phone/code", apitest.Object{"phone": strangersPhone, "currentPassword": apitest.UserPassword})
	proof := apitest.Object{"phone": strangersPhone, "code": gateway.NextSMS().Code}
	s.Admin.Do(http.MethodPost, "/account/phone", proof).Refused(422, "wrong_code")
	bob.Post("/account/phone", proof)
	require.Equal(t, "+86"+strangersPhone, bob.Get("/account").Text("phone"))

	s.Admin.Post("/account/phone/code", apitest.Object{"phone": strangersPhone, "currentPassword": apitest.AdminPassword})
	proof["code"] = gateway.NextSMS().Code
	s.Admin.Do(http.MethodPost, "/account/phone", proof).Refused(409, "phone_taken")

	bob.Post("/account/email/code", apitest.Object{"email": "Bob@Example.com", "currentPassword": apitest.UserPassword})
	var code string
	_, err := fmt.Sscanf(mail.Next().Text, "Your odograph code is %6s", &code)
	require.NoError(t, err)
	bob.Do(http.MethodPost, "/account/email", apitest.Object{"email": "other@example.com", "code": code}).Refused(422, "wrong_code")
	bob.Post("/account/email", apitest.Object{"email": "bob@example.com", "code": code})
	require.Equal(t, "bob@example.com", bob.Get("/auth/me").Text("user.email"))
}

func TestNoSecretIsShownOrKept(t *testing.T) {
	t.Parallel()
	s, gateway, bob := startWithSMS(t, apitest.Real(t))
	const password = "a-secret-password"
	seen := string(s.Admin.WithHeader("Idempotency-Key", "1").Patch(bob.Path(), apitest.Object{"password": password}).Body)
	seen += string(s.Admin.Do(http.MethodPost, "/users", apitest.Object{"username": 7, "password": password}).Body)
	token := s.Admin.WithHeader("Idempotency-Key", "2").NewToken("user:list")
	askCode(s.Anonymous(), bobsPhone, "login").OK()
	code := gateway.NextSMS().Code
	require.Contains(t, string(s.Admin.Get("/logs/operations/export").Body), "password", "the change itself is logged")

	for _, list := range []string{"/users", "/tokens", "/sessions", "/logs/operations", "/logs/logins", "/account/operations"} {
		seen += string(s.Admin.Get(list).Body) + string(s.Admin.Get(list+"/export").Body)
	}
	var replies string
	require.NoError(t, s.SQL().QueryRow("SELECT GROUP_CONCAT(reply) FROM idempotency").Scan(&replies))
	stored := s.Redis().Get(t.Context(), "auth:sms:login:+86"+bobsPhone+":1").Val()
	require.Len(t, stored, 64)
	seen += replies + s.Output() + string(s.Admin.Get("/auth/me").Body)
	for _, secret := range []string{password, apitest.UserPassword, apitest.AdminPassword, "$argon2", token, s.Admin.Token} {
		require.NotContains(t, seen, secret)
	}
	require.NotRegexp(t, `\b`+code+`\b`, seen+stored)
}
