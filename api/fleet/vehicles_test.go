package fleet_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestVehicleFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.Admin.Do(http.MethodGet, "/vehicles/1HGCM82633A004352", nil).Refused(404, "vehicle_not_found")
	created := s.Admin.Post("/vehicles", apitest.Object{
		"vin": "1hgcm82633a004352", "plate": " 京A·12345 ", "planExpiresAt": "2030-01-02T08:00:00+08:00", "labels": apitest.Object{"firmware": "1.10"},
	})
	require.Len(t, created.Text("secret"), 26)
	require.Nil(t, created.At("warnings"))
	const path = "/vehicles/1HGCM82633A004352"
	read := s.Admin.Get(path)
	require.Equal(t, []any{"京A·12345", "2030-01-02T00:00:00Z", "1.10", true}, []any{read.At("plate"), read.At("planExpiresAt"), read.At("labels.firmware"), read.At("enabled")})
	require.NotContains(t, strings.ToLower(string(read.Body)), "secret")

	s.Admin.Patch(path, apitest.Object{"enabled": false, "planExpiresAt": nil})
	read = s.Admin.Get(path)
	require.Equal(t, []any{"京A·12345", nil, "1.10", false}, []any{read.At("plate"), read.At("planExpiresAt"), read.At("labels.firmware"), read.At("enabled")})

	s.Admin.Do(http.MethodPost, "/vehicles", apitest.Object{"vin": "1HGCM82633A004352"}).Refused(409, "vin_taken")
	s.Admin.Delete(path)
	s.Admin.Do(http.MethodGet, path, nil).Refused(404, "vehicle_not_found")
	require.Zero(t, s.Admin.Get("/vehicles").Int("total"))
	s.Restart()
	require.Greater(t, s.Admin.Post("/vehicles", apitest.Object{"vin": "1HGCM82633A004352"}).ID(), created.ID())
	require.Zero(t, s.Admin.Get("/vehicles?label=firmware").Int("total"))
}

func TestVehicleFieldsAreChecked(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for code, body := range map[string]apitest.Object{
		"bad_vin":           {"vin": "a b"},
		"too_long":          {"vin": "ABC", "plate": strings.Repeat("京", 33)},
		"control_character": {"vin": "ABC", "model": "a\nb"},
		"bad_phone":         {"vin": "ABC", "ownerPhone": "call me"},
		"bad_label":         {"vin": "ABC", "labels": apitest.Object{"a:b": "c"}},
		"bad_year":          {"vin": "ABC", "planExpiresAt": "0001-01-01T00:00:00Z"},
	} {
		s.Admin.Do(http.MethodPost, "/vehicles", body).Refused(422, code)
	}
	s.Admin.Do(http.MethodPost, "/vehicles", apitest.Object{"vin": "ABC", "fleetId": 7}).Refused(404, "fleet_not_found")
	s.Admin.Do(http.MethodPost, "/vehicles", apitest.Object{"vin": "ABC", "deptId": 7}).Refused(404, "dept_not_found")
	for _, vin := range []string{"bus-7", "1HGCM82643A004352"} { // the second has a wrong check digit
		require.Contains(t, s.Admin.Post("/vehicles", apitest.Object{"vin": vin}).Text("warnings.0"), "not a valid 17-character VIN")
	}
}

func TestVehicleListSearchesFiltersAndSorts(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	importFile(s.Admin, "", `vin,plate,fleet,model,owner,iccid,planExpiresAt,enabled,label.firmware,label.carrier,secret
VAN-2,京A·12345,North,Leaf,Ann,8901,2030-01-01,true,1.0,x,secret-of-VAN-2
VAN-1,b 100%,North,Zoe,Bob,8902,2020-01-01,true,2.0,x,secret-of-VAN-1
BUS-3,,,Zoe,Cy,8903,,false,1.0,,
`)
	s.Connect("VAN-2").Report(`{"speed":50}`)
	s.Connect("VAN-1").Report(`{"broken`)
	s.Drain()
	apitest.Eventually(t, "the list shows the report", func() bool { return s.Admin.Get("/vehicles?q=van-2").At("items.0.live.speed") == 50.0 })
	apitest.Eventually(t, "the list shows the fault", func() bool { return s.Admin.Get("/vehicles?q=van-1").Int("items.0.live.setAside") == 1 })
	for query, want := range map[string]string{
		"":                                     "BUS-3 VAN-1 VAN-2",
		"sort=vin&size=2&page=2":               "VAN-2",
		"sort=-plate":                          "VAN-2 VAN-1 BUS-3",
		"sort=planExpiresAt&q=an-":             "VAN-1 VAN-2",
		"q=" + url.QueryEscape("京a123"):        "VAN-2",
		"q=%25":                                "VAN-1",
		"label=firmware:1.0":                   "BUS-3 VAN-2",
		"label=firmware:1.0&label=carrier":     "VAN-2",
		"fleetId=1&model=zo":                   "VAN-1",
		"fleetId=-1":                           "BUS-3",
		"enabled=false":                        "BUS-3",
		"owner=bo&device=02":                   "VAN-1",
		"planEndsBefore=2025-01-01T00:00:00Z":  "VAN-1",
		"status=moving":                        "VAN-2",
		"status=never":                         "BUS-3",
		"setAside=bad_json":                    "VAN-1",
		"status=connected&label=firmware:none": "",
	} {
		require.Equal(t, "["+want+"]", fmt.Sprint(s.Admin.Get("/vehicles?%s", query).List("items.*.vin")), query)
	}
	s.Admin.Do(http.MethodGet, "/vehicles?sort=ownerPhone", nil).Refused(422, "unknown_sort")
}

