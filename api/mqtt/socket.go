package mqtt

import (
	"errors"
	"net"
	"sync"
	"syscall"
	"time"
)

const (
	// sendBuffer bounds what the kernel holds for a client that does not read.
	sendBuffer   = 64 << 10
	stallTimeout = 10 * time.Second
	lastWords    = time.Second // how long a closing socket may take over its backlog
)

var errBacklogFull = errors.New("the client does not read what it is sent")

// socket is a TCP connection whose Write never blocks, so that one goroutine can ack a whole batch.
// What the kernel does not take at once goes to a backlog, which a goroutine of its own works off.
// TLS runs on top of it.
type socket struct {
	net.Conn
	raw   syscall.RawConn
	early []byte // read along with a PROXY header, and not yet passed on

	mu         sync.Mutex
	fd         uintptr // valid while err is nil; writing to it spares each ack the locks of net.Conn
	backlog    []byte
	maxBacklog int
	flushing   sync.WaitGroup
	busy       bool // the flushing goroutine runs
	err        error
}

func (s *socket) Read(p []byte) (int, error) {
	if len(s.early) == 0 {
		return s.Conn.Read(p)
	}
	n := copy(p, s.early)
	if s.early = s.early[n:]; len(s.early) == 0 {
		s.early = nil
	}
	return n, nil
}

func (s *socket) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	rest := p
	if s.err == nil && !s.busy {
		if rest = p[writeNow(s.fd, p):]; len(rest) == 0 {
			return len(p), nil
		}
		s.busy = true
		s.flushing.Go(s.flush)
	}
	if s.err == nil && len(s.backlog)+len(rest) > s.maxBacklog {
		s.fail(errBacklogFull)
	}
	if s.err != nil {
		return 0, s.err
	}
	s.backlog = append(s.backlog, rest...)
	return len(p), nil
}

func (s *socket) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(s.backlog) > 0 && s.err == nil {
		part := s.backlog[:min(len(s.backlog), sendBuffer)]
		s.backlog = s.backlog[len(part):]
		s.mu.Unlock()
		_ = s.Conn.SetWriteDeadline(time.Now().Add(stallTimeout))
		_, err := s.Conn.Write(part)
		s.mu.Lock()
		if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
			err = errBacklogFull
		}
		if err != nil {
			s.fail(err)
		}
	}
	_ = s.Conn.SetWriteDeadline(time.Time{})
	s.backlog, s.busy = nil, false
}

func (s *socket) fail(err error) {
	s.err, s.backlog = err, nil
	s.interrupt()
}

// interrupt makes every read fail from now on. Unlike Close it is safe from any goroutine,
// the reading one too, and lets the last acks out.
func (s *socket) interrupt() { _ = s.SetReadDeadline(time.Unix(1, 0)) }

func (s *socket) stalled() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return errors.Is(s.err, errBacklogFull)
}

// Close gives the backlog a moment. No Write may run beside it.
func (s *socket) Close() error {
	s.mu.Lock()
	busy := s.busy
	s.mu.Unlock()
	if busy {
		defer time.AfterFunc(lastWords, func() { _ = s.release() }).Stop()
		s.flushing.Wait()
	}
	return s.release()
}

// release gives the descriptor back, which the next connection may then be given.
func (s *socket) release() error {
	s.mu.Lock()
	s.err = net.ErrClosed
	s.mu.Unlock()
	return s.Conn.Close()
}

// SetWriteDeadline does nothing, since no Write waits. TLS would use it to cut off the backlog when it closes.
func (*socket) SetWriteDeadline(time.Time) error { return nil }
