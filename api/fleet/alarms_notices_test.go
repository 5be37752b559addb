package fleet_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestAlarmsNotifyWithRetriesAcrossARestart(t *testing.T) {
	hook, gateway, mail := apitest.NewWebhookMock(t), apitest.NewWebhookMock(t), apitest.NewSMTPMock(t)
	s := apitest.Start(t, mail.Settings(), apitest.Settings{"webhook.allow_networks": "127.0.0.0/8", "sms.webhook_url": gateway.URL})
	s.NewVehicle("CAR", apitest.Object{"plate": "AB 123"})
	rule := s.Admin.Post("/alarm-rules", lowChargeRule(apitest.Object{
		"webhookUrl": hook.URL, "emails": []string{"desk@example.com"}, "phones": []string{"138 0000 0000", "+8613800000000"},
	}))
	secret := rule.Text("webhookSecret")
	for _, path := range []string{rule.Path("/alarm-rules"), "/alarm-rules", "/alarm-rules/export"} {
		assert.NotContains(t, string(s.Admin.Get(path).Body), secret, path)
	}

	hook.FailNext.Store(1000)
	postReports(s, "CAR", socReports(1, 10, 50)...)
	const text = "Low charge: AB 123, soc is 10 (2026-03-10T08:00:01Z)"
	assert.Equal(t, text, mail.Next().Subject)
	sms := gateway.NextSMS()
	assert.Equal(t, []string{"+8613800000000", "alarm", text}, []string{sms.Phone, sms.Purpose, sms.Text})
	notices := rule.Path("/alarm-rules") + "/notices?sort=id"
	apitest.Eventually(t, "the failure is shown", func() bool {
		page := s.Admin.Get(notices)
		return page.Int("items.0.attempts") > 0 && slices.Equal(page.List("items.*.state"), []any{"pending", "pending", "sent", "sent"})
	})
	assert.Contains(t, s.Admin.Get(notices).Text("items.0.failure"), "500")

	s.Stop()
	for hook.Waiting() > 0 {
		hook.Next()
	}
	hook.FailNext.Store(0)
	s.Restart()
	for _, event := range []string{"raised", "cleared"} {
		post := hook.Next()
		var body struct {
			Event string
			Alarm struct{ VIN string }
		}
		require.NoError(t, json.Unmarshal(post.Body, &body))
		assert.Equal(t, []any{event, "CAR", true}, []any{body.Event, body.Alarm.VIN, post.SignedWith(secret)})
	}
	assert.Zero(t, mail.Waiting()+gateway.Waiting())
}

func TestAStormOfAlarmsIsSummarised(t *testing.T) {
	gateway := apitest.NewWebhookMock(t)
	s := apitest.Start(t, apitest.Settings{"sms.webhook_url": gateway.URL})
	s.NewVehicle("CAR")
	rule := s.Admin.Post("/alarm-rules", lowChargeRule(apitest.Object{"phones": []string{"13800000000"}}))
	for round := range 2 {
		postReports(s, "CAR", socReports(1+1000*round, slices.Repeat([]float64{10, 50}, 500)...)...)
		awaitAlarmCount(t, s.Admin, "", int64(500*(round+1)))
	}
	for range 5 {
		assert.Contains(t, gateway.NextSMS().Text, "soc is 10")
	}
	s.Advance(11 * time.Minute)
	assert.Contains(t, gateway.NextSMS().Text, "995 more alarms")
	assert.EqualValues(t, 6, s.Admin.Get(rule.Path("/alarm-rules")+"/notices").Int("total"))
}

func TestAWebhookReachesLoopbackOnlyWhileThatIsAllowed(t *testing.T) {
	hook := apitest.NewWebhookMock(t)
	s := apitest.Start(t, apitest.Settings{"webhook.allow_networks": "127.0.0.0/8"})
	s.NewVehicle("CAR")
	body := lowChargeRule(apitest.Object{"webhookUrl": hook.URL})
	rule := s.Admin.Post("/alarm-rules", body)
	delete(s.Settings, "webhook.allow_networks")
	s.Restart()

	s.Admin.Do(http.MethodPost, "/alarm-rules", body).Refused(http.StatusUnprocessableEntity, "webhook_blocked")
	postReports(s, "CAR", socReports(1, 10)...)
	apitest.Eventually(t, "the notice has failed", func() bool { return s.Admin.Get(rule.Path("/alarm-rules")+"/notices").At("items.0.state") == "failed" })
	assert.Zero(t, hook.Waiting())
}
