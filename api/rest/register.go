package rest

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
)

// None is the input of an operation that takes nothing.
type None struct{}

// Body is the input of an operation that takes only a JSON body.
type Body[T any] struct{ Body T }

// ByID is the input of an operation on one record. Embed it to take more.
type ByID struct {
	ID int64 `path:"id" minimum:"1"`
}

// Register adds an operation that replies with JSON. In is a struct with Huma's tags for path and
// query parameters, and a field Body for a JSON body.
func Register[In, Out any](api *API, op model.Operation, handle func(context.Context, *In) (Out, error)) {
	RegisterEncoded[In, Out](api, op, func(ctx context.Context, in *In) ([]byte, error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, err
		}
		return json.Marshal(out)
	})
}

// RegisterEncoded is Register for a handler that has its reply, of the shape Out, as JSON already.
func RegisterEncoded[In, Out any](api *API, op model.Operation, handle func(context.Context, *In) ([]byte, error)) {
	declared := api.declare(route{op: &op}, http.StatusOK, contentOf[Out](api, jsonType, op.ID+"Reply"))
	contentType := []string{jsonType}
	serve(api, declared, func(ctx context.Context, c *gin.Context, in *In) error {
		reply, err := handle(ctx, in)
		if err == nil {
			header := c.Writer.Header()
			header["Content-Type"], header["Content-Length"] = contentType, []string{strconv.Itoa(len(reply))}
			c.Status(op.Status)
			_, _ = c.Writer.Write(reply) // the client has gone
		}
		return err
	})
}

// Action adds an operation whose reply has no body.
func Action[In any](api *API, op model.Operation, handle func(context.Context, *In) error) {
	serve(api, api.declare(route{op: &op}, http.StatusNoContent, nil), func(ctx context.Context, _ *gin.Context, in *In) error {
		return handle(ctx, in)
	})
}

// serve has Huma parse and check the input, and leaves the reply to handle.
func serve[In any](api *API, declared huma.Operation, handle func(context.Context, *gin.Context, *In) error) {
	huma.Register(api.huma, declared, func(ctx context.Context, in *In) (*None, error) {
		c := Gin(ctx)
		if err := handle(ctx, c, in); err != nil {
			middleware.Abort(c, err)
		}
		return nil, nil
	})
}
