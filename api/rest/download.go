package rest

import (
	"context"
	"io"
	"mime"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
)

// File is a reply that is written as it is made.
type File struct {
	Name        string
	ContentType string
	Inline      bool // shown, not saved; only for a type that the server chose
	Write       func(io.Writer) error
}

// Download adds an operation that replies with a file. It is audited like a write.
func Download[In any](api *API, op model.Operation, handle func(context.Context, *In) (File, error)) {
	download(api, op, nil, handle)
}

func download[In any](api *API, op model.Operation, parameters []*huma.Param, handle func(context.Context, *In) (File, error)) {
	declared := api.declare(route{op: &op, download: true}, http.StatusOK, binaryContent("application/octet-stream"))
	declared.Parameters = parameters
	serve(api, declared, func(ctx context.Context, c *gin.Context, in *In) error {
		file, err := handle(ctx, in)
		if err != nil {
			return err
		}
		disposition := "attachment"
		if file.Inline {
			disposition = "inline"
		}
		c.Header("Content-Type", file.ContentType)
		c.Header("Content-Disposition", mime.FormatMediaType(disposition, map[string]string{"filename": file.Name}))
		c.Header("Content-Security-Policy", "sandbox; default-src 'none'")
		if err = file.Write(timedWriter{c.Writer}); err != nil && c.Writer.Written() {
			// The status has gone out. Cutting the connection keeps part of a file from passing as the whole.
			middleware.Abort(c, err)
			panic(http.ErrAbortHandler)
		}
		if err != nil {
			c.Header("Content-Disposition", "")
		}
		return err
	})
}

// timedWriter gives up on a client that stops reading.
type timedWriter struct{ http.ResponseWriter }

func (w timedWriter) Write(p []byte) (int, error) {
	connection := http.NewResponseController(w.ResponseWriter)
	_ = connection.SetWriteDeadline(time.Now().Add(middleware.StallTimeout))
	n, err := w.ResponseWriter.Write(p)
	if err == nil && w.Header().Get("Content-Type") == eventsType {
		err = connection.Flush()
	}
	_ = connection.SetWriteDeadline(time.Time{})
	return n, err
}
