package history

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"odograph/model"
)

const (
	dialTimeout      = 3 * time.Second
	statementTimeout = time.Minute
	// idleLife is below the 3 s after which ClickHouse closes a connection, possibly under a request.
	idleLife = 2 * time.Second
	// maxConnections keeps several nodes under the 100 queries that ClickHouse runs at once.
	maxConnections = 16
)

// ErrClickHouseDown may be shown to anyone, so it names no address.
var ErrClickHouseDown = model.Unavailable("history_unavailable",
	"ClickHouse does not answer or refuses reports, so history waits in the journal; the server's log has the cause",
	"ClickHouse 无响应或拒绝写入，历史数据暂存于上报日志；原因见服务器日志")

var databaseName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// clickHouseClient speaks ClickHouse's HTTP interface. The password travels in a header, so no error holds it.
type clickHouseClient struct {
	http     *http.Client
	server   string // scheme://host:port
	user     *url.Userinfo
	database string // safe to put in a statement
}

func newClickHouseClient(address string) (*clickHouseClient, error) {
	u, err := url.Parse(address) // its error would quote the password
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || !databaseName.MatchString(strings.Trim(u.Path, "/")) {
		return nil, errors.New("it must look like http://user:password@host:8123/database, with signs such as / # ? in the password percent-encoded")
	}
	transport := &http.Transport{
		DialContext: (&net.Dialer{Timeout: dialTimeout}).DialContext, DisableCompression: true,
		IdleConnTimeout: idleLife, MaxConnsPerHost: maxConnections, MaxIdleConnsPerHost: maxConnections,
	}
	// A redirect would turn an insert into a GET without its rows, which may well succeed.
	client := &http.Client{Transport: transport, Timeout: statementTimeout, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return &clickHouseClient{http: client, server: u.Scheme + "://" + u.Host, user: u.User, database: strings.Trim(u.Path, "/")}, nil
}

// refusal is ClickHouse's own error message.
type refusal string

func (r refusal) Error() string { return "ClickHouse says: " + string(r) }

// send runs a statement, in which {db} stands for the database, with the rows of an INSERT.
func (c *clickHouseClient) send(ctx context.Context, statement string, rows []byte) ([]byte, error) {
	// Without waiting for the end, a failure half-way would come with status 200.
	query := url.Values{"query": {strings.ReplaceAll(statement, "{db}", "`"+c.database+"`")}, "wait_end_of_query": {"1"}, "buffer_size": {"16777216"}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.server+"/?"+query.Encode(), bytes.NewReader(rows))
	if err != nil {
		return nil, err
	}
	if c.user != nil {
		password, _ := c.user.Password()
		request.SetBasicAuth(cmp.Or(c.user.Username(), "default"), password)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unanswered(ctx, errors.Unwrap(err)) // the wrapping repeats the whole statement
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, unanswered(ctx, err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(model.Clip(cmp.Or(strings.TrimSpace(string(reply)), response.Status), 400))
	}
	return reply, nil
}

// insert takes only ClickHouse's empty reply for success: a proxy's page of apology may come with status 200.
func (c *clickHouseClient) insert(ctx context.Context, statement string, rows []byte) error {
	reply, err := c.send(ctx, statement, rows)
	if len(reply) > 0 {
		return refusal(model.Clip(string(reply), 400))
	}
	return err
}

func unanswered(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return ErrClickHouseDown.Because(cause)
}

func (c *clickHouseClient) exec(ctx context.Context, format string, args ...any) error {
	_, err := c.send(ctx, fmt.Sprintf(format, args...), nil)
	return err
}

// integers returns all values of a query whose columns are Int64, row after row.
func (c *clickHouseClient) integers(ctx context.Context, format string, args ...any) ([]int64, error) {
	reply, err := c.send(ctx, fmt.Sprintf(format, args...)+" FORMAT RowBinary", nil)
	if err != nil {
		return nil, err
	}
	values := make([]int64, len(reply)/8)
	_, err = binary.Decode(reply, binary.LittleEndian, values)
	return values, err
}

// integer returns the first value of a query, or 0 if it has no rows.
func (c *clickHouseClient) integer(ctx context.Context, format string, args ...any) (int64, error) {
	values, err := c.integers(ctx, format, args...)
	if len(values) == 0 {
		return 0, err
	}
	return values[0], err
}

// text returns the one value of a query, or "" if it has no rows.
func (c *clickHouseClient) text(ctx context.Context, format string, args ...any) (string, error) {
	reply, err := c.send(ctx, fmt.Sprintf(format, args...)+" FORMAT TabSeparatedRaw", nil)
	return strings.TrimSuffix(string(reply), "\n"), err
}
