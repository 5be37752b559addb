package admin_test

import (
	"bytes"
	"image"
	"image/jpeg"
	"image/png"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestUsersAreImportedWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	north := s.NewDept("North")
	s.NewDept("Sales", north)
	s.NewDept("Sales")
	s.Admin.Post("/posts", apitest.Object{"name": "司机"})

	faulty := s.Admin.Post("/users/import", "username,dept,roles,phone,password\nann,North\nbea,Sales\ncy,,Pilot\ndi,,,1.38E+10\nANN\ned,,,,short\n")
	require.Equal(t, []any{"ambiguous_dept", "role_not_found", "digits_lost", "repeated_username", "password_length"}, faulty.List("errors.*.code"))
	require.Equal(t, []any{"dept", "roles", "phone", "username", "password"}, faulty.List("errors.*.column"))
	require.EqualValues(t, 3, faulty.Int("errors.0.row"))
	require.EqualValues(t, 1, s.Admin.Get("/users").Int("total"))

	file := "\ufeff员工名单\r\n姓名;用户名;密码;部门;角色;岗位;手机号\r\n=安;Ann;ann-password;north/sales;read-only;司机;138 0000 0000\r\n\r\nBea; bea \r\n"
	require.EqualValues(t, 2, s.Admin.Post("/users/import", file).Int("created"))
	ann := s.SignIn("ann", "ann-password").Get("/account")
	require.Equal(t, []any{"=安", "Sales", "Read-only", "司机"}, []any{ann.At("nickname"), ann.At("dept"), ann.At("roles.0"), ann.At("posts.0")})
	require.Len(t, s.Admin.Get("/account/operations").List("items.0.changes"), 2)
	for _, format := range []string{"csv", "xlsx"} {
		again := s.Admin.Post("/users/import", s.Admin.Get("/users/export?format="+format).Body)
		require.EqualValues(t, 3, again.Int("unchanged"), "%s: %s", format, again.Body)
	}

	require.EqualValues(t, 1, s.Admin.Post("/users/import", "username,roles\nbea,Fleet\u00a0operator\n").Int("updated"))
	s.Admin.Do(http.MethodPost, "/users/import", "username,nicknamecy,Cy").Refused(422, "no_line_break")

	manager := s.UserIn(north, "user:add", "user:edit")
	refused := manager.Post("/users/import", "username,deptId,roles,password\nnew\nbea\nfar,1\nboss,,Administrator\nann,,,taken-over\n")
	require.Equal(t, []any{"username_taken", "dept_not_found", "stronger_role", "user_has_more"}, refused.List("errors.*.code"))
	require.EqualValues(t, 1, manager.Post("/users/import", "username,nickname\nann,Ann\n").Int("updated"))
}

func TestAvatarIsDrawnAnewByTheServer(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	bob, stranger := s.ScopedUser(), s.ScopedUser("user:list")
	picture := func(width, height int) []byte {
		var file bytes.Buffer
		require.NoError(t, jpeg.Encode(&file, image.NewGray(image.Rect(0, 0, width, height)), nil))
		return file.Bytes()
	}
	for _, file := range []string{`<svg xmlns="http://www.w3.org/2000/svg"/>`, "<html>", "", string(picture(64, 64)[:300])} {
		bob.Do(http.MethodPut, "/account/avatar", file).Refused(422, "not_a_picture")
	}
	bob.Do(http.MethodPut, "/account/avatar", picture(5000, 8)).Refused(413, "picture_too_large")

	for range 2 {
		bob.Do(http.MethodPut, "/account/avatar", append(picture(300, 200), "<script>"...)).OK()
	}
	served := bob.Get(bob.Path() + "/avatar")
	require.Equal(t, "image/png", served.Header.Get("Content-Type"))
	require.NotContains(t, string(served.Body), "<script>")
	size, err := png.DecodeConfig(bytes.NewReader(served.Body))
	require.NoError(t, err)
	require.Equal(t, size.Width, size.Height)
	s.Admin.Get(bob.Path() + "/avatar")
	stranger.Do(http.MethodGet, bob.Path()+"/avatar", nil).Refused(404, "avatar_not_found")

	bob.Delete("/account/avatar")
	require.Nil(t, bob.Get("/auth/me").At("user.avatarAt"))
}
