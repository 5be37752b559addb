// Package api holds the ways in. This package is the Gin router; below it are the REST
// operations, the MQTT endpoint and the command line.
package api

import (
	"log/slog"
	"net/http"
	"net/netip"
	"strings"

	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
	"odograph/service/audit"
)

var errNoRoute = model.NotFound("no_such_operation", "there is no operation at this path; /api/v1/openapi.json lists them", "接口不存在")

func init() { gin.SetMode(gin.ReleaseMode) }

// NewRouter makes a router that serves the console wherever no operation is registered.
func NewRouter(trustedProxies []netip.Prefix, console http.Handler, trail *audit.Trail, log *slog.Logger) (*gin.Engine, error) {
	router := gin.New()
	router.HandleMethodNotAllowed, router.RedirectTrailingSlash = true, false
	router.RemoteIPHeaders = []string{"X-Forwarded-For"}
	router.Use(middleware.Identify(trail, log))
	router.NoMethod(func(c *gin.Context) { middleware.Abort(c, model.ErrWrongMethod.With(model.Clip(c.Request.Method, 16))) })
	router.NoRoute(func(c *gin.Context) {
		if strings.HasPrefix(c.Request.URL.Path, "/api/") {
			middleware.Abort(c, errNoRoute)
			return
		}
		c.Status(http.StatusOK) // Gin has chosen 404 already
		console.ServeHTTP(c.Writer, c.Request)
	})
	var proxies []string
	for _, network := range trustedProxies {
		proxies = append(proxies, network.String())
	}
	return router, router.SetTrustedProxies(proxies)
}
