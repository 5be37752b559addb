package rest

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humagin"
	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
)

// adapter puts Huma's handler on the router, behind the operation's guards.
type adapter struct{ api *API }

func (a adapter) ServeHTTP(w http.ResponseWriter, r *http.Request) { a.api.router.ServeHTTP(w, r) }

func (a adapter) Handle(declared *huma.Operation, handler func(huma.Context)) {
	r := declared.Metadata["route"].(route)
	if len(r.op.Accepts) > 0 {
		declared.RequestBody = &huma.RequestBody{Required: true, Content: binaryContent(r.op.Accepts...)}
		for mediaType, content := range declared.RequestBody.Content {
			content.Schema = streamedSchema(mediaType, content.Schema)
		}
	}
	if r.op.Method != http.MethodGet && r.op.Access != model.Anyone {
		declared.Parameters = append(declared.Parameters, &huma.Param{
			Name: "Idempotency-Key", In: "header", Description: "A value of your own. The same request under it is not run again.",
			Schema: &huma.Schema{Type: huma.TypeString, MaxLength: new(middleware.MaxIdempotencyKey)},
		})
	}
	path := Prefix + strings.NewReplacer("{", ":", "}", "").Replace(declared.Path)
	check := checkRequest(r.op, declared)
	a.api.router.Handle(declared.Method, path, append(a.api.guards.For(r.op, r.download), func(c *gin.Context) {
		if err := check(c.Request); err != nil {
			middleware.Abort(c, err)
			return
		}
		handler(&exchange{humaContext: humagin.NewContext(declared, c), gin: c})
	})...)
}

// streamedSchema describes a body that its handler reads by itself, so that a generated client can send it.
func streamedSchema(mediaType string, bytes *huma.Schema) *huma.Schema {
	switch mediaType {
	case jsonType:
		object := &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
		return &huma.Schema{OneOf: []*huma.Schema{object, {Type: huma.TypeArray, Items: object}}}
	case formType:
		return &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": bytes}, Required: []string{"file"}}
	}
	return bytes
}

type humaContext = huma.Context

// exchange is one request and its reply.
type exchange struct {
	humaContext
	gin *gin.Context
}

type ginKey struct{}

func (e *exchange) Context() context.Context {
	return context.WithValue(e.gin.Request.Context(), ginKey{}, e.gin)
}

// Header has every body read as JSON, since curl -d calls it a form.
func (e *exchange) Header(name string) string {
	if name == "Content-Type" {
		return jsonType
	}
	return e.humaContext.Header(name)
}

func (e *exchange) SetStatus(status int) {
	if !e.gin.Writer.Written() {
		e.gin.Status(status)
	}
}

// Gin returns the request behind a handler's context, to read a streamed body or set a cookie.
func Gin(ctx context.Context) *gin.Context { return ctx.Value(ginKey{}).(*gin.Context) }
