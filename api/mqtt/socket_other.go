//go:build !unix

package mqtt

import "syscall"

// attempt writes nothing where a write cannot be tried without waiting: all goes through the backlog.
type attempt struct{}

func (attempt) write(syscall.RawConn, []byte) int { return 0 }

func (c *conn) readPlain() { c.readStream() }
