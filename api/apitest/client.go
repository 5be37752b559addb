package apitest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"odograph/api/rest"
)

var transport = &http.Transport{MaxIdleConnsPerHost: 64}

// Object is a JSON object to send.
type Object = map[string]any

// Client calls the REST API as one caller. Paths are below /api/v1.
type Client struct {
	Token string

	t      testing.TB
	url    string
	header http.Header
}

// Anonymous returns a client that is not signed in.
func (s *Server) Anonymous() *Client { return s.As("") }

// As returns a client with a login's or API token's text.
func (s *Server) As(token string) *Client {
	return &Client{Token: token, t: s.t, url: s.URL + rest.Prefix, header: http.Header{}}
}

// SignIn returns a client with a new login. With the captcha on, it returns nil.
func (s *Server) SignIn(username, password string) *Client {
	s.t.Helper()
	if s.Settings["auth.captcha"] != "false" {
		return nil
	}
	return s.As(s.Anonymous().Post("/auth/login", Object{"username": username, "password": password}).Text("token"))
}

// WithHeader returns a client that also sends the header.
func (c *Client) WithHeader(name, value string) *Client {
	with := *c
	with.header = c.header.Clone()
	with.header.Set(name, value)
	return &with
}

// For returns a client that reports to a subtest.
func (c *Client) For(t testing.TB) *Client {
	with := *c
	with.t = t
	return &with
}

// NewToken creates an API token with the permissions, and returns its text.
func (c *Client) NewToken(permissions ...string) string {
	c.t.Helper()
	return c.Post("/tokens", Object{"name": "test", "permissions": permissions}).Text("token")
}

// Get reads, and fails the test unless that succeeds. So do Post, Patch and Delete.
func (c *Client) Get(path string, args ...any) Reply {
	c.t.Helper()
	if len(args) > 0 {
		path = fmt.Sprintf(path, args...)
	}
	return c.Do(http.MethodGet, path, nil).OK()
}

// Post creates or acts.
func (c *Client) Post(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body).OK()
}

// Patch updates.
func (c *Client) Patch(path string, body any) Reply {
	c.t.Helper()
	return c.Do(http.MethodPatch, path, body).OK()
}

// Delete deletes.
func (c *Client) Delete(path string) Reply {
	c.t.Helper()
	return c.Do(http.MethodDelete, path, nil).OK()
}

// Do sends a request and returns the reply, whatever its status. A string, []byte or io.Reader is sent as it is, anything else as JSON.
func (c *Client) Do(method, path string, body any) Reply {
	c.t.Helper()
	reply, err := c.Try(method, path, body)
	require.NoError(c.t, err)
	return reply
}

// Try is Do that never fails the test, for other goroutines and for a server that may be down.
func (c *Client) Try(method, path string, body any) (Reply, error) {
	response, err := c.send(method, path, body)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: data, t: c.t, of: method + " " + path}, err
}

func (c *Client) send(method, path string, body any) (*http.Response, error) {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case io.Reader:
		content = body
	case string:
		content = bytes.NewBufferString(body)
	case []byte:
		content = bytes.NewReader(body)
	default:
		data, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(data)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, content)
	if err != nil {
		return nil, err
	}
	request.Header = c.header.Clone()
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	return (&http.Client{Transport: transport, Timeout: 5 * time.Minute}).Do(request)
}
