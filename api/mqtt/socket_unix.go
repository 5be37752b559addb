//go:build unix

package mqtt

import (
	"math"
	"syscall"
)

func openFileLimit() int {
	limit := syscall.Rlimit{Cur: math.MaxInt32}
	_ = syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
	return int(min(limit.Cur, math.MaxInt32))
}

// writeNow writes what the kernel takes at once, and leaves errors for the flushing goroutine to meet again.
func writeNow(fd uintptr, p []byte) int {
	n, _ := sysWrite(fd, p)
	return max(n, 0)
}

// readPlain reads an unencrypted connection until it ends, and holds a buffer only while there is data.
func (c *conn) readPlain() { _ = c.socket.raw.Read(c.readReady) }

// readReady returns false to be called again when more arrives.
//
// A read that leaves room in the buffer has emptied the socket, so it need not be followed by one
// that only says so. It can hide the end of the stream, though. That is safe when an ack is to
// follow, since writing to a client that has gone brings a reset, which is another event.
func (c *conn) readReady(fd uintptr) (done bool) {
	for c.awaitRoom() {
		pool, size := &c.server.smallBuffers, smallBuffer
		if c.bulky {
			pool, size = &c.server.largeBuffers, largeBuffer
		}
		buffer := pool.Get().(*[]byte)
		n, err := sysRead(fd, *buffer)
		acking := n > 0 && c.feed((*buffer)[:n])
		pool.Put(buffer)
		c.bulky = n >= smallBuffer
		switch errno, _ := err.(syscall.Errno); { //nolint:errorlint // the system call's own result
		case errno == syscall.EINTR:
		case errno == syscall.EAGAIN, acking && n < size:
			return false
		case n <= 0:
			return true
		}
	}
	return true
}
