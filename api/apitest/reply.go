package apitest

import (
	"bufio"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Reply is an answer. Its readers take a path such as "items.0.name", and fail the test if that has another type.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte

	t  testing.TB
	of string
}

// OK fails the test unless the request succeeded.
func (r Reply) OK() Reply {
	r.t.Helper()
	require.Less(r.t, r.Status, http.StatusMultipleChoices, "%s: %s", r.of, r.Body)
	return r
}

// Refused fails the test unless the reply is a problem with this status and code.
func (r Reply) Refused(status int, code string) Reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s: %s", r.of, r.Body)
	require.Equal(r.t, code, r.Text("code"), "%s: %s", r.of, r.Body)
	return r
}

// Decode reads the body into a value.
func (r Reply) Decode(into any) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.Body, into), "%s: %s", r.of, r.Body)
}

// At returns the value at a path, or nil. A * in the path collects from every item of an array.
func (r Reply) At(path string) any {
	r.t.Helper()
	var value any
	r.Decode(&value)
	return walk(value, strings.FieldsFunc(path, func(c rune) bool { return c == '.' }))
}

func walk(value any, path []string) any {
	if len(path) == 0 {
		return value
	}
	items, isArray := value.([]any)
	if !isArray {
		fields, _ := value.(map[string]any)
		return walk(fields[path[0]], path[1:])
	}
	if path[0] == "*" {
		collected := []any{}
		for _, item := range items {
			collected = append(collected, walk(item, path[1:]))
		}
		return collected
	}
	if i, err := strconv.Atoi(path[0]); err == nil && i < len(items) {
		return walk(items[i], path[1:])
	}
	return nil
}

func typed[T any](r Reply, path string) T {
	r.t.Helper()
	value, ok := r.At(path).(T)
	require.True(r.t, ok, "%s: %s is not a %T in %s", r.of, path, value, r.Body)
	return value
}

// Text returns a string.
func (r Reply) Text(path string) string { r.t.Helper(); return typed[string](r, path) }

// Float returns a number.
func (r Reply) Float(path string) float64 { r.t.Helper(); return typed[float64](r, path) }

// Int returns a whole number.
func (r Reply) Int(path string) int64 { r.t.Helper(); return int64(r.Float(path)) }

// Bool returns a boolean.
func (r Reply) Bool(path string) bool { r.t.Helper(); return typed[bool](r, path) }

// List returns an array.
func (r Reply) List(path string) []any { r.t.Helper(); return typed[[]any](r, path) }

// ID returns the id of what was created.
func (r Reply) ID() int64 { r.t.Helper(); return r.Int("id") }

// Path returns where the created record is, in a collection such as "/users".
func (r Reply) Path(collection string) string {
	r.t.Helper()
	return collection + "/" + strconv.FormatInt(r.ID(), 10)
}

// Stream is an open stream of server-sent events.
type Stream struct {
	t      testing.TB
	events chan Reply
}

// Stream opens one, until the test ends.
func (c *Client) Stream(path string) *Stream {
	c.t.Helper()
	response, err := c.WithHeader("Accept", "text/event-stream").send(http.MethodGet, path, nil) //nolint:bodyclose // the reader below closes it
	require.NoError(c.t, err)
	require.Equal(c.t, http.StatusOK, response.StatusCode, path)
	s := &Stream{t: c.t, events: make(chan Reply, 1000)}
	go func() {
		defer close(s.events)
		defer response.Body.Close()
		lines := bufio.NewScanner(response.Body)
		lines.Buffer(nil, 16<<20)
		for name := ""; lines.Scan(); {
			if rest, ok := strings.CutPrefix(lines.Text(), "event: "); ok {
				name = rest
			} else if data, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
				s.events <- Reply{Body: []byte(data), t: c.t, of: name}
			}
		}
	}()
	return s
}

// Next returns the data of the next event with that name, passing over others.
func (s *Stream) Next(name string) Reply {
	s.t.Helper()
	for timeout := time.After(time.Minute); ; {
		select {
		case event, open := <-s.events:
			require.True(s.t, open, "the stream closed without the event %s", name)
			if event.of == name {
				return event
			}
		case <-timeout:
			s.t.Fatalf("gave up waiting for the event %s", name)
		}
	}
}
