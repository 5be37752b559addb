package fleet_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"odograph/api/apitest"
	"odograph/cache"
)

// importFile imports a file and waits for the end. options are more query parameters.
func importFile(c *apitest.Client, options string, file any) apitest.Reply {
	return c.Post("/vehicles/import?wait=true&"+options, file)
}

func importCounts(result apitest.Reply) string {
	return fmt.Sprintf("%v: %v created, %v updated, %v unchanged, errors %v", result.At("state"), result.At("created"), result.At("updated"), result.At("unchanged"), result.At("errors.*.code"))
}

func TestImportReadsFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	clean := "vin,plate,fleet,ownerName,planExpiresAt,enabled,label.firmware,ownerPhone\nVAN-1,京A12345,North,张三,2027-01-02,false,1.10,13800000000\n"
	require.Equal(t, "done: 1 created, 0 updated, 0 unchanged, errors []", importCounts(importFile(s.Admin, "", clean)))
	s.Admin.Patch("/vehicles/VAN-1", apitest.Object{"model": "Zoë"})
	book := excelize.NewFile()
	require.NoError(t, book.SetSheetRow("Sheet1", "B3", &[]any{"VIN", "Plan expiry", "Enabled", "Notes"}))
	require.NoError(t, book.SetSheetRow("Sheet1", "B4", &[]any{"van-1", time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC), false, "x"}))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)
	gbk, _ := simplifiedchinese.GBK.NewEncoder().String(clean)

	for _, c := range [][2]string{
		{"", "\ufeff车辆清单;;\r\n\r\n车主;车架号;车牌号;车队;套餐到期;是否启用;标签.firmware\r\n;;\r\n 张三 ; van-1 ;京A12345;north;2027/1/2;否;1.10\r\n"},
		{"", "PLATE\tVin\tOwner Name\n京A12345\tVAN-1\t张三\n"},
		{"", "VIN,LABEL.FIRMWARE,FLEET\nVAN-1,1.10,NORTH\n"},
		{"", "vin,label.Firmware,ownerPhone,model\nVAN-1,1.10,13800000000.0,Zoe\u0308\n"},
		{"tz=Asia/Shanghai", "vin,planExpiresAt\nVAN-1,2027-01-02 08:00\n"},
		{"dateOrder=dmy", "vin,planExpiresAt\nVAN-1,02/01/2027\n"},
		{"encoding=gbk", gbk},
		{"", saved.String()},
	} {
		require.Equal(t, "done: 0 created, 0 updated, 1 unchanged, errors []", importCounts(importFile(s.Admin, c[0], c[1])), c[1])
	}
	require.Equal(t, []any{"Notes"}, importFile(s.Admin, "", saved.String()).List("ignoredColumns"))
	require.Contains(t, importFile(s.Admin, "", gbk).Text("errors.0.message"), "encoding=gbk")
	s.Admin.Do(http.MethodPost, "/vehicles/import", "plate\nA\n").Refused(422, "missing_column")

	importFile(s.Admin, "", "vin,planExpiresAt\nVAN-1,01/02/2027\nVAN-2,31/01/2027\n")
	require.Equal(t, "2027-02-01T00:00:00Z", s.Admin.Get("/vehicles/VAN-1").Text("planExpiresAt"), "the second row tells the order")
}

func TestImportWithErrorsNamesThemAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	result := importFile(s.Admin, "", `VIN,Plan expiry,ICCID,deptId,fleet
VAN-1,,,,North
VAN-2,01/02/2027,8.96529E+19
VAN-3,,,99

van-1
no way
Total
`)
	require.Equal(t, "failed: 0 created, 0 updated, 0 unchanged, errors [digits_lost ambiguous_date dept_not_found duplicate_vin bad_vin total_row]", importCounts(result))
	require.Equal(t, []any{3.0, 3.0, 4.0, 6.0, 7.0, 8.0}, result.List("errors.*.row"))
	require.Equal(t, []any{"ICCID", "Plan expiry", "deptId", "VIN", "VIN", "VIN"}, result.List("errors.*.column"))

	late := "vin,fleet,deptId\n"
	for i := range 1001 { // a whole batch is written before the fault shows
		late += fmt.Sprintf("VAN-%d,North,%d\n", i, 1+i/1000)
	}
	require.Equal(t, []any{1002.0}, importFile(s.Admin, "", late).List("errors.*.row"))
	require.Equal(t, "done: 1 created, 0 updated, 0 unchanged, errors []", importCounts(importFile(s.Admin, "dryRun=true", "vin,fleet\nVAN-1,North\n")))
	require.Zero(t, s.Admin.Get("/vehicles").Int("total"))
	require.Zero(t, s.Admin.Get("/fleets").Int("total"))
}

