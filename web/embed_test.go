package web_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"odograph/web"
)

func fetchFromBundle(tileURL, method, path, encoding string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(context.Background(), method, path, nil)
	request.Header.Set("Accept-Encoding", encoding)
	reply := httptest.NewRecorder()
	web.Handler(func(context.Context) string { return tileURL }).ServeHTTP(reply, request)
	return reply
}

func TestEveryPagePathGetsTheConsoleAndOnlyAssetsAreCachedForGood(t *testing.T) {
	home := fetchFromBundle("", http.MethodGet, "/", "")
	require.Equal(t, http.StatusOK, home.Code, home.Body.String())
	for _, path := range []string{"/index.html", "/fleet/vehicles/VIN-1", "/assets", "/../embed.go"} {
		page := fetchFromBundle("", http.MethodGet, path, "")
		assert.Equal(t, home.Body.String(), page.Body.String(), path)
		assert.Equal(t, "no-cache", page.Header().Get("Cache-Control"), path)
		assert.Contains(t, page.Header().Get("Content-Security-Policy"), "script-src 'self';", path)
	}

	script := fetchFromBundle("", http.MethodGet, regexp.MustCompile(`/assets/[^"]+\.js`).FindString(home.Body.String()), "gzip")
	assert.Contains(t, script.Header().Get("Content-Type"), "javascript")
	assert.Contains(t, script.Header().Get("Cache-Control"), "immutable")
	assert.Equal(t, "gzip", script.Header().Get("Content-Encoding"))

	assert.Equal(t, http.StatusNotFound, fetchFromBundle("", http.MethodGet, "/assets/gone.js", "").Code)
	assert.Equal(t, http.StatusMethodNotAllowed, fetchFromBundle("", http.MethodPost, "/vehicles", "").Code)
}

func TestThePolicyAdmitsOnlyTheTileServersImages(t *testing.T) {
	for tileURL, source := range map[string]string{
		"": "",
		"https://tiles.example.com/{z}/{x}/{y}.png":     " https://tiles.example.com",
		"https://{s}.tiles.example.com/{z}/{x}/{y}.png": " https://*.tiles.example.com",
		"http://maps.example:8080?x={x}&y={y}&z={z}":    " http://maps.example:8080",
		"https://a.example; script-src */{z}/{x}/{y}":   "",
		"https://*/{z}/{x}/{y}":                         "",
	} {
		policy := fetchFromBundle(tileURL, http.MethodGet, "/", "").Header().Get("Content-Security-Policy")
		assert.Contains(t, policy, "connect-src 'self'; img-src 'self' data: blob:"+source+";", tileURL)
		assert.NotContains(t, policy, "unsafe", tileURL)
	}
}
