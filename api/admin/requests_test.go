package admin_test

import (
	"fmt"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func tokenNamed(name string) apitest.Object {
	return apitest.Object{"name": name, "permissions": []string{"token:list"}}
}

func TestBadInputNamesItsCause(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for _, c := range []struct {
		method, path string
		body         any
		status       int
		code, detail string
	}{
		{"GET", "/tokens?sort=hash", nil, 422, "unknown_sort", "createdAt"},
		{"GET", "/tokens?sort=id%3BDROP", nil, 422, "unknown_sort", "name"},
		{"GET", "/tokens?size=-1", nil, 422, "invalid_input", "size: must be at least 1"},
		{"GET", "/tokens?size=501", nil, 422, "invalid_input", "size: must be at most 500"},
		{"GET", "/tokens?page=99999999999", nil, 422, "invalid_input", "page: must be at most 10000000"},
		{"GET", "/tokens?user=2", nil, 422, "unknown_parameter", "one of: userId"},
		{"GET", "/tokens?q=100%", nil, 400, "bad_query", "%25"},
		{"POST", "/vehicles/import?dryrun=true", "vin\nVAN-1\n", 422, "unknown_parameter", "one of: dryRun"},
		{"GET", "/tokens/export?format=pdf", nil, 422, "unknown_format", "csv or xlsx"},
		{"GET", "/tokens/7", nil, 404, "token_not_found", "no such"},
		{"GET", "/nothing", nil, 404, "no_such_operation", "openapi.json"},
		{"PUT", "/tokens", nil, 405, "wrong_method", "PUT"},
		{"POST", "/tokens", `{"name":`, 400, "invalid_json", "unexpected end"},
		{"POST", "/tokens", nil, 400, "invalid_json", "required"},
		{"POST", "/tokens", strings.Repeat("[", 100_000), 400, "invalid_json", "depth"},
		{"POST", "/tokens", strings.Repeat(" ", 1<<20+1), 413, "body_too_large", "1.0 MiB"},
		{"POST", "/tokens", apitest.Object{"permissions": []string{"token:list"}}, 422, "invalid_input", "name: is required"},
		{"POST", "/tokens", apitest.Object{"name": "x", "permissions": []string{"admin"}}, 422, "unknown_permission", `"admin"`},
		{"POST", "/tokens", apitest.Object{"name": "x", "permissions": []string{"token:list"}, "id": 9}, 422, "invalid_input", "id: is not a field"},
	} {
		reply := s.Admin.Do(c.method, c.path, c.body).Refused(c.status, c.code)
		require.Contains(t, reply.Text("detail"), c.detail)
		require.Equal(t, "application/problem+json", reply.Header.Get("Content-Type"))
	}
	require.Zero(t, s.Admin.Get("/tokens?_=1&tz=UTC").Int("total"))
	s.Admin.WithHeader("Content-Type", "multipart/form-data; boundary=x").Do("POST", "/users/import", "--x\nusername\nann").Refused(400, "form_not_taken")

	refusal := s.Anonymous().WithHeader("Accept-Language", "zh-CN").Do("POST", "/auth/login", apitest.Object{"password": "not-to-be-echoed"})
	require.Equal(t, "username：必填", refusal.Text("detail"))
	require.Equal(t, "username", refusal.Text("errors.0.field"))
	require.NotContains(t, string(refusal.Body), "not-to-be-echoed")
}

func TestListsPageSearchLiterallyAndExport(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	for _, name := range []string{"100%", "a_b", "axb", "=1+1", "wow!"} {
		s.Admin.Post("/tokens", tokenNamed(name))
	}
	for search, want := range map[string]string{"%25": "100%", "A_": "a_b", "!": "wow!"} {
		require.Equal(t, []any{want}, s.Admin.Get("/tokens?q="+search).List("items.*.name"))
	}
	page := s.Admin.Get("/tokens?size=2&page=2&sort=createdAt")
	require.Equal(t, []any{"axb", "=1+1"}, page.List("items.*.name"))
	require.EqualValues(t, 5, page.Int("total"))
	require.EqualValues(t, 5, s.Admin.Get("/tokens?size=2&page=9").Int("total"))

	export := string(s.Admin.Get("/tokens/export?q=1").Body)
	require.Contains(t, export, "100%")
	require.NotContains(t, export, ",=1+1")
	require.NotContains(t, export, "axb")
	require.NotContains(t, export, "hash")
}

func TestWriteWithAnIdempotencyKeyRunsOnce(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	keyed := s.Admin.WithHeader("Idempotency-Key", "first")
	keyed.Do("POST", "/tokens", tokenNamed("")).Refused(422, "invalid_input")
	first := keyed.Post("/tokens", tokenNamed("once"))
	again := keyed.Post("/tokens", tokenNamed("once"))
	require.Equal(t, first.ID(), again.ID())
	require.Equal(t, http.StatusCreated, again.Status)
	require.Nil(t, again.At("token"), "a secret is shown once")
	keyed.Do("POST", "/tokens", tokenNamed("other")).Refused(422, "idempotency_key_reused")

	var racing sync.WaitGroup
	var answered atomic.Int32
	for range 10 {
		racing.Go(func() {
			reply, _ := s.Admin.WithHeader("Idempotency-Key", "raced").Try("POST", "/tokens", tokenNamed("raced"))
			if reply.Status == http.StatusCreated || reply.Status == http.StatusConflict {
				answered.Add(1)
			}
		})
	}
	racing.Wait()
	require.EqualValues(t, 10, answered.Load())
	require.Equal(t, []any{"raced", "once"}, s.Admin.Get("/tokens").List("items.*.name"))
}

func TestWriteWithAnIdempotencyKeyOutlivesItsClient(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Real(t))
	db := s.SQL()
	holdUp, err := db.Begin()
	require.NoError(t, err)
	_, err = holdUp.Exec("UPDATE versions SET version = version WHERE name = 'admin'")
	require.NoError(t, err)

	const body = `{"name":"North"}`
	conn, err := net.Dial("tcp", s.Settings["http.listen"])
	require.NoError(t, err)
	_, err = fmt.Fprintf(conn, "POST /api/v1/depts HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\nIdempotency-Key: k\r\nContent-Length: %d\r\n\r\n%s", s.Admin.Token, len(body), body)
	require.NoError(t, err)
	apitest.Eventually(t, "the key is claimed", func() bool { return db.QueryRow("SELECT id FROM idempotency").Scan(new(string)) == nil })
	require.NoError(t, conn.Close())
	retry := func() apitest.Reply { return s.Admin.WithHeader("Idempotency-Key", "k").Do("POST", "/depts", body) }
	retry().Refused(409, "idempotency_key_pending")

	require.NoError(t, holdUp.Rollback())
	apitest.Eventually(t, "the retry gets the first reply", func() bool { return retry().Header.Get("Idempotency-Replayed") == "true" })
	require.EqualValues(t, 1, s.Admin.Get("/depts?q=North").Int("total"))
}