func TestAnExportImportsAgainWithoutChange(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	fleet := s.Admin.Post("/fleets", apitest.Object{"name": "+1 北区"})
	s.NewVehicle("000123", apitest.Object{
		"plate": "=1+1", "model": "<b>", "ownerName": "张三", "ownerPhone": "+8613812345678", "iccid": "89860012345678900000", "enabled": false,
		"fleetId": fleet.ID(), "planExpiresAt": "2027-01-02T03:04:05.678Z", "labels": apitest.Object{"firmware": "1.10", "Firmware": "-5"},
	})
	before := s.Admin.Get("/vehicles/000123")
	clerk := s.As(s.Admin.NewToken("vehicle:list", "vehicle:edit"))
	for _, caller := range []*apitest.Client{s.Admin, clerk} {
		for _, format := range []string{"csv", "xlsx"} {
			result := importFile(caller, "", caller.Get("/vehicles/export?format=%s", format).Body)
			require.Equal(t, "done: 0 created, 0 updated, 1 unchanged, errors []", importCounts(result), format)
			require.Empty(t, result.List("ignoredColumns"))
		}
	}
	require.JSONEq(t, string(before.Body), string(s.Admin.Get("/vehicles/000123").Body))
	require.Regexp(t, "^\ufeffvin,.*\r\n'000123,'\\+1 北区,1,'=1\\+1,<b>,张三,.*,'89860012345678900000,", string(s.Admin.Get("/vehicles/export").Body))

	exported := s.Admin.Get("/vehicles/export").Body
	s.Admin.Delete("/vehicles/000123")
	importFile(s.Admin, "", exported)
	require.Equal(t, exported, s.Admin.Get("/vehicles/export").Body, "the file holds every field")
	require.Empty(t, importFile(s.Admin, "", s.Admin.Get("/vehicles/import/template?format=xlsx").Body).List("ignoredColumns"))
}

func TestImportChangesOnlyWhatItNamesAndMay(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	s.NewVehicle("VAN-1", apitest.Object{"plate": "OLD", "model": "Zoe", "ownerName": "Ann", "labels": apitest.Object{"a": "1", "b": "2"}})
	importFile(s.Admin, "", "vin,plate,model,secret,label.b\nVAN-1,NEW,,secret-of-VAN-1,3\n")
	read := s.Admin.Get("/vehicles/VAN-1")
	require.Equal(t, "NEW Zoe Ann map[a:1 b:3]", fmt.Sprintf("%v %v %v %v", read.At("plate"), read.At("model"), read.At("ownerName"), read.At("labels")))

	const file = "vin,secret\nVAN-1,another\nVAN-2,\n"
	adder := s.As(s.Admin.NewToken("vehicle:list", "vehicle:add"))
	require.Equal(t, "secret_differs", importFile(s.Admin, "", file).Text("errors.0.code"))
	require.Equal(t, "forbidden", importFile(adder, "replaceSecrets=true", file).Text("errors.0.code"))
	require.Contains(t, importFile(adder, "", "vin,fleet\nVAN-3,New\n").Text("errors.0.message"), "fleet:add")
	require.Equal(t, "done: 1 created, 0 updated, 1 unchanged, errors []", importCounts(importFile(adder, "onlyNew=true", file)))
	device := s.Connect("VAN-1")
	importFile(s.Admin, "replaceSecrets=true", file)
	device.ExpectClosed()
	s.ConnectAs("VAN-1", "another")
}

