package fleet_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestSecondImportIsRefusedBeforeItsFileIsRead(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	const file = "vin\nVAN-1\n"
	// The server answers 100 when it starts to read the file.
	announce := func() (io.Writer, func() int) {
		conn, err := net.Dial("tcp", s.Settings["http.listen"])
		require.NoError(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		fmt.Fprintf(conn, "POST /api/v1/vehicles/import?wait=true HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n"+
			"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", s.Admin.Token, len(file))
		replies := bufio.NewReader(conn)
		return conn, func() int {
			reply, err := http.ReadResponse(replies, nil)
			require.NoError(t, err)
			defer reply.Body.Close()
			return reply.StatusCode
		}
	}
	first, firstStatus := announce()
	require.Equal(t, http.StatusContinue, firstStatus())
	_, secondStatus := announce()
	require.Equal(t, http.StatusConflict, secondStatus())
	fmt.Fprint(first, file)
	require.Equal(t, http.StatusOK, firstStatus())
	s.Admin.Get("/vehicles/VAN-1")
}
