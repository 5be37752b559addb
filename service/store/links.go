package store

import (
	"context"
	"net"
	"sync"
	"syscall"
)

// links are the open connections to MySQL. A statement on one whose server froze or vanished would wait
// for as long as TCP does, up to a quarter of an hour, and hold up its request or its consumer.
type links struct{ open sync.Map }

// socket is what the driver needs to check an idle connection before it uses it.
type socket interface {
	net.Conn
	syscall.Conn
}

type link struct {
	socket
	among *links
}

func (l *link) Close() error {
	l.among.open.Delete(l)
	return l.socket.Close()
}

func (all *links) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	l := &link{conn.(socket), all}
	all.open.Store(l, nil)
	return l, nil
}

// cut fails every statement that is under way.
func (all *links) cut() {
	for l := range all.open.Range {
		_ = l.(*link).Close()
	}
}
