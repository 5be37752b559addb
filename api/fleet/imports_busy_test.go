package fleet_test

import (
	"bufio"
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"odograph/api/apitest"
)

func TestAStalledUploadHoldsUpNoOtherImport(t *testing.T) {
	t.Parallel()
	s := apitest.Start(t)
	const start, rest = "vin\n", "SLOW-1\n"
	slow, err := net.Dial("tcp", s.Settings["http.listen"])
	require.NoError(t, err)
	defer slow.Close()
	replies := bufio.NewReader(slow)
	status := func() int {
		reply, err := http.ReadResponse(replies, nil)
		require.NoError(t, err)
		defer reply.Body.Close()
		return reply.StatusCode
	}
	fmt.Fprintf(slow, "POST /api/v1/vehicles/import?wait=true HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer %s\r\n"+
		"Expect: 100-continue\r\nContent-Length: %d\r\n\r\n", s.Admin.Token, len(start+rest))
	require.Equal(t, http.StatusContinue, status(), "the server has begun to read the file")
	fmt.Fprint(slow, start)

	require.EqualValues(t, 1, importFile(s.Admin, "", "vin\nQUICK-1\n").Int("created"))
	fmt.Fprint(slow, rest)
	require.Equal(t, http.StatusOK, status())
	s.Admin.Get("/vehicles/SLOW-1")
}
