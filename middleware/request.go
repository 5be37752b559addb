// Package middleware holds the Gin handlers that stand before every operation: request id, client
// address, login, rate limit, permission, audit and idempotency. It also turns any error into a problem.
package middleware

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"odograph/model"
	"odograph/service/audit"
)

// Identify gives a request its id, client address and language. Afterwards it logs a failure of the server's, a panic too.
func Identify(trail *audit.Trail, log *slog.Logger) gin.HandlerFunc {
	anonymous := &model.Caller{}
	return func(c *gin.Context) {
		request := &model.Request{
			ID: strconv.FormatUint(rand.Uint64()|1<<63, 36), Address: model.Clip(c.ClientIP(), 45),
			UserAgent: c.Request.UserAgent(), Caller: anonymous,
		}
		if strings.HasPrefix(c.GetHeader("Accept-Language"), "zh") {
			request.Language = model.Chinese
		}
		ctx := model.WithRequest(c.Request.Context(), request)
		c.Request = c.Request.WithContext(ctx)
		header := c.Writer.Header()
		header["X-Request-Id"], header["Cache-Control"], header["X-Content-Type-Options"] = []string{request.ID}, noStore, noSniff
		if log.Enabled(ctx, slog.LevelDebug) {
			defer logRequest(c, log, request, time.Now())
		}
		defer func() {
			cause := recover()
			err, _ := cause.(error)
			cut := errors.Is(err, http.ErrAbortHandler)
			if cause != nil && !cut {
				Abort(c, fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
			}
			if request.Failure != nil && request.Failure.Kind == model.KindInternal && ctx.Err() == nil {
				trail.Failure(ctx, c.Request.Method, c.Request.URL.Path)
			}
			if cut {
				panic(cause)
			}
		}()
		c.Next()
	}
}

// Header values that every reply shares.
var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

// logRequest leaves out the query, which may hold a search for a person.
func logRequest(c *gin.Context, log *slog.Logger, request *model.Request, began time.Time) {
	log.Debug("request", "id", request.ID, "method", c.Request.Method, "path", c.Request.URL.Path, "status", c.Writer.Status(),
		"user", request.Caller.Username, "address", request.Address, "took", time.Since(began))
}
