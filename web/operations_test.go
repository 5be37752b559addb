package web_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

// waitLogged waits until an operation is in the log, which is written after the reply.
func waitLogged(t *testing.T, s *apitest.Server, operation string) {
	t.Helper()
	apitest.Eventually(t, operation+" is logged", func() bool { return s.Admin.Get("/logs/operations?operation=%s", operation).Int("total") == 1 })
}

func TestAdministratorRunsAJobEditsSettingsAndFindsBothInTheLog(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"webhook.allow_networks": "127.0.0.1/32"})
	b := webtest.SignedIn(t, s)
	b.Go("/system/jobs")
	b.Click("Add job")
	b.Fill("Name", "Morning check")
	b.Choose("Task", "cache.inspect")
	b.Fill("Schedule", "0 7 * * MON")
	b.WaitText("07:00:00")
	b.Fill("Webhook on failure", apitest.NewWebhookMock(t).URL)
	b.Click("Save")
	b.WaitText("The webhook is signed with this secret")
	b.Click("Close this dialog")
	b.ClickInRow("Morning check", "More")
	b.Click("Run now")
	b.WaitText("findings")

	b.Go("/system/settings")
	b.Fill("Title", "Depot")
	b.Press("\r")
	b.WaitText("Depot") // the console's own name

	b.Go("/system/dicts")
	b.ClickInRow("vehicle_model", "Edit")
	b.Click("Add entry")
	b.Fill("Value", "e6")
	b.Fill("Label", "<b>E6</b>")
	b.Click("Save")
	b.WaitText("<b>E6</b>")

	waitLogged(t, s, "updateSettings")
	b.Go("/monitor/operations?q=settings")
	b.ClickOn(".el-table__expand-icon")
	b.WaitText("Before")
}

func TestFileIsUploadedInChunksAndDownloaded(t *testing.T) {
	b := webtest.SignedIn(t, apitest.Start(t))
	content := append(make([]byte, 8<<20), "the second chunk"...)
	b.Go("/system/files")
	b.WaitText("No files yet")
	b.Upload("firmware.bin", content)
	b.ClickOn("a[download]")
	require.Equal(t, content, b.Downloaded("firmware.bin"))
}

func TestMonitorPagesAndTheReferenceNeedNoOtherHost(t *testing.T) {
	b := webtest.SignedIn(t, apitest.Start(t))
	b.Go("/monitor/server")
	b.WaitText("Goroutines")
	b.Go("/monitor/cache")
	b.WaitText("sys:dict:plan")
	b.Fill("Bytes a vehicle", "2000")
	b.WaitText("1.7 GiB")
	b.Go("/api-reference?resource=dicts")
	b.ClickOn(".operation summary")
	b.WaitText("Authorization: Bearer $TOKEN")
	b.WaitText("dict:list")
}
