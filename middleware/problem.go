package middleware

import (
	"encoding/json"
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"

	"odograph/model"
	"odograph/service/store"
)

// ProblemType is the media type of an error.
const ProblemType = "application/problem+json"

// Errors of reading a request's body.
var (
	ErrBodyTooLarge = model.TooLarge("body_too_large", "the request's body is larger than %s", "请求体超过 %s 的上限")
	ErrBodyStalled  = model.Malformed("body_stalled", "the request's body stopped arriving", "请求体传输中断")
)

var statuses = map[model.Kind]int{
	model.KindInternal:     http.StatusInternalServerError,
	model.KindMalformed:    http.StatusBadRequest,
	model.KindInvalid:      http.StatusUnprocessableEntity,
	model.KindUnauthorized: http.StatusUnauthorized,
	model.KindForbidden:    http.StatusForbidden,
	model.KindNotFound:     http.StatusNotFound,
	model.KindConflict:     http.StatusConflict,
	model.KindTooLarge:     http.StatusRequestEntityTooLarge,
	model.KindTooMany:      http.StatusTooManyRequests,
	model.KindUnavailable:  http.StatusServiceUnavailable,
	model.KindWrongMethod:  http.StatusMethodNotAllowed,
}

// Problem is an error as RFC 9457 describes it.
type Problem struct {
	Status    int          `json:"status"`
	Title     string       `json:"title"`
	Code      string       `json:"code" doc:"Stable, for programs."`
	Detail    string       `json:"detail" doc:"In English, or in Chinese if Accept-Language starts with zh."`
	Errors    []FieldError `json:"errors,omitempty"`
	RequestID string       `json:"requestId"`
}

// FieldError says what is wrong with one field of the input.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

// ProblemOf notes that the request failed, and returns what its caller may be told.
func ProblemOf(request *model.Request, err error) Problem {
	failure := store.Explain(err)
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		failure = ErrBodyTooLarge.With(humanize.IBytes(uint64(tooLarge.Limit)))
	}
	request.Failure = failure
	status := statuses[failure.Kind]
	problem := Problem{Status: status, Title: http.StatusText(status), Code: failure.Code, Detail: failure.Message(request.Language), RequestID: request.ID}
	for _, part := range append([]*model.Error{failure}, failure.Parts...) {
		if part.Field != "" {
			problem.Errors = append(problem.Errors, FieldError{Field: part.Field, Message: part.Message(request.Language)})
		}
	}
	return problem
}

// Abort answers a request with an error.
func Abort(c *gin.Context, err error) {
	request := model.RequestOf(c.Request.Context())
	problem := ProblemOf(request, err)
	c.Abort()
	if c.Writer.Written() {
		return
	}
	if wait := request.Failure.RetryAfter; wait > 0 {
		c.Header("Retry-After", strconv.Itoa(int(math.Ceil(wait.Seconds()))))
	}
	if problem.Status == http.StatusUnauthorized {
		c.Header("WWW-Authenticate", "Bearer")
	}
	c.Header("Content-Type", ProblemType)
	c.Status(problem.Status)
	_ = json.NewEncoder(c.Writer).Encode(problem) // the client has gone
}
