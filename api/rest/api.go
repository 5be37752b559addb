// Package rest registers operations. One declaration gives an operation its route, guards,
// validation and OpenAPI entry; a list also gets its export. No operation can be registered
// without saying who may call it.
package rest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
)

// Prefix stands before every operation's path.
const Prefix = "/api/v1"

const defaultMaxBody = 1 << 20

// API is the set of operations.
type API struct {
	Permissions *model.Permissions

	huma     huma.API
	router   *gin.Engine
	guards   *middleware.Guards
	streams  openStreams
	stopping <-chan struct{} // ends streams, which a server's shutdown would wait for
	document func() ([]byte, error)
}

func init() { huma.DefaultArrayNullable = false }

// New makes an API on the router.
func New(router *gin.Engine, guards *middleware.Guards, permissions *model.Permissions, version string, maxStreams int, stopping <-chan struct{}) *API {
	api := &API{Permissions: permissions, router: router, guards: guards, streams: openStreams{limit: maxStreams, of: map[string]int{}}, stopping: stopping}
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[model.Nullable[time.Time]](), reflect.TypeFor[time.Time]())
	schemas.RegisterTypeAlias(reflect.TypeFor[model.Nullable[int64]](), reflect.TypeFor[int64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[model.Nullable[float64]](), reflect.TypeFor[float64]())
	schemas.RegisterTypeAlias(reflect.TypeFor[model.Nullable[string]](), reflect.TypeFor[string]())
	// Huma only reads: operations and refuseInput write their own replies.
	input := huma.Format{Unmarshal: json.Unmarshal, Marshal: func(io.Writer, any) error { return nil }}
	api.huma = huma.NewAPI(huma.Config{
		OpenAPI: &huma.OpenAPI{
			Info:    &huma.Info{Title: "odograph", Version: version, License: &huma.License{Name: "Apache-2.0", Identifier: "Apache-2.0"}},
			Servers: []*huma.Server{{URL: Prefix}},
			Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
				"bearer": {Type: "http", Scheme: "bearer", Description: "A login's token, or an API token."},
			}},
		},
		Formats:      map[string]huma.Format{jsonType: input, middleware.ProblemType: input},
		Transformers: []huma.Transformer{refuseInput},
	}, adapter{api})
	api.document = sync.OnceValues(func() ([]byte, error) {
		// Huma's own error types are never sent.
		for _, name := range []string{"HumaErrorModel", "HumaErrorDetail"} {
			delete(schemas.Map(), name)
		}
		return json.Marshal(api.huma.OpenAPI())
	})
	return api
}

// Document returns the OpenAPI document. Call it only when all operations are registered.
func (a *API) Document() ([]byte, error) { return a.document() }

const jsonType = "application/json"

// route is what the adapter needs of an operation.
type route struct {
	op       *model.Operation
	download bool
}

// declare turns a declaration into Huma's form.
func (a *API) declare(r route, status int, content map[string]*huma.MediaType) huma.Operation {
	op := r.op
	if op.ID == "" || op.Summary == "" || op.Access == "" {
		panic(op.Method + " " + op.Path + " must have an id and a summary, and say who may call it")
	}
	a.Permissions.Declare(op.Permissions()...)
	op.MaxBody, op.Status = cmp.Or(op.MaxBody, defaultMaxBody), cmp.Or(op.Status, status)
	group, _, _ := strings.Cut(op.Path[1:], "/")
	declared := huma.Operation{
		OperationID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Description: op.Description, Tags: []string{group},
		DefaultStatus: op.Status, MaxBodyBytes: op.MaxBody, BodyReadTimeout: -1,
		Metadata: map[string]any{"route": r}, Extensions: map[string]any{"x-access": op.Access},
		Responses: map[string]*huma.Response{
			strconv.Itoa(op.Status): {Description: http.StatusText(op.Status), Content: content},
			"default":               {Description: "A problem", Content: contentOf[middleware.Problem](a, middleware.ProblemType, "")},
		},
	}
	if op.Access != model.Anyone {
		declared.Security = []map[string][]string{{"bearer": {}}}
	}
	return declared
}

func contentOf[T any](a *API, mediaType, hint string) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: a.huma.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[T](), true, hint)}}
}

func binaryContent(mediaTypes ...string) map[string]*huma.MediaType {
	content := map[string]*huma.MediaType{}
	for _, mediaType := range mediaTypes {
		content[mediaType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	return content
}

var qualifiedName = regexp.MustCompile(`(?:[\w./-]+/)?(\w+)\.(\w+)`)

// schemaName puts a type's package before its name, as in LiveSummary, except where that says nothing.
func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Name() == "" {
		return huma.DefaultSchemaNamer(t, hint)
	}
	var name string
	for _, match := range qualifiedName.FindAllStringSubmatch(t.String(), -1) {
		pkg, typ := match[1], strings.ToUpper(match[2][:1])+match[2][1:]
		if !slices.Contains([]string{"model", "middleware", "rest", "admin", "fleet"}, pkg) && !strings.Contains(strings.ToLower(typ), pkg) {
			name += strings.ToUpper(pkg[:1]) + pkg[1:]
		}
		name += typ
	}
	return cmp.Or(name, t.Name())
}
