package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"

	"odograph/api/apitest"
	"odograph/web/webtest"
)

func addressOf(b *webtest.Browser) string {
	return webtest.Await[string](b, "location.pathname + location.search")
}

func TestSignInLeadsToThePageThatWasAskedForAndSignOutEndsTheLogin(t *testing.T) {
	s := apitest.Start(t)
	b := webtest.Open(t, s.URL)
	b.Allow("status of 401")

	b.Go("/fleet/connections?kind=refused")
	b.Click("Sign in")
	b.WaitText("Fill this in.")
	b.Fill("User name", "admin")
	b.Fill("Password", "not the password")
	b.Press(kb.Enter)
	b.WaitFor(".el-alert--error")
	b.Fill("Password", apitest.AdminPassword)
	b.Press(kb.Enter)
	b.WaitText("Nothing matches these filters")
	assert.Equal(t, "/fleet/connections?kind=refused", addressOf(b))

	b.Click("中文")
	b.WaitText("没有符合条件的结果")
	b.ClickOn(".top-bar .user")
	b.Click("退出登录")
	b.WaitFor(".sign-in")
	assert.NotContains(t, b.Text(), "登录已", "signing out needs no explanation")
	assert.Equal(t, int64(1), s.Admin.Get("/sessions").Int("total"), "only the test's own login is left")
}

func TestAnUntouchedPageDoesNotRenewItsLogin(t *testing.T) {
	s := apitest.Start(t, apitest.Settings{"auth.idle_timeout": "6s"})
	b := webtest.SignedIn(t, s)
	b.Allow("status of 401")
	b.Go("/fleet/map") // which polls every two seconds
	// By the page's clock, nobody has touched it for a minute.
	webtest.Await[bool](b, "Boolean(Date.now = ((now) => () => now() + 60_000)(Date.now))")
	b.WaitFor(".sign-in .el-alert")
	assert.Contains(t, addressOf(b), "next=/fleet/map")
}

func TestTabsKeepTheirFiltersAndThePaletteFindsAPlate(t *testing.T) {
	s := apitest.Start(t)
	s.Admin.Post("/vehicles", apitest.Object{"vin": "PALETTE-1", "plate": "<b>AB 123</b>"})
	b := webtest.SignedIn(t, s)

	b.Go("/fleet/connections")
	b.Choose("Event", "Refused")
	b.WaitText("Nothing matches these filters")

	b.Press("k", chromedp.ModifierCtrl)
	b.Fill("Find a page, plate or VIN", "ab 12")
	b.Press(kb.Enter) // before it has been found
	b.WaitText("This vehicle has not reported yet.")
	assert.Equal(t, "<b>AB 123</b>", webtest.Await[string](b, "document.querySelector('h1').textContent"))

	b.ClickOn(".tab-bar a[href*=connections]")
	b.WaitText("Nothing matches these filters")
	assert.Equal(t, "/fleet/connections?kind=refused", addressOf(b))
	b.Click("Close <b>AB 123</b>")
	b.WaitGone("AB 123")
}

func TestATableSortsExportsAndDeletesAndItsFormSendsOnlyChanges(t *testing.T) {
	s := apitest.Start(t)
	var first string
	for i := 21; i > 0; i-- {
		first = s.Admin.Post("/fleets", apitest.Object{"name": fmt.Sprintf("Depot %02d", i), "description": "old"}).Path("/fleets")
	}
	b := webtest.SignedIn(t, s)
	b.Allow("status of 409")
	b.Go("/fleet/fleets?sort=name")

	b.ClickInRow("Depot 01", "Edit")
	b.Fill("Name", "Depot 02")
	b.Click("Save")
	b.WaitFor(".el-form-item.is-error .field-error")
	s.Admin.Patch(first, apitest.Object{"description": "a colleague's change"})
	b.Fill("Name", "Depot 00")
	b.Click("Save")
	b.WaitText("Depot 00")
	assert.Equal(t, "a colleague's change", s.Admin.Get("%s", first).Text("description"))

	b.ClickOn(".el-pagination .btn-next")
	b.WaitText("Depot 21")
	b.ClickOn("tbody .el-checkbox")
	b.ClickOn(".table-batch .el-button--danger")
	b.WaitText("Delete “Depot 21”?")
	b.Click("Delete")
	b.WaitText("Depot 00") // the second page is gone

	b.Fill("Search", "Depot 1")
	b.WaitGone("Depot 00")
	b.Click("Export")
	b.Click("CSV file")
	assert.Equal(t, 10, strings.Count(string(b.Downloaded("*.csv")), "Depot "))
}
