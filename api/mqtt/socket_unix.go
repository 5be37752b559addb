//go:build unix

package mqtt

import "syscall"

// attempt is one write that takes what fits. It keeps its callback so as not to allocate one each time.
type attempt struct {
	data    []byte
	written int
	call    func(fd uintptr) bool
}

// write leaves errors for the flushing goroutine to meet again.
func (a *attempt) write(raw syscall.RawConn, p []byte) int {
	if a.call == nil {
		a.call = func(fd uintptr) bool {
			a.written, _ = syscall.Write(int(fd), a.data)
			return true
		}
	}
	a.data, a.written = p, 0
	_ = raw.Write(a.call)
	a.data = nil
	return max(a.written, 0)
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
		n, err := syscall.Read(int(fd), *buffer)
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
