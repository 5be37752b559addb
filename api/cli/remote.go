package cli

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"odograph/api/rest"
	"odograph/middleware"
	"odograph/service/fleet/sim/link"
	"odograph/service/fleet/vehicle"
)

const (
	// patience is how long a client command bears with a server that has gone away, as in a restart.
	patience = time.Minute
	// requestTimeout leaves room for the import of a million vehicles.
	requestTimeout = 15 * time.Minute
	gatewayUser    = "gateway"
)

// serverFlags are those of every command that is a client of a running server.
type serverFlags struct {
	URL   string `default:"http://127.0.0.1:8000" env:"ODOGRAPH_URL" help:"The server's address, as in a browser."`
	MQTT  string `default:"127.0.0.1:1883" name:"mqtt" help:"Its MQTT endpoint: HOST:PORT, or mqtts://HOST:PORT for TLS."`
	Token string `env:"ODOGRAPH_TOKEN" help:"An API token, made in the console or by POST /api/v1/tokens."`
}

func (f serverFlags) broker() (link.Broker, error) {
	address, secure := strings.CutPrefix(f.MQTT, "mqtts://")
	broker := link.Broker{Addr: strings.TrimPrefix(strings.TrimPrefix(address, "mqtt://"), "tcp://")}
	_, port, _ := net.SplitHostPort(broker.Addr)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return broker, fmt.Errorf("--mqtt is %q; it must be HOST:PORT, such as 127.0.0.1:1883", f.MQTT)
	}
	if secure {
		broker.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	}
	return broker, nil
}

func (f serverFlags) server() (*remote, link.Broker, error) {
	broker, err := f.broker()
	if u, bad := url.Parse(f.URL); bad != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		err = errors.New("--url must start with http:// or https://, as in http://127.0.0.1:8000")
	} else if f.Token == "" {
		err = errors.New("--token is missing; make an API token in the console, and give it there or in ODOGRAPH_TOKEN")
	}
	return newRemote(f.URL, f.Token), broker, err
}

// remote calls a server's REST API.
type remote struct {
	base, token string
	http        *http.Client
}

func newRemote(address, token string) *remote {
	return &remote{
		base: strings.TrimSuffix(strings.TrimRight(address, "/"), rest.Prefix) + rest.Prefix, token: token,
		http: &http.Client{Timeout: requestTimeout, Transport: &http.Transport{Proxy: http.ProxyFromEnvironment}},
	}
}

func (r *remote) close() { r.http.CloseIdleConnections() }

// object is a JSON object to send.
type object = map[string]any

// refusal is a reply that is not a success.
type refusal struct {
	middleware.Problem
	request    string
	retryAfter time.Duration
}

func (e *refusal) Error() string {
	if e.Code == "" {
		return fmt.Sprintf("%s: status %d, and not from odograph; check --url", e.request, e.Status)
	}
	text := fmt.Sprintf("%s: %s", e.request, e.Detail)
	for _, field := range e.Errors {
		text += fmt.Sprintf("; %s: %s", field.Field, field.Message)
	}
	return text
}

func (r *remote) get(ctx context.Context, path string, reply any) error {
	return r.call(ctx, http.MethodGet, path, nil, reply)
}

func (r *remote) post(ctx context.Context, path string, body, reply any) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return r.call(ctx, http.MethodPost, path, data, reply)
}

// create posts a record and returns its id.
func (r *remote) create(ctx context.Context, path string, fields object) (id int64, err error) {
	var created struct{ ID int64 }
	err = r.post(ctx, path, fields, &created)
	return created.ID, err
}

// call waits out the rate limit and another's import. Both refuse a request before it has any effect.
func (r *remote) call(ctx context.Context, method, path string, body []byte, reply any) error {
	for giveUp := time.Now().Add(2 * patience); ; {
		err := r.try(ctx, method, path, body, reply)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || refused.Status != http.StatusTooManyRequests && refused.Code != "import_running" || time.Now().After(giveUp) {
			return err
		}
		if err := sleep(ctx, max(time.Second, refused.retryAfter)); err != nil {
			return err
		}
	}
}

func (r *remote) try(ctx context.Context, method, path string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, r.base+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	if r.token != "" {
		request.Header.Set("Authorization", "Bearer "+r.token)
	}
	if request.Header.Set("Content-Type", "application/json"); strings.HasPrefix(path, importPath) {
		request.Header.Set("Content-Type", "text/csv")
	}
	response, err := r.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	name := method + " " + request.URL.Path
	switch raw, wantsRaw := reply.(*[]byte); {
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case response.StatusCode >= http.StatusMultipleChoices:
		seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
		refused := &refusal{request: name, retryAfter: time.Duration(seconds) * time.Second}
		_ = json.Unmarshal(data, &refused.Problem) // a proxy's page leaves it blank
		refused.Status = response.StatusCode
		return refused
	case wantsRaw:
		*raw = data
	case reply != nil && json.Unmarshal(data, reply) != nil:
		return fmt.Errorf("%s: the reply is not from odograph; check --url", name)
	}
	return nil
}

const importPath = "/vehicles/import"

// register imports the vehicles of a CSV file that the server does not have, and leaves the others as they are.
func (r *remote) register(ctx context.Context, file []byte) (created int, err error) {
	var result vehicle.Import
	if err := r.call(ctx, http.MethodPost, importPath+"?wait=true&onlyNew=true", file, &result); err != nil {
		return 0, fmt.Errorf("registering the vehicles: %w", err)
	}
	if len(result.Errors) > 0 {
		return 0, fmt.Errorf("registering the vehicles: %s", result.Errors[0].Message)
	}
	return result.Created, nil
}

// explainGateway adds what to do about a refused gateway.
func explainGateway(err error) error {
	if errors.Is(err, link.ErrRefused) {
		return fmt.Errorf("%w; --token must be an API token with the permission telemetry:publish", err)
	}
	return err
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
