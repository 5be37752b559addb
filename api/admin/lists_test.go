package admin_test

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
	"odograph/model"
)

// onBothStores runs a test on the embedded stores and on MySQL and Redis.
func onBothStores(t *testing.T, test func(*testing.T, *apitest.Server)) {
	t.Parallel()
	t.Run("embedded", func(t *testing.T) { test(t, apitest.Start(t, apitest.Embedded())) })
	t.Run("real", func(t *testing.T) { test(t, apitest.Start(t, apitest.Real(t))) })
}

func TestSearchIgnoresCaseAndFindsANameAsItIsWritten(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *apitest.Server) {
		s.Admin.Patch("/users/1", apitest.Object{"nickname": "Émile"})
		s.Admin.NewToken("user:list")
		for _, path := range []string{"/users?q=ADMIN", "/sessions?q=ADMIN", "/tokens?q=ADMIN", "/users?q=" + url.QueryEscape("Émile")} {
			assert.EqualValues(t, 1, s.Admin.Get(path).Int("total"), path)
		}
	})
}

func TestNoOddParameterIsTheServersFault(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *apitest.Server) {
		var document struct {
			Paths map[string]struct {
				Get struct {
					Parameters []struct {
						Name, In string
						Schema   struct{ Type, Format string }
					}
					Responses map[string]struct{ Content map[string]any }
				}
			}
		}
		s.Admin.Get("/openapi.json").Decode(&document)
		s.Admin.Post("/vehicles", apitest.Object{"vin": "CAR-1"})
		odd := map[string][]string{
			"string":          {"\xff\x00'\\", "😀"},
			"stringdate-time": {"0000-01-01T00:00:00Z", "9999-12-31T23:59:59-08:00"},
			"integerint64":    {"9223372036854775807"},
		}
		placeholder, tried := regexp.MustCompile(`\{\w+\}`), 0
		for template, item := range document.Paths {
			if item.Get.Responses["200"].Content["application/json"] == nil {
				continue
			}
			for _, p := range item.Get.Parameters {
				for _, value := range odd[p.Schema.Type+p.Schema.Format] {
					path := strings.NewReplacer("{"+p.Name+"}", url.PathEscape(value), "{vin}", "CAR-1").Replace(template)
					path = placeholder.ReplaceAllString(path, "1")
					if p.In == "query" {
						path += "?" + p.Name + "=" + url.QueryEscape(value)
					}
					assert.Less(t, s.Admin.Do(http.MethodGet, path, nil).Status, 500, path)
					tried++
				}
			}
		}
		require.Greater(t, tried, 200)
		s.Admin.Do(http.MethodPost, "/tokens", apitest.Object{"name": "x", "permissions": []string{"user:list"}, "expiresAt": "9999-12-31T23:59:59-08:00"}).Refused(422, "expiry_too_far")
	})
}

// addOperations writes log rows of the user "seed", three to a second, in the departments 1 and 2 by turns.
func addOperations(t testing.TB, s *apitest.Server, thousands int) {
	_, err := s.SQL().Exec(`INSERT INTO operation_logs
		(created_at, request_id, user_id, username, dept_id, token_id, address, operation, method, path, status, code, duration_ms, object)
		WITH RECURSIVE r (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 999)
		SELECT UTC_DATE() - INTERVAL 30 DAY + INTERVAL (a.n * 1000 + b.n) DIV 3 SECOND, a.n * 1000 + b.n, 0, 'seed', 1 + b.n % 2, 0, '', 'seed', 'POST', CONCAT('/', b.n % 10), 200, '', 0, ''
		FROM r a, r b WHERE a.n < ? ORDER BY a.n, b.n`, thousands)
	require.NoError(t, err)
}

func TestLongListHasExactPagesAndTotalsWhileItGrowsAndAges(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	s.NewDept("North")
	addOperations(t, s, 5)
	check := func() {
		t.Helper()
		for filter, condition := range map[string]string{
			"": "TRUE", "&deptId=2": "dept_id = 2", "&q=SEED": "TRUE", "&q=/7": "path = '/7'",
		} {
			var want, got []int64
			rows, err := s.SQL().Query("SELECT id FROM operation_logs WHERE username = 'seed' AND " + condition + " ORDER BY created_at DESC, id DESC")
			require.NoError(t, err)
			for rows.Next() {
				want = append(want, 0)
				require.NoError(t, rows.Scan(&want[len(want)-1]))
			}
			require.NoError(t, rows.Err())
			for number := 1; number <= len(want)/470+2; number++ {
				var page model.Page[model.OperationLog]
				s.Admin.Get("/logs/operations?operation=seed&size=470&page=%d%s", number, filter).Decode(&page)
				require.EqualValues(t, len(want), page.Total, "page %d%s", number, filter)
				for _, row := range page.Items {
					got = append(got, row.ID)
				}
			}
			require.True(t, slices.Equal(want, got), filter)
		}
	}
	check()
	addOperations(t, s, 2)
	check()
	s.Admin.Patch("/settings", apitest.Object{"operationLogDays": 7})
	runJobNow(t, s, builtInJob(s, "logs.clean"))
	addOperations(t, s, 2)
	check()
}

func TestShortLogHasAnExactTotalAsItGrows(t *testing.T) {
	onBothStores(t, func(t *testing.T, s *apitest.Server) {
		for total := int64(1); total <= 3; total++ {
			require.Equal(t, total, s.Admin.Get("/logs/logins?size=1").Int("total"))
			require.Zero(t, s.Admin.Get("/logs/errors?page=2").Int("total"))
			s.SignIn("admin", apitest.AdminPassword)
		}
	})
}

func TestSlowStatementsHoldNoValues(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t), apitest.Settings{"mysql.slow_statement": "1ms"})
	addOperations(t, s, 20)
	s.Admin.Get("/logs/operations?q=private-name&page=2")
	var slow string
	apitest.Eventually(t, "the search is listed", func() bool {
		slow = fmt.Sprint(s.Admin.Get("/monitor/statements?size=500").List("items.*.sql"))
		return regexp.MustCompile(`FROM .operation_logs. WHERE [^;]* LIKE `).MatchString(slow)
	})
	require.NotContains(t, slow, "private-name")
}
