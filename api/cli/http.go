package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/gin-gonic/gin"

	"odograph/api"
	"odograph/middleware"
	"odograph/model"
)

const requestDrain = 10 * time.Second

// front is the HTTP port. It listens from the start, and answers 503 until the node is built.
type front struct {
	server *http.Server
	router *gin.Engine
	open   atomic.Bool
}

func (f *front) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if f.open.Load() {
		f.router.ServeHTTP(w, r)
		return
	}
	w.Header().Set("Content-Type", middleware.ProblemType)
	w.WriteHeader(http.StatusServiceUnavailable)
	_ = json.NewEncoder(w).Encode(middleware.ProblemOf(&model.Request{}, api.ErrNotReady))
}

// drain gives the requests under way some time to finish.
func (f *front) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), requestDrain)
	defer cancel()
	if f.server.Shutdown(ctx) != nil {
		_ = f.server.Close()
	}
}

func (n *Node) listenHTTP(context.Context) error {
	cfg := n.cfg.HTTP
	secure, err := n.serverTLS("http", cfg.TLSCert, cfg.TLSKey)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler: &n.front, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
		ErrorLog: slog.NewLogLogger(n.log.Handler(), slog.LevelDebug), TLSConfig: secure,
	}
	serve, scheme := server.Serve, "http://"
	if secure != nil {
		serve, scheme = func(l net.Listener) error { return server.ServeTLS(l, "", "") }, "https://"
	}
	listener, err := net.Listen("tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("http.listen: %w", err)
	}
	n.front.server, n.URL = server, scheme+listener.Addr().String()
	served := make(chan struct{})
	go func() {
		defer close(served)
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			n.fail(fmt.Errorf("http: %w", err))
		}
	}()
	n.onStop(func() {
		_ = server.Close()
		<-served
	})
	return nil
}
