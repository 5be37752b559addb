package admin_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/cache"
)

// rewind saves what Redis holds now, and returns a function that brings it back with just that.
func rewind(t *testing.T, s *apitest.Server, redis *apitest.Redis) func() {
	require.NoError(t, redis.Client.Save(t.Context()).Err())
	return func() {
		redis.Kill()
		redis.Start()
		apitest.Eventually(t, "the server uses Redis again", func() bool {
			return redis.Client.Exists(t.Context(), cache.CaptchaKey(s.Anonymous().Get("/auth/captcha").Text("id"))).Val() == 1
		})
	}
}

func TestUsedOrReplacedCodeDoesNotReturnWithAnOldRedis(t *testing.T) {
	t.Parallel()
	redis := apitest.StartRedis(t)
	s, gateway, _ := startWithSMS(t, oftenSMS, apitest.Settings{"redis.addrs": redis.Address})
	proof := func(purpose string) apitest.Object {
		askCode(s.Anonymous(), bobsPhone, purpose).OK()
		return apitest.Object{"phone": bobsPhone, "code": gateway.NextSMS().Code}
	}
	used, replaced := proof("login"), proof("reset")
	back := rewind(t, s, redis)
	s.Anonymous().Post("/auth/sms/login", used)
	proof("reset")
	back()
	s.Anonymous().Do(http.MethodPost, "/auth/sms/login", used).Refused(422, "wrong_code")
	replaced["password"] = "a-new-password"
	s.Anonymous().Do(http.MethodPost, "/auth/sms/reset", replaced).Refused(422, "wrong_code")
	s.Anonymous().Post("/auth/sms/login", proof("login"))
}

func TestUsedCaptchaDoesNotReturnWithAnOldRedis(t *testing.T) {
	t.Parallel()
	redis := apitest.StartRedis(t)
	s := apitest.Start(t, apitest.Settings{"redis.addrs": redis.Address, "auth.captcha": "true"})
	solved := func() apitest.Object {
		id := s.Anonymous().Get("/auth/captcha").Text("id")
		answer := redis.Client.Get(t.Context(), cache.CaptchaKey(id)).Val()
		return apitest.Object{"username": "admin", "password": apitest.AdminPassword, "captchaId": id, "captchaAnswer": answer}
	}
	used, unused := solved(), solved()
	back := rewind(t, s, redis)
	s.Anonymous().Post("/auth/login", used)
	back()
	s.Anonymous().Do(http.MethodPost, "/auth/login", used).Refused(422, "wrong_captcha")
	s.Anonymous().Post("/auth/login", unused)
}
