package admin_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

func allPermissions(s *apitest.Server) []string {
	var page model.Page[string]
	s.Admin.Get("/permissions").Decode(&page)
	return page.Items
}

func TestEveryOperationRefusesThoseWhoMayNotCallIt(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	var document struct {
		Paths map[string]map[string]struct {
			Access string `json:"x-access"`
		}
	}
	s.Admin.Get("/openapi.json").Decode(&document)
	all, nobody := allPermissions(s), s.NewUser("nobody", model.RootDeptID)
	tokens := map[string]*apitest.Client{}
	withAllBut := func(access string) *apitest.Client {
		if tokens[access] == nil {
			others := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return slices.Contains(strings.Split(access, "|"), p) })
			tokens[access] = s.As(s.Admin.NewToken(others...))
		}
		return tokens[access]
	}

	var open []string
	parameter := regexp.MustCompile(`\{\w+\}`)
	for template, operations := range document.Paths {
		for method, op := range operations {
			method, path := strings.ToUpper(method), parameter.ReplaceAllString(template, "1")
			require.NotEmpty(t, op.Access, "%s %s", method, template)
			if op.Access == model.Anyone {
				open = append(open, method+" "+template)
				continue
			}
			s.Anonymous().Do(method, path, nil).Refused(401, "not_signed_in")
			s.As("made-up").Do(method, path, nil).Refused(401, "invalid_token")
			switch op.Access {
			case model.SignedIn:
			case model.InPerson:
				withAllBut(op.Access).Do(method, path, nil).Refused(403, "login_required")
			default:
				nobody.Do(method, path, nil).Refused(403, "forbidden")
				withAllBut(op.Access).Do(method, path, nil).Refused(403, "forbidden")
			}
		}
	}
	require.Greater(t, len(tokens), 30, "the document names the operations")
	require.Subset(t, []string{
		"GET /health", "GET /ready", "GET /openapi.json", "GET /settings/public", "GET /auth/options", "GET /auth/captcha",
		"POST /auth/login", "POST /auth/sms/code", "POST /auth/sms/login", "POST /auth/sms/reset",
	}, open, "an operation that needs no login belongs in this list")
}

func TestShippedRolesAndMenusNameOnlyRealPermissions(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	all := allPermissions(s)
	var roles model.Page[model.Role]
	s.Admin.Get("/roles").Decode(&roles)
	require.Len(t, roles.Items, 3)
	require.Equal(t, all, roles.Items[0].Permissions)
	for _, role := range roles.Items {
		require.Subset(t, all, role.Permissions, role.Name)
	}
	for _, permission := range roles.Items[2].Permissions {
		require.Regexp(t, `:(list|view)$`, permission, "the read-only role only reads")
	}
	require.Subset(t, append(all, ""), s.Admin.Get("/menus?size=500").List("items.*.permission"))
}

func TestNamesAndExtraFieldsGrantNothing(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for field, value := range (apitest.Object{"isAdmin": true, "id": 1, "createdBy": 1, "passwordHash": "x"}) {
		require.Equal(t, 422, s.Admin.Do(http.MethodPost, "/users", apitest.Object{"username": "eve", "password": apitest.UserPassword, field: value}).Status, field)
	}
	role := apitest.Object{"name": "admin", "level": 1, "permissions": []string{"admin"}, "dataScope": "all"}
	s.Admin.Do(http.MethodPost, "/roles", role).Refused(422, "unknown_permission")
	role["permissions"] = []string{}
	eve := s.NewUser("eve", model.RootDeptID, s.Admin.Post("/roles", role).ID())
	s.Admin.Patch("/users/1", apitest.Object{"username": "root"})
	s.Admin.Patch(eve.Path(), apitest.Object{"username": "admin"})
	require.Empty(t, eve.Get("/auth/me").List("permissions"))
	require.Equal(t, 422, eve.Do(http.MethodPatch, "/account", apitest.Object{"roleIds": []int{1}}).Status)
	eve.Do(http.MethodGet, "/users", nil).Refused(403, "forbidden")
}