func TestEachCallerHasARateLimitOfItsOwn(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"http.rate_limit": "250"})
	script := s.As(s.Admin.NewToken("token:list"))
	for range 250 {
		script.Get("/auth/me")
	}
	refusal := script.Do("GET", "/auth/me", nil).Refused(429, "rate_limited")
	require.NotEmpty(t, refusal.Header.Get("Retry-After"))
	s.Admin.Get("/auth/me")
	script.Get("/health")

	for range 250 {
		s.As("revoked").Do("GET", "/auth/me", nil).Refused(401, "invalid_token")
	}
	s.As("revoked").Do("GET", "/auth/me", nil).Refused(429, "rate_limited")
	s.SignIn("admin", apitest.AdminPassword)
}

func TestEachCallerHasALimitOfOpenStreams(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t, apitest.Settings{"http.max_streams": "2"})
	open := func(c *apitest.Client) *http.Response {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, s.URL+"/api/v1/live/stream", nil)
		require.NoError(t, err)
		request.Header.Set("Authorization", "Bearer "+c.Token)
		response, err := http.DefaultClient.Do(request)
		require.NoError(t, err)
		return response
	}
	first := open(s.Admin)
	defer first.Body.Close()
	s.Admin.Stream("/live/stream")
	s.Admin.Do(http.MethodGet, "/auth/watch", nil).Refused(429, "too_many_streams")
	s.As(s.Admin.NewToken("screen:view")).Stream("/live/stream")

	require.NoError(t, first.Body.Close())
	apitest.Eventually(t, "a closed stream makes room", func() bool {
		again := open(s.Admin)
		defer again.Body.Close()
		return again.StatusCode == http.StatusOK
	})
}

func TestAPageOfAnotherSiteCannotWrite(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	post := apitest.Object{"name": "Driver"}
	for header, value := range map[string]string{"Sec-Fetch-Site": "cross-site", "Origin": "https://other.example"} {
		s.Admin.WithHeader(header, value).Do(http.MethodPost, "/posts", post).Refused(http.StatusForbidden, "cross_origin")
	}
	s.Admin.WithHeader("Origin", s.URL).Post("/posts", post)
}