func TestGeneratedSecretsDownloadOnceAndAreStoredNowhere(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	download := func(result apitest.Reply, token string) apitest.Reply {
		return s.Admin.Do(http.MethodPost, result.Path("/vehicles/import")+"/secrets", apitest.Object{"secretsToken": token})
	}
	started := s.Admin.Post("/vehicles/import", "vin,secret\nVAN-1,\nVAN-2,chosen\n")
	apitest.Eventually(t, "the import ends", func() bool { return s.Admin.Get(started.Path("/vehicles/import")).Text("state") == "done" })
	token := started.Text("secretsToken")
	require.NotContains(t, string(s.Admin.Get(started.Path("/vehicles/import")).Body), token)
	download(started, "guess").Refused(404, "secrets_gone")
	rows, err := csv.NewReader(bytes.NewReader(download(started, token).OK().Body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 2)
	device := s.ConnectAs("VAN-1", rows[1][1])
	download(started, token).Refused(404, "secrets_gone")
	require.NotRegexp(t, token+"|"+rows[1][1], s.Output())

	again := importFile(s.Admin, "regenerateSecrets=true", "vin\nVAN-1\n")
	device.ExpectClosed()
	_, err = s.SQL().ExecContext(t.Context(), "UPDATE vehicle_imports SET finished_at = '2020-01-01 00:00:00'")
	require.NoError(t, err)
	download(again, again.Text("secretsToken")).Refused(404, "secrets_gone")
}

func TestOneImportAtATimeWithProgressOnEveryNode(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Shared(t))
	peer := s.Peer()
	// Holding the registry's version keeps the import from ending.
	hold, err := s.SQL().BeginTx(t.Context(), nil)
	require.NoError(t, err)
	_, err = hold.ExecContext(t.Context(), "UPDATE versions SET version = version WHERE name = 'registry'")
	require.NoError(t, err)
	started := s.Admin.Post("/vehicles/import", "vin\nVAN-1\nVAN-2\n")
	path := started.Path("/vehicles/import")
	apitest.Eventually(t, "the other node sees progress", func() bool { return peer.Admin.Get(path).At("progress.rows") == 2.0 })
	for _, node := range []*apitest.Server{s, peer} {
		node.Admin.Do(http.MethodPost, "/vehicles/import", "vin\nVAN-3\n").Refused(409, "import_running")
	}
	require.NoError(t, s.Redis().Del(t.Context(), cache.ImportKey(started.ID())).Err())
	require.Equal(t, "running", peer.Admin.Get(path).Text("state"), "a key that Redis lost is no dead node")

	require.NoError(t, hold.Rollback())
	apitest.Eventually(t, "the import ends", func() bool { return peer.Admin.Get(path).Text("state") == "done" })
	require.EqualValues(t, 1, importFile(peer.Admin, "", "vin\nVAN-2\nVAN-3\n").Int("created"))
}

// vehicleFile is an import of whole profiles, in fleets of 500 and in the given departments.
func vehicleFile(count int, depts []int64) string {
	var file strings.Builder
	file.WriteString("vin,plate,model,fleet,deptId,ownerName,ownerPhone,deviceSn,iccid,plan,planExpiresAt,label.firmware\n")
	for i := range count {
		n := i * 7919 % 1_000_003 // so that the file is in no order
		fmt.Fprintf(&file, "LYDSTK2E0R%07d,京A·%06d,Model %d,Fleet %d,%d,Owner %d,138%08d,SN%08d,898600%014d,Basic,2030-01-%02d,1.%d.0\n",
			n, n, n%20, i/500, depts[i/500%len(depts)], n, n, n, n, 1+n%28, n%10)
	}
	return file.String()
}

func TestGBKThatPassesForUTF8IsRefusedByItsValues(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for _, cells := range []string{"鲁A12345,", "豫A12345,", "黔A12345,", ",叶伟", ",谢强"} {
		file, err := simplifiedchinese.GBK.NewEncoder().String("vin,plate,ownerName\nVAN-1," + cells)
		require.NoError(t, err)
		result := importFile(s.Admin, "", file)
		require.Equal(t, []any{"garbled_text"}, result.List("errors.*.code"), cells)
		require.Contains(t, result.Text("errors.0.message"), "encoding=gbk")
		require.Equal(t, "done", importFile(s.Admin, "encoding=gbk", file).Text("state"))
	}
	const abroad = "vin,plate,ownerName\nDE-1,ÖHR-AB 12,Jörg Größe\nRU-1,А123ВС77,Пётр\nGR-1,ΙΚΥ-1234,Ζωή\nHR-1,ČK 123-AB,Nguyễn Đức\n"
	require.EqualValues(t, 4, importFile(s.Admin, "", abroad).Int("created"))
}
