package cache

import (
	"context"
	"crypto/rand"
	"fmt"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/alicebob/miniredis/v2"
	"github.com/redis/go-redis/v9"
)

// maxEmbeddedKeys bounds what is cached in the in-process Redis, which sorts all its keys at every tick
// and answers nothing meanwhile. Past it, vehicles are read from the tiers behind.
const maxEmbeddedKeys = 20_000

// embeddedServer is a Redis inside this process, on a loopback port behind a random password.
type embeddedServer struct {
	server *miniredis.Miniredis
	client *redis.Client
	full   atomic.Bool
}

// full tells whether Redis should be spared a value that can be read elsewhere.
func (c *Client) full() bool { return c.embedded != nil && c.embedded.full.Load() }

func startEmbedded(ctx context.Context, workers *sync.WaitGroup, hook redis.Hook) (*embeddedServer, error) {
	password := rand.Text()
	server := miniredis.NewMiniRedis()
	server.RequireAuth(password)
	if err := server.StartAddr("127.0.0.1:0"); err != nil {
		return nil, fmt.Errorf("starting the in-process Redis: %w", err)
	}
	e := &embeddedServer{server: server, client: redis.NewClient(&redis.Options{
		Addr: server.Addr(), Password: password, Protocol: 2, DisableIdentity: true,
		MaxRetries: -1, ReadTimeout: time.Minute, WriteTimeout: time.Minute,
	})}
	e.client.AddHook(hook)
	workers.Go(func() { e.tick(ctx) })
	return e, nil
}

// tick moves the server's time, which stands still by itself, until ctx ends.
func (e *embeddedServer) tick(ctx context.Context) {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case now := <-ticker.C:
			e.server.FastForward(now.Sub(last))
			e.dropKeyNames()
			e.full.Store(e.client.DBSize(ctx).Val() >= maxEmbeddedKeys)
			last = now
		case <-ctx.Done():
			_ = e.client.Close()
			e.server.Close()
			return
		}
	}
}

// dropKeyNames empties the table in which miniredis keeps every key name ever used. It serves
// only WATCH, which nothing here sends, and miniredis has no call to clear it.
func (e *embeddedServer) dropKeyNames() {
	names := reflect.ValueOf(e.server.DB(0)).Elem().FieldByName("keyVersion")
	e.server.Lock()
	defer e.server.Unlock()
	clear(*(*map[string]uint)(names.Addr().UnsafePointer()))
}