func TestVehicleBatchChangesAllOrNone(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	importFile(s.Admin, "", "vin,label.a\nVAN-1,1\nVAN-2,2\nVAN-3,3\n")
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "North"})
	change := apitest.Object{"vins": []string{"van-1", "VAN-2", "VAN-9"}, "fleetId": fleet.ID(), "enabled": false, "labels": apitest.Object{"b": "x"}}
	require.Contains(t, string(s.Admin.Do(http.MethodPost, "/vehicles/batch-update", change).Refused(404, "vehicle_not_found").Body), "VAN-9")
	require.Zero(t, s.Admin.Get("/vehicles?enabled=false").Int("total"))

	change["vins"] = []string{"van-1", "VAN-2"}
	require.EqualValues(t, 2, s.Admin.Post("/vehicles/batch-update", change).Int("count"))
	require.Equal(t, []any{"2", "1"}, s.Admin.Get("/vehicles?enabled=false&label=b:x&fleetId=%d", fleet.ID()).List("items.*.labels.a"))
	s.Admin.Post("/vehicles/batch-delete", apitest.Object{"vins": []string{"VAN-1", "VAN-3"}})
	require.Equal(t, []any{"VAN-2"}, s.Admin.Get("/vehicles").List("items.*.vin"))
}

func TestRotatingASecretEndsTheOldOne(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1")
	device := s.Connect("VAN-1")
	secret := s.Admin.Post("/vehicles/VAN-1/secret", nil).Text("secret")
	device.ExpectClosed()
	require.NotZero(t, s.Dial().SignIn("VAN-1", apitest.Secret("VAN-1"), 0))
	s.ConnectAs("VAN-1", secret)
}

func TestFleetPagesFollowItsMembers(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	file := "vin,fleet\n"
	for i := range 250 {
		file += fmt.Sprintf("VAN-%03d,North\n", i)
	}
	importFile(s.Admin, "", file)
	page := s.Admin.Get("/fleets/1/state?size=70&page=2")
	require.Equal(t, []any{"VAN-070", "VAN-139", 250.0}, []any{page.At("items.0.vin"), page.At("items.69.vin"), page.At("total")})

	s.Admin.Patch("/vehicles/VAN-000", apitest.Object{"fleetId": nil})
	page = s.Admin.Get("/fleets/1/state?size=100&page=3")
	require.Equal(t, []any{"VAN-201", 249.0}, []any{page.At("items.0.vin"), page.At("total")})
	require.Len(t, page.List("items"), 49)
	require.EqualValues(t, 249, s.Admin.Get("/fleets").Int("items.0.vehicles"))
}

func TestOnlyAnEmptyFleetIsDeleted(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "North"})
	s.Admin.Do(http.MethodPost, "/fleets", apitest.Object{"name": " north"}).Refused(409, "fleet_name_taken")
	s.Admin.Do(http.MethodPost, "/fleets", apitest.Object{}).Refused(422, "required")
	require.Equal(t, "North", s.NewVehicle("VAN-1", apitest.Object{"fleetId": fleet.ID()}).Text("fleetName"))
	s.Admin.Patch(fleet.Path("/fleets"), apitest.Object{"name": "South"})
	require.Equal(t, "South", s.Admin.Get("/vehicles/VAN-1").Text("fleetName"))

	s.Admin.Do(http.MethodDelete, fleet.Path("/fleets"), nil).Refused(409, "fleet_not_empty")
	s.Admin.Delete("/vehicles/VAN-1")
	s.Admin.Delete(fleet.Path("/fleets"))
	s.Admin.Do(http.MethodGet, fleet.Path("/fleets"), nil).Refused(404, "fleet_not_found")
}

func TestOwnersPhoneNeedsItsOwnPermission(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	const phone = "13812345678"
	s.NewVehicle("VAN-1", apitest.Object{"ownerPhone": phone})
	clerk := s.As(s.Admin.NewToken("vehicle:list", "vehicle:edit"))
	for _, reply := range []apitest.Reply{
		clerk.Get("/vehicles/VAN-1"), clerk.Get("/vehicles"), clerk.Get("/vehicles/export"),
		clerk.Patch("/vehicles/VAN-1", apitest.Object{"ownerPhone": "138****5678"}),
	} {
		require.Contains(t, string(reply.Body), "138****5678")
		require.NotContains(t, string(reply.Body), phone)
	}
	clerk.Do(http.MethodGet, "/vehicles?ownerPhone=1234", nil).Refused(403, "forbidden")
	require.Zero(t, clerk.Get("/vehicles?q=%s", phone).Int("total"))
	require.Equal(t, phone, s.Admin.Get("/vehicles?ownerPhone=1234").Text("items.0.ownerPhone"))

	var logged string
	apitest.Eventually(t, "the creation is logged", func() bool {
		return s.SQL().QueryRowContext(t.Context(), "SELECT changes FROM operation_logs WHERE operation = 'createVehicle'").Scan(&logged) == nil
	})
	require.Contains(t, logged, "138****5678")
	require.NotRegexp(t, phone+"|secret-of|[0-9a-f]{64}", logged)
}

func TestAVehicleMadeOnAnotherNodeIsFoundAtOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Shared(t))
	peer := s.Peer()
	for i := range 10 {
		vin := fmt.Sprint("VAN-", i)
		peer.Admin.Do(http.MethodGet, "/vehicles/"+vin, nil).Refused(404, "vehicle_not_found")
		s.NewVehicle(vin)
		peer.Connect(vin)
		require.EqualValues(t, i+1, peer.Admin.Get("/vehicles").Int("total"))
	}
}
