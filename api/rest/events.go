package rest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"

	"odograph/middleware"
	"odograph/model"
)

const (
	eventsType   = "text/event-stream"
	recheckEvery = 500 * time.Millisecond
	heartbeat    = 15 * time.Second // keeps proxies from closing a quiet stream
)

var errTooManyStreams = model.TooMany("too_many_streams",
	"you have %d event streams open, which is the most (http.max_streams); close one first", "您已打开 %d 个事件流，达到上限（http.max_streams），请先关闭一个").After(heartbeat)

// openStreams counts each caller's streams on this node.
type openStreams struct {
	limit int
	mu    sync.Mutex
	of    map[string]int
}

func (o *openStreams) open(caller string) (allowed bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if allowed = o.of[caller] < o.limit; allowed {
		o.of[caller]++
	}
	return allowed
}

func (o *openStreams) close(caller string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.of[caller]--; o.of[caller] == 0 {
		delete(o.of, caller)
	}
}

// Send puts an event on a stream. Data that is []byte is taken to be JSON already, on one line.
type Send func(event string, data any) error

// Events adds a GET operation that sends server-sent events of the shape Out until handle returns.
// The caller's rights are checked again before each event. When they have changed, the stream sends
// `changed` and handle starts again with the new ones; when they are gone, it sends `ended` with a problem.
func Events[In, Out any](api *API, op model.Operation, handle func(context.Context, *In, Send) error) {
	declared := api.declare(route{op: &op}, http.StatusOK, contentOf[Out](api, eventsType, op.ID+"Event"))
	serve(api, declared, func(ctx context.Context, c *gin.Context, in *In) error {
		s := &stream{api: api, op: &op, c: c, request: model.RequestOf(ctx)}
		caller := middleware.CallerKey(s.request)
		if !api.streams.open(caller) {
			return errTooManyStreams.With(api.streams.limit)
		}
		defer api.streams.close(caller)
		for {
			changed, err := s.run(ctx, func(ctx context.Context, send Send) error { return handle(ctx, in, send) })
			switch {
			case err != nil && !c.Writer.Written():
				return err
			case err != nil && ctx.Err() == nil:
				_ = s.write(frame("ended", middleware.ProblemOf(s.request, err)))
				return nil
			case !changed || s.write(frame("changed", None{})) != nil:
				return nil
			}
		}
	})
}

type stream struct {
	api     *API
	op      *model.Operation
	c       *gin.Context
	request *model.Request
	wrote   time.Time
}

// run relays the handler's events until it returns, the server stops, or the caller's rights change.
func (s *stream) run(ctx context.Context, handle func(context.Context, Send) error) (changed bool, err error) {
	request := *s.request
	handling, cancel := context.WithCancel(model.WithRequest(ctx, &request))
	events, done := make(chan []byte), make(chan error, 1)
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("panic: %v", cause)
			}
		}()
		done <- handle(handling, func(event string, data any) error {
			select {
			case events <- frame(event, data):
				return nil
			case <-handling.Done():
				return handling.Err()
			}
		})
	}()
	defer func() { cancel(); <-done }()
	ticker := time.NewTicker(recheckEvery)
	defer ticker.Stop()
	for {
		var event []byte
		select {
		case err := <-done:
			return false, err
		case <-s.api.stopping:
			return false, nil
		case event = <-events:
		case <-ticker.C:
			if time.Since(s.wrote) > heartbeat {
				event = []byte(":\n\n")
			}
		}
		if changed, err := s.recheck(ctx); changed || err != nil {
			return changed, err
		}
		if event != nil && s.write(event) != nil {
			return false, nil
		}
	}
}

func (s *stream) recheck(ctx context.Context) (changed bool, err error) {
	before := s.request.Caller
	now, err := s.api.guards.Recheck(ctx, s.c, s.op)
	if err != nil || now == before {
		return false, err
	}
	s.request.Caller = now
	sameScope := func(a, b model.Scope) bool { return a.Key() == b.Key() }
	return !bytes.Equal(now.Me, before.Me) || !maps.EqualFunc(now.Grants, before.Grants, sameScope), nil
}

func (s *stream) write(event []byte) error {
	if !s.c.Writer.Written() {
		s.c.Header("Content-Type", eventsType)
		s.c.Header("X-Accel-Buffering", "no")
	}
	s.wrote = time.Now()
	_, err := timedWriter{s.c.Writer}.Write(event)
	return err
}

func frame(event string, data any) []byte {
	encoded, ready := data.([]byte)
	if !ready {
		encoded, _ = json.Marshal(data) // an event is one of the API's own types
	}
	return fmt.Appendf(nil, "event: %s\ndata: %s\n\n", event, encoded)
}
