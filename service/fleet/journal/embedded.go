package journal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/shirou/gopsutil/v4/disk"
)

// embedded is the in-process NATS server. It opens no port.
type embedded struct {
	dir    string
	log    *slog.Logger
	server atomic.Pointer[server.Server]
	// sound ends when a write to disk fails: the server then answers no write until it is restarted.
	sound context.Context
}

func (e *embedded) start() error {
	if err := os.MkdirAll(e.dir, 0o700); err != nil {
		return err
	}
	s, err := server.NewServer(&server.Options{
		DontListen: true, NoSigs: true,
		JetStream: true, StoreDir: e.dir, DisableJetStreamBanner: true,
		SyncAlways: true,
		// The stream has its own limit. A server limit below that would keep the stream from loading.
		JetStreamMaxStore: 1 << 60,
		MaxPending:        256 << 20,
		WriteDeadline:     time.Minute,
	})
	if err != nil {
		return err
	}
	logger := &serverLog{log: e.log}
	e.sound, logger.broken = context.WithCancelCause(context.Background())
	s.SetLogger(logger, false, false)
	s.Start()
	if cause := logger.fatal.Load(); cause != nil || !s.ReadyForConnections(time.Minute) {
		s.Shutdown()
		if cause != nil {
			return fmt.Errorf("cannot use %s: %s", e.dir, *cause)
		}
		return errors.New("the in-process server did not start")
	}
	e.server.Store(s)
	return nil
}

func (e *embedded) stop() {
	if s := e.server.Load(); s != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
}

// InProcessConn lets the client reconnect to whichever server runs now.
func (e *embedded) InProcessConn() (net.Conn, error) { return e.server.Load().InProcessConn() }

// free returns the bytes left on the journal's disk.
func (e *embedded) free() (int64, error) {
	u, err := disk.Usage(e.dir)
	if err != nil {
		return 0, fmt.Errorf("measure the disk of %s: %w", e.dir, err)
	}
	return int64(u.Free), nil
}

// serverLog passes on what an operator should see of the server's log.
type serverLog struct {
	log    *slog.Logger
	fatal  atomic.Pointer[string]
	broken context.CancelCauseFunc
}

func (*serverLog) Noticef(string, ...any) {}
func (*serverLog) Debugf(string, ...any)  {}
func (*serverLog) Tracef(string, ...any)  {}

func (l *serverLog) Warnf(format string, v ...any) {
	l.log.Debug("journal store", "message", fmt.Sprintf(format, v...))
}

func (l *serverLog) Errorf(format string, v ...any) {
	message := fmt.Sprintf(format, v...)
	l.log.Error("journal store", "message", message)
	if strings.Contains(format, "critical write error") { // the server tells of it in no other way
		l.broken(errors.New(message))
	}
}

func (l *serverLog) Fatalf(format string, v ...any) {
	cause := fmt.Sprintf(format, v...)
	l.fatal.Store(&cause)
}
