package web_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/simplifiedchinese"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

func TestImportWithOneBadRowThenMended(t *testing.T) {
	s := apitest.Start(t)
	b := webtest.SignedIn(t, s)
	file := func(iccid string) []byte {
		gbk, err := simplifiedchinese.GBK.NewEncoder().Bytes([]byte("车架号,车牌号,车队,ICCID,备注\nVAN-1,<b>京A1</b>,North\nVAN-2,京A2,North," + iccid))
		require.NoError(t, err)
		return gbk
	}
	b.Go("/fleet/vehicles")
	b.Click("Import")
	b.Upload("vans.csv", file("8.96529E+19"))
	b.Choose("Encoding of a CSV file", "GBK (Chinese Excel)")
	b.Click("Start import")
	b.WaitText("One error; nothing was changed")
	b.WaitText(`3 ICCID "8.96529E+19" was saved as a number`)
	b.Shot("import-errors")

	b.Upload("mended.csv", file("89652900000000000001"))
	b.WaitText("mended.csv")
	b.WaitGone("One error")
	b.Click("Check only")
	b.WaitText("The file has no errors")
	require.Zero(t, s.Admin.Get("/vehicles").Int("total"))
	b.Click("Start import")
	b.WaitText("The import is done")
	b.Shot("import-done")
	b.Click("Download secrets")
	vin, secret, _ := strings.Cut(strings.Fields(string(b.Downloaded("*.csv")))[1], ",")
	s.ConnectAs(vin, secret).Report(`{"speed":42,"soc":80,"lat":31.2,"lon":121.5}`)
	b.Click("Close")
	b.WaitText("<b>京A1</b>")
	b.Shots("vehicles")

	b.Go("/fleet/fleets")
	b.WaitText("North")
	b.Shots("fleets")
	b.Click("North")
	b.WaitText("42 km/h")
	b.Shots("fleet")
}

func TestAnEmptyInstallationLeadsToItsFirstReport(t *testing.T) {
	apitest.Need(t, "mosquitto_pub")
	s := apitest.Start(t)
	b := webtest.SignedIn(t, s)
	b.Go("/")
	b.Shots("first-steps")
	b.Click("Add a vehicle")
	b.Fill("VIN", "van-1")
	b.Click("Save")
	line := webtest.Await[string](b, `[...document.querySelectorAll('pre')].map((e) => e.textContent).find((text) => text.startsWith('mosquitto_pub'))`)
	b.WaitText("Waiting for the first report")
	b.Shot("connect")
	output, err := exec.CommandContext(t.Context(), "sh", "-c", line).CombinedOutput()
	require.NoError(t, err, "%s\n%s", line, output)
	b.WaitText("A report arrived")
	b.Click("Close")
	b.WaitText("42 km/h")

	b.Go("/fleet/vehicles/VAN-1")
	b.WaitText("not a valid 17-character VIN")
	b.Shots("profile")
	b.Go("/fleet/vehicles/VAN-1?tab=device")
	b.WaitText("-P SECRET")
	b.Shots("device")
	b.Visit("/screen")
	waitFigure(b, "Vehicles", 1)
}

func TestEditingAndBatchActionsInTheVehicleList(t *testing.T) {
	s := apitest.Start(t)
	s.Admin.Post("/fleets", apitest.Object{"name": "North"})
	s.Admin.Patch("/settings", apitest.Object{"timeZone": "Pacific/Kiritimati"}) // where each day begins first
	s.NewVehicle("VAN-1", apitest.Object{"planExpiresAt": "2030-01-02T00:00:00+14:00", "labels": apitest.Object{"a": "1"}})
	b := webtest.SignedIn(t, s)
	b.Go("/fleet/vehicles")
	b.ClickInRow("VAN-1", "Edit")
	b.Fill("Plate", "B 777")
	b.Shot("vehicle-form")
	b.Click("Save")
	b.WaitText("B 777")
	b.ClickOn("tbody .el-checkbox")
	b.WaitText("1 selected")
	b.Click("Move to a fleet")
	b.ClickOn(".el-dialog .el-select")
	b.Click("North")
	b.Click("Save")
	apitest.Eventually(t, "the vehicle is moved", func() bool { return s.Admin.Get("/vehicles/VAN-1").At("fleetName") == "North" })
	read := s.Admin.Get("/vehicles/VAN-1")
	require.Equal(t, []any{"2030-01-01T10:00:00Z", "1"}, []any{read.At("planExpiresAt"), read.At("labels.a")})
	b.WaitGone("1 selected")

	b.Click("VAN-1")
	b.WaitText("Plan ends 2030-01-02")
	b.Click("Connect a device")
	b.Click("Make a new secret")
	b.WaitFor(".el-message-box")
	b.Visit("/fleet/vehicles")
	webtest.Await[bool](b, "!finder.box('.el-message-box')")
}
