package apitest

import (
	"net"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Tests use ports below the range that the system hands to outgoing connections, and above 10080, the highest
// that browsers refuse to open. Test processes run side by side, so each takes whole blocks, and marks a
// block as its own by listening on its first port.
const firstPort, lastPort, blockSize = 11_000, 32_000, 100

var ports struct {
	sync.Mutex
	used   int            // how many have been given out or passed over
	claims []net.Listener // open until the process ends
}

// FreeAddress returns a loopback address that nothing listens on, and that no other test will be given.
func FreeAddress(t testing.TB) string {
	ports.Lock()
	defer ports.Unlock()
	for firstPort+ports.used < lastPort {
		address, startsBlock := "127.0.0.1:"+strconv.Itoa(firstPort+ports.used), ports.used%blockSize == 0
		listener, err := net.Listen("tcp", address)
		ports.used++
		switch {
		case startsBlock && err != nil:
			ports.used += blockSize - 1
		case startsBlock:
			ports.claims = append(ports.claims, listener)
		case err == nil:
			require.NoError(t, listener.Close())
			return address
		}
	}
	t.Fatal("no port is free")
	return ""
}
