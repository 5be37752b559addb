package fleet_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestVehiclesAndFleetsOutsideTheScopeDoNotExist(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	branch := s.NewDept("Branch")
	clerk := s.UserIn(branch, "vehicle:list", "vehicle:add", "vehicle:edit", "vehicle:del", "fleet:list", "fleet:add", "fleet:edit", "fleet:del").Client
	own, other := clerk.Post("/fleets", apitest.Object{"name": "Own"}), s.Admin.Post("/fleets", apitest.Object{"name": "Other"})
	s.NewVehicle("THEIRS", apitest.Object{"fleetId": own.ID(), "labels": apitest.Object{"hidden": "x"}})
	require.Equal(t, branch, clerk.Post("/vehicles", apitest.Object{"vin": "MINE", "fleetId": own.ID()}).Int("deptId"))

	both := []string{"MINE", "THEIRS"}
	for _, c := range []struct {
		method, path string
		body         any
		code         string
	}{
		{http.MethodGet, "/vehicles/THEIRS", nil, "vehicle_not_found"},
		{http.MethodPatch, "/vehicles/THEIRS", apitest.Object{"deptId": branch}, "vehicle_not_found"},
		{http.MethodDelete, "/vehicles/THEIRS", nil, "vehicle_not_found"},
		{http.MethodPost, "/vehicles/THEIRS/secret", nil, "vehicle_not_found"},
		{http.MethodPost, "/vehicles/batch-update", apitest.Object{"vins": both, "enabled": false}, "vehicle_not_found"},
		{http.MethodPost, "/vehicles/batch-delete", apitest.Object{"vins": both}, "vehicle_not_found"},
		{http.MethodPost, "/vehicles", apitest.Object{"vin": "NEW", "deptId": 1}, "dept_not_found"},
		{http.MethodPatch, "/vehicles/MINE", apitest.Object{"deptId": 1}, "dept_not_found"},
		{http.MethodPatch, "/vehicles/MINE", apitest.Object{"fleetId": other.ID()}, "fleet_not_found"},
		{http.MethodGet, other.Path("/fleets"), nil, "fleet_not_found"},
		{http.MethodGet, other.Path("/fleets") + "/state", nil, "fleet_not_found"},
		{http.MethodPatch, other.Path("/fleets"), apitest.Object{"deptId": branch}, "fleet_not_found"},
		{http.MethodDelete, other.Path("/fleets"), nil, "fleet_not_found"},
		{http.MethodPatch, own.Path("/fleets"), apitest.Object{"deptId": 1}, "dept_not_found"},
		{http.MethodGet, importFile(s.Admin, "", "vin\nTHEIRS\n").Path("/vehicles/import"), nil, "import_not_found"},
	} {
		clerk.Do(c.method, c.path, c.body).Refused(404, c.code)
	}
	for _, path := range []string{"/vehicles?enabled=true", own.Path("/fleets") + "/state"} {
		page := clerk.Get(path)
		require.Equal(t, []any{1.0, []any{"MINE"}}, []any{page.At("total"), page.At("items.*.vin")}, path)
	}
	require.Equal(t, []any{1.0}, clerk.Get("/fleets").List("items.*.vehicles"))
	require.NotRegexp(t, "THEIRS|hidden", string(clerk.Get("/vehicles/export").Body))

	failed := importFile(clerk, "", fmt.Sprintf("vin,deptId,dept,fleetId\nFINE\nTHEIRS\nNEW-1,1\nNEW-2,,Head office\nNEW-3,,,%d\n", other.ID()))
	require.Equal(t, []any{"vin_taken", "dept_not_found", "dept_not_found", "fleet_not_found"}, failed.List("errors.*.code"))
	require.EqualValues(t, 2, s.Admin.Get("/vehicles").Int("total"))
	require.EqualValues(t, 1, importFile(clerk, "", "vin,fleet,dept\nFINE,Other,branch\n").Int("fleetsCreated"), "a hidden fleet's name is free")

	s.Admin.Patch("/vehicles/MINE", apitest.Object{"deptId": 1})
	clerk.Do(http.MethodGet, "/vehicles/MINE", nil).Refused(404, "vehicle_not_found")
	require.Empty(t, clerk.Get(own.Path("/fleets")+"/state").List("items"))
}
