package fleet_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestAlarmClearedByHandStaysAwayUntilItsConditionReturns(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	s.Admin.Post("/alarm-rules", lowChargeRule(nil))
	s.Admin.Post("/alarm-rules", apitest.Object{"name": "Plan", "kind": "plan"})
	s.Admin.Patch("/vehicles/VAN-1", apitest.Object{"planExpiresAt": alarmEpoch})
	postReports(s, "VAN-1", socReports(1, 10)...)
	both := apitest.Object{"ids": awaitAlarmCount(t, s.Admin, "state=open", 2).List("items.*.id"), "note": "sold"}

	s.ScopedUser("alarm:edit").Do(http.MethodPost, "/alarms/clear", both).Refused(404, "alarm_not_found")
	s.Admin.Post("/alarms/clear", both)
	cleared := awaitAlarmCount(t, s.Admin, "state=cleared", 2)
	require.Equal(t, []any{"user", "user"}, cleared.List("items.*.clearedBy"))
	require.Equal(t, []any{"admin", "admin"}, cleared.List("items.*.acknowledgedBy"))

	s.Restart()
	postReports(s, "VAN-1", socReports(2, 9, 50, 8)...)
	awaitAlarms(t, s.Admin, "kind=threshold&state=open", "4-")
	require.Equal(t, []any{"raised", "raised", "cleared", "cleared", "raised"}, s.Admin.Get("/alarms/changes").List("items.*.event"))
}
