package middleware

import (
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// StallTimeout is how long a body, in either direction, may make no progress.
const StallTimeout = 30 * time.Second

// limitBody refuses a body past the limit, unread if its length is declared, and one that stalls.
func limitBody(limit int64) gin.HandlerFunc {
	return func(c *gin.Context) {
		if c.Request.ContentLength > limit {
			c.Header("Connection", "close")
			Abort(c, &http.MaxBytesError{Limit: limit})
			return
		}
		if c.Request.ContentLength != 0 {
			c.Request.Body = &timedBody{http.MaxBytesReader(c.Writer, c.Request.Body, limit), http.NewResponseController(c.Writer)}
		}
	}
}

type timedBody struct {
	io.ReadCloser
	connection *http.ResponseController
}

// Read lifts its deadline again, which would otherwise cancel a long request whose body is complete.
func (b *timedBody) Read(p []byte) (int, error) {
	_ = b.connection.SetReadDeadline(time.Now().Add(StallTimeout))
	n, err := b.ReadCloser.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		_ = b.connection.SetReadDeadline(time.Time{})
		return n, err
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
		err = ErrBodyStalled.Because(err)
	}
	return n, err
}
