//go:build !unix

package mqtt

import "math"

func openFileLimit() int { return math.MaxInt32 }

// writeNow writes nothing where a write cannot be tried without waiting: all goes through the backlog.
func writeNow(uintptr, []byte) int { return 0 }

func (c *conn) readPlain() { c.readStream() }
