package history

import (
	"encoding/binary"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Debian's ClickHouse is too old to sync, so a stand-in gives the version.
func TestTablesSyncInsertsWhereClickHouseCan(t *testing.T) {
	for major, want := range map[int64]int32{18: 0, 25: 2} {
		var syncing atomic.Int32
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch query := r.URL.Query().Get("query"); {
			case strings.Contains(query, "version()"):
				_ = binary.Write(w, binary.LittleEndian, major)
			case strings.HasPrefix(query, "CREATE TABLE") && strings.Contains(query, " SETTINGS fsync_after_insert = 1"):
				syncing.Add(1)
			}
		}))
		t.Cleanup(server.Close)
		c, err := OpenClickHouse(t.Context(), server.URL+"/fleet")
		require.NoError(t, err)
		c.Close()
		assert.Equal(t, want, syncing.Load(), major)
		assert.Equal(t, want > 0, c.Synced(), major)
	}
}
