package web_test

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
	"odograph/web/webtest"
)

func TestScopedUserSeesOnlyTheirOwnAndIsKicked(t *testing.T) {
	s := apitest.Start(t)
	admin := webtest.SignedIn(t, s)
	save := func() {
		admin.Click("Save")
		admin.WaitGone("Cancel")
	}
	admin.Go("/system/depts")
	admin.Click("Add department")
	admin.Fill("Name", "North")
	save()
	admin.WaitText("North")
	admin.Shots("depts")

	admin.Go("/system/roles")
	admin.Click("Add role")
	admin.Fill("Name", "Dispatcher")
	admin.ClickOn(`[title="vehicle:list"]`)
	admin.ClickOn(`[title="fleet:list"]`)
	admin.Shot("role-form")
	save()
	admin.Shots("roles")
	admin.ClickInRow("Dispatcher", "Edit")
	admin.ClickOn(`[title="rule:list"]`)
	save()
	waitLogged(t, s, "updateRole")
	admin.ClickInRow("Dispatcher", "More")
	admin.Click("History")
	admin.WaitText("admin Change a role role Dispatcher")
	admin.ClickOn(".el-table__expand-icon")
	admin.WaitText("permissions … …, rule:list")
	admin.Look("light", "zh")
	admin.WaitText("admin 修改角色 角色 Dispatcher")
	admin.Look("light", "en")

	admin.Go("/system/users")
	admin.Click("Add user")
	admin.Fill("User name", "nora")
	admin.Fill("Password", apitest.UserPassword)
	admin.Choose("Department", "North")
	admin.Choose("Roles", "Dispatcher")
	admin.Shot("user-form")
	save()
	admin.Shots("users")

	s.Admin.Post("/vehicles", apitest.Object{"vin": "NORTH-1", "deptId": s.Admin.Get("/depts?q=North").Int("items.0.id")})
	s.Admin.Post("/vehicles", apitest.Object{"vin": "ELSEWHERE-1"})
	nora := webtest.Open(t, s.URL)
	nora.Allow("401")
	nora.SignIn("nora", apitest.UserPassword)
	nora.Go("/fleet/vehicles")
	nora.WaitText("NORTH-1")
	for _, hidden := range []string{"ELSEWHERE-1", "System", "Commands", "Add vehicle"} {
		require.NotContains(t, nora.Text(), hidden)
	}

	admin.Go("/monitor/online")
	admin.Shots("online")
	admin.ClickInRow("nora", "Kick")
	admin.WaitText("End the login of nora")
	admin.Click("Kick")
	nora.WaitFor(".sign-in")
	nora.WaitText("dministrator ended your login")
}

func TestALargeTreeOfDepartmentsIsDrawnInPartAndSearchedWhole(t *testing.T) {
	s := apitest.Start(t)
	var last int64
	for i := range 110 {
		last = s.Admin.Post("/depts", apitest.Object{"name": fmt.Sprintf("Branch %03d", i), "parentId": model.RootDeptID, "sort": i}).Int("id")
	}
	s.Admin.Post("/depts", apitest.Object{"name": "Night shift", "parentId": last})
	b := webtest.SignedIn(t, s)
	b.Go("/system/depts?page=3")
	b.WaitText("Branch 109")
	require.NotRegexp(t, "Branch 000|Night shift", b.Text())
	b.Click("Expand Branch 109")
	b.WaitText("Night shift")

	b.Visit("/system/users")
	b.Click("Add user")
	b.Fill("User name", "nils")
	b.Fill("Password", apitest.UserPassword)
	b.Toggle("Department")
	b.WaitText("60 of 112. Type to find the others.")
	b.Press("night")
	b.WaitText("Night shift · Branch 109")
	b.WaitGone("Type to find")
	b.ClickOn(".el-select-dropdown__item")
	b.Click("Save")
	b.WaitText("nils – Night shift")
}

func TestPostsMenusTokensAndImportWorkInTheConsole(t *testing.T) {
	s := apitest.Start(t)
	b := webtest.SignedIn(t, s)
	b.Go("/system/posts")
	b.Click("Add post")
	b.Fill("Name", "<b>Driver</b>")
	b.Click("Save")
	b.WaitGone("Cancel")
	b.WaitText("<b>Driver</b>")
	b.Shots("posts")

	b.Go("/system/menus")
	b.Shots("menus")
	b.ClickInRow("/screen", "Edit")
	b.Fill("Title", "Wall")
	b.Shot("menu-form")
	b.Click("Save")
	b.WaitGone("Big screen")

	b.Go("/system/tokens")
	b.Click("Add token")
	b.Fill("Name", "Reports")
	b.ClickOn(`[title="vehicle:list"]`)
	b.Click("Save")
	token := webtest.Await[string](b, `document.querySelector('.copy-text pre')?.textContent`)
	require.Equal(t, []any{"vehicle:list"}, s.As(token).Get("/auth/me").List("permissions"))
	b.Shots("tokens")

	b.Go("/system/users")
	b.Click("Import")
	b.Upload("users.csv", []byte("username,roles\nann,Read-only\n"))
	b.WaitText("users.csv")
	b.Click("Import")
	b.WaitText("Created 1")
	b.Shot("user-import")
}

func TestUserResetsTheirPasswordBySMSAndEditsTheirAccount(t *testing.T) {
	gateway := apitest.NewWebhookMock(t)
	s := apitest.Start(t, apitest.Settings{"sms.webhook_url": gateway.URL, "sms.phone_per_minute": "60"})
	s.Admin.Patch(s.NewUser("bob", model.RootDeptID).Path(), apitest.Object{"phone": "13800000000"})
	b := webtest.Open(t, s.URL)
	prove := func(phone string) {
		b.Fill("Phone", phone)
		b.Click("Send code")
		b.Fill("Code", gateway.NextSMS().Code)
	}
	b.Go("/sign-in")
	b.Click("Forgot your password?")
	prove("138 0000 0000")
	b.Fill("New password", "a-new-password")
	b.Shot("reset")
	b.Click("Set password")
	b.WaitText("Your password is set")
	b.Click("SMS code")
	prove("13800000000")
	b.Click("Sign in")
	b.WaitFor(".shell")

	b.Go("/account")
	b.Click("Change: Phone")
	b.Fill("Current password", "a-new-password")
	prove("13900000000")
	b.Click("Save")
	b.WaitText("+8613900000000")

	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 3000, 40))))
	b.Upload("me.png", picture.Bytes())
	webtest.Await[int](b, fmt.Sprintf("document.querySelector(%q)?.naturalWidth", ".avatar-editor img"))
	waitLogged(t, s, "setAvatar")
	b.Click("My operations")
	b.WaitText("Change own picture")
	b.Shots("account")
}
