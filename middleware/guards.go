package middleware

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/prometheus/client_golang/prometheus"

	"odograph/cache"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/store"
)

// LoginCookie carries the console's login.
const LoginCookie = "odograph_login"

var (
	errAnonymous   = model.Unauthorized("not_signed_in", "sign in, or send an API token as Authorization: Bearer", "请先登录")
	errNotInPerson = model.Forbidden("login_required", "this needs a login; an API token cannot do it", "此操作需要登录，不能使用 API 令牌")
	errCrossOrigin = model.Forbidden("cross_origin",
		"a page of another site cannot send this request; a proxy in between must pass the Host header on", "不接受来自其他站点页面的请求；如经过代理，代理须原样转发 Host 请求头")
	errRateLimit = model.TooMany("rate_limited", "more than %d requests in %.0f seconds; wait as long as Retry-After says", "请求过于频繁（上限为 %d 次 / %.0f 秒），请稍后重试")
)

// Guards builds the handlers that an operation's declaration calls for.
type Guards struct {
	auth    *auth.Service
	trail   *audit.Trail
	db      *store.DB
	cache   *cache.Client
	limited gin.HandlerFunc
	// refused limits requests without a good token apart, so that a script with a revoked one keeps nobody at its address from signing in.
	refused gin.HandlerFunc
	// Requests counts and times each operation's requests by status.
	Requests *prometheus.HistogramVec
}

// NewGuards makes the guards, with a limit of requests a minute for each caller.
func NewGuards(logins *auth.Service, trail *audit.Trail, db *store.DB, caches *cache.Client, rateLimit int) *Guards {
	rate := model.Rate{Count: rateLimit, Per: time.Minute}
	return &Guards{
		auth: logins, trail: trail, db: db, cache: caches, Requests: newRequestsMetric(),
		limited: limit(caches, "http", rate), refused: limit(caches, "refused", rate),
	}
}

// For returns the handlers that stand before an operation. Writes and downloads are audited.
func (g *Guards) For(op *model.Operation, download bool) []gin.HandlerFunc {
	write, signedIn := op.Method != http.MethodGet, op.Access != model.Anyone
	var chain []gin.HandlerFunc
	add := func(wanted bool, handler gin.HandlerFunc) {
		if wanted {
			chain = append(chain, handler)
		}
	}
	add(true, g.measure(op))
	add(write, sameOrigin)
	add(signedIn, g.login)
	add(!op.Unlimited, g.limited)
	add(signedIn && (write || download) && !op.Unaudited, g.audit(op))
	add(signedIn && op.Access != model.SignedIn, permit(op))
	if op.Limit.Count > 0 {
		chain = append(chain, limit(g.cache, op.ID, op.Limit))
	}
	add(write, limitBody(op.MaxBody))
	add(write && signedIn, g.idempotent)
	return chain
}

// Recheck resolves the request's caller again, for a stream that stays open. It does not renew a login.
func (g *Guards) Recheck(ctx context.Context, c *gin.Context, op *model.Operation) (*model.Caller, error) {
	caller, err := g.auth.Authenticate(ctx, tokenOf(c), false)
	if err != nil {
		return nil, err
	}
	return caller, allowed(caller, op, op.Permissions())
}

func tokenOf(c *gin.Context) string {
	if header := c.GetHeader("Authorization"); header != "" {
		if scheme, token, _ := strings.Cut(header, " "); strings.EqualFold(scheme, "Bearer") {
			return strings.TrimSpace(token)
		}
	}
	token, _ := c.Cookie(LoginCookie)
	return token
}

func (g *Guards) login(c *gin.Context) {
	ctx := c.Request.Context()
	request := model.RequestOf(ctx)
	var err error = errAnonymous
	if token := tokenOf(c); token != "" {
		// Neither a page's own polling nor a stream that reconnects shows that anyone is there.
		active := c.GetHeader("X-Background") == "" && c.GetHeader("Accept") != "text/event-stream"
		var caller *model.Caller
		if caller, err = g.auth.Authenticate(ctx, token, active); err == nil {
			request.Caller = caller
			return
		}
	}
	if g.refused(c); !c.IsAborted() {
		Abort(c, err)
	}
}

func permit(op *model.Operation) gin.HandlerFunc {
	permissions := op.Permissions()
	return func(c *gin.Context) {
		if err := allowed(model.CallerOf(c.Request.Context()), op, permissions); err != nil {
			Abort(c, err)
		}
	}
}

func allowed(caller *model.Caller, op *model.Operation, permissions []string) error {
	switch {
	case op.Access == model.InPerson && caller.LoginID == "":
		return errNotInPerson
	case len(permissions) > 0 && !slices.ContainsFunc(permissions, caller.Can):
		return model.ErrForbidden.With(op.Access)
	}
	return nil
}

// CallerKey names whom limits and idempotency keys belong to.
func CallerKey(request *model.Request) string {
	switch caller := request.Caller; {
	case caller.TokenID != 0:
		return "token:" + strconv.FormatInt(caller.TokenID, 10)
	case caller.UserID != 0:
		return "user:" + strconv.FormatInt(caller.UserID, 10)
	}
	return "address:" + model.Network(request.Address)
}

func limit(caches *cache.Client, name string, rate model.Rate) gin.HandlerFunc {
	throttle := cache.NewThrottle(caches, name, rate)
	return func(c *gin.Context) {
		ctx := c.Request.Context()
		wait, err := throttle.Take(ctx, CallerKey(model.RequestOf(ctx)))
		if wait > 0 {
			err = errRateLimit.With(rate.Count, rate.Per.Seconds()).After(wait)
		}
		if err != nil {
			Abort(c, err)
		}
	}
}

// sameOrigin refuses a write that a browser sends for another site, since the cookie would go with it.
func sameOrigin(c *gin.Context) {
	if new(http.CrossOriginProtection).Check(c.Request) != nil {
		Abort(c, errCrossOrigin)
	}
}

func (g *Guards) audit(op *model.Operation) gin.HandlerFunc {
	return func(c *gin.Context) {
		began := time.Now()
		// Deferred, so that a download which is cut off is logged too.
		defer func() {
			g.trail.Operation(c.Request.Context(), op, c.Request.URL.Path, c.Writer.Status(), time.Since(began))
		}()
		c.Next()
	}
}
