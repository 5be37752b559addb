package admin_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func dictItems(values ...string) (items []apitest.Object) {
	for _, value := range values {
		items = append(items, apitest.Object{"label": strings.ToUpper(value), "value": value})
	}
	return items
}

func TestDictionaryIsReadByAnyoneSignedInWithoutSQL(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	reader := s.As(s.Admin.NewToken("token:list"))
	reader.Do(http.MethodGet, "/dicts/colour", nil).Refused(404, "dict_not_found")
	s.Admin.Post("/dicts", apitest.Object{"name": "colour", "items": dictItems("red", " blue ")})
	require.Equal(t, []any{"red", "blue"}, reader.Get("/dicts/colour").List("items.*.value"))
	require.Equal(t, []any{"colour"}, s.Admin.Get("/dicts?q=COL").List("items.*.name"))

	s.Restart()
	reader.Get("/auth/me")
	apitest.Eventually(t, "the node's own start-up work is done", func() bool {
		before := s.Node.Statements()
		for range 20 {
			reader.Get("/dicts/colour")
			reader.Get("/settings/display")
		}
		return s.Node.Statements() == before
	})
}

func TestDictionaryRefusesWhatCouldNotBeUsed(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	var many []string
	for i := range 1000 {
		many = append(many, strings.Repeat("x", 60)+strconv.Itoa(i))
	}
	for code, body := range map[string]apitest.Object{
		"bad_dict_name":       {"name": "export"},
		"blank_dict_item":     {"name": "a", "items": dictItems(" ")},
		"repeated_dict_value": {"name": "a", "items": dictItems("x", "x ")},
		"dict_too_large":      {"name": "a", "items": dictItems(many...)},
	} {
		s.Admin.Do(http.MethodPost, "/dicts", body).Refused(422, code)
	}
	s.Admin.Do(http.MethodPost, "/dicts", apitest.Object{"name": "plan"}).Refused(409, "dict_name_taken")
}

func TestDictionariesAndSettingsHoldAtOnceOnAnotherNode(t *testing.T) {
	t.Parallel()
	a := apitest.Start(t, apitest.Shared(t))
	b := a.Peer()
	require.Len(t, b.Admin.Get("/dicts/plan").List("items"), 3)
	a.Admin.Patch("/dicts/plan", apitest.Object{"items": dictItems("gold")})
	require.Equal(t, []any{"gold"}, b.Admin.Get("/dicts/plan").List("items.*.value"))
	a.Admin.Patch("/dicts/plan", apitest.Object{"name": "tariff"})
	b.Admin.Do(http.MethodGet, "/dicts/plan", nil).Refused(404, "dict_not_found")
	require.Equal(t, []any{"gold"}, b.Admin.Get("/dicts/tariff").List("items.*.value"))
	a.Admin.Delete("/dicts/tariff")
	b.Admin.Do(http.MethodGet, "/dicts/tariff", nil).Refused(404, "dict_not_found")

	a.Admin.Patch("/settings", apitest.Object{"timeZone": "Asia/Shanghai", "errorLogDays": 0})
	settings := b.Admin.Get("/settings")
	require.Equal(t, "Asia/Shanghai", settings.Text("timeZone"))
	require.Equal(t, "odograph", settings.Text("title"))
	require.Zero(t, settings.Int("errorLogDays"))
}

func TestSettingsAreCheckedAndOnlySomeArePublic(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for _, bad := range []struct{ field, value, code string }{
		{"title", " ", "blank_title"},
		{"timeZone", "Mars/Olympus", "unknown_time_zone"},
		{"timeZone", "Local", "unknown_time_zone"},
		{"mapTileUrl", "https://tiles.example.com/1/2/3.png", "bad_tile_url"},
		{"mapTileUrl", "https://tiles.example.com/{z}/{x}/{y}?key={key}", "bad_tile_url"},
		{"mapTileUrl", "https://a; script-src */{z}/{x}/{y}", "bad_tile_url"},
	} {
		s.Admin.Do(http.MethodPatch, "/settings", apitest.Object{bad.field: bad.value}).Refused(422, bad.code)
	}
	s.Admin.Patch("/settings", apitest.Object{"title": "Depot", "mapTileUrl": "https://{s}.tiles.example.com/{z}/{x}/{y}.png"})
	require.JSONEq(t, `{"title":"Depot"}`, string(s.Anonymous().Get("/settings/public").Body))
	display := s.As(s.Admin.NewToken("screen:view")).Get("/settings/display")
	require.Contains(t, display.Text("mapTileUrl"), "tiles.example.com")
	require.Nil(t, display.At("loginLogDays"))
}
