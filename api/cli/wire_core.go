package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/redis/go-redis/v9/logging"

	"odograph/api"
	"odograph/api/admin"
	"odograph/api/rest"
	"odograph/cache"
	"odograph/middleware"
	"odograph/model"
	"odograph/service/admin/auth"
	"odograph/service/audit"
	"odograph/service/fleet/transfer"
	"odograph/service/notify"
	"odograph/service/store"
	"odograph/web"
)

// The breaker reports a failing Redis once; the client would print each failed dial.
func init() { logging.Disable() }

// claimDataDir keeps a second process off the folder, and finds the node's name.
func (n *Node) claimDataDir(context.Context) error {
	if err := os.MkdirAll(n.cfg.Data.Dir, 0o700); err != nil {
		return fmt.Errorf("data.dir: %w", err)
	}
	lock := flock.New(filepath.Join(n.cfg.Data.Dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return fmt.Errorf("data.dir: %w", err)
	}
	if !locked {
		return fmt.Errorf("data.dir: another odograph is using %s", n.cfg.Data.Dir)
	}
	n.onStop(func() { _ = lock.Unlock() })
	if n.name = model.Clip(n.cfg.Node.Name, 64); n.name != "" {
		return nil
	}
	file := filepath.Join(n.cfg.Data.Dir, "node")
	name, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(name) == 0 {
		host, _ := os.Hostname()
		name = []byte(strings.ToLower(model.Clip(host, 40) + "-" + rand.Text()[:4]))
		err = os.WriteFile(file, name, 0o600)
	}
	n.name = strings.TrimSpace(string(name))
	return err
}

// openStores is all that the commands which only touch the database need.
func (n *Node) openStores(ctx context.Context) (err error) {
	if n.cache, err = cache.Open(ctx, n.cfg.Redis, n.log); err != nil {
		return err
	}
	n.onStop(n.cache.Close)
	if n.db, err = store.Open(ctx, n.cfg, n.cache, n.clock, n.log); err != nil {
		return err
	}
	n.onStop(n.db.Close)
	if err := transfer.Settled(ctx, n.db); err != nil {
		return err
	}
	n.auth, err = auth.New(ctx, n.db, n.cache, n.cfg.Auth, n.permissions, n.clock, n.log)
	return err
}

func (n *Node) claimRedis(ctx context.Context) (err error) {
	if n.installation, err = n.db.Constant(ctx, "installation", rand.Text()); err != nil {
		return err
	}
	return n.cache.Claim(ctx, n.installation)
}

func (n *Node) wireCore(ctx context.Context) error {
	n.announceStores()
	if err := n.auth.Warm(ctx); err != nil {
		return err
	}
	password, err := n.auth.CreateFirstUser(ctx)
	if err != nil {
		return err
	}
	if password != "" {
		fmt.Fprintf(n.env.Out, "Sign in as %s with the password %s (shown only this once)\n", auth.FirstUser, password)
	}
	if err := n.ensureSMSSecret(ctx); err != nil {
		return err
	}
	n.trail, n.notify = audit.NewTrail(n.db, n.auth.Depts, n.log, n.name), notify.New(n.cfg, n.clock)
	n.tileURL = func(context.Context) string { return "" }
	console := web.Handler(func(ctx context.Context) string { return n.tileURL(ctx) })
	if n.front.router, err = api.NewRouter(n.cfg.HTTP.TrustedProxies, console, n.trail, n.log); err != nil {
		return err
	}
	guards := middleware.NewGuards(n.auth, n.trail, n.db, n.cache, n.cfg.HTTP.RateLimit)
	n.metrics.MustRegister(guards.Requests)
	n.api = rest.New(n.front.router, guards, n.permissions, version(), n.cfg.HTTP.MaxStreams, n.stopping)
	admin.RegisterAuth(n.api, n.auth, admin.SignInOptions{Captcha: n.cfg.Auth.Captcha, SMS: n.notify.SMSEnabled()})
	admin.RegisterTokens(n.api, n.auth)
	n.check(failsWith(cache.ErrDown, n.cache.Down))
	n.check(failsWith(model.ErrDatabaseDown, n.db.Down))
	n.run("database check", n.db.Watch)
	return nil
}

// ensureSMSSecret gives an installation that sends SMS without sms.webhook_secret a lasting secret of its own.
func (n *Node) ensureSMSSecret(ctx context.Context) (err error) {
	sms, proposed := &n.cfg.SMS, rand.Text()
	if sms.WebhookURL == "" || sms.WebhookSecret != "" {
		return nil
	}
	if sms.WebhookSecret, err = n.db.Constant(ctx, "key.sms", proposed); err == nil && sms.WebhookSecret == proposed {
		fmt.Fprintf(n.env.Out, "Posts to sms.webhook_url are signed with the secret %s (shown only this once)\n", proposed)
	}
	return err
}

// open lets the goroutines start and the requests in.
func (n *Node) open(context.Context) error {
	api.RegisterStatus(n.api, n.checks, n.ready.Load)
	n.run("outbox", n.db.Relay)
	close(n.wired)
	n.front.open.Store(true)
	n.ready.Store(true)
	n.onStop(n.front.drain)
	return nil
}

func (n *Node) announceStores() {
	pick := func(named bool, outside, embedded string) string {
		if named {
			return outside
		}
		return embedded
	}
	n.log.Info("starting", "version", version(), "node", n.name, "data", n.cfg.Data.Dir,
		"database", pick(n.db.MySQL, "MySQL", "embedded SQLite"),
		"redis", pick(!n.cache.Embedded(), n.cfg.Redis.Mode, "in-process"),
		"journal", pick(n.cfg.NATS.URL != "", "NATS", "in-process"))
}

func failsWith(problem *model.Error, failing func() bool) model.HealthCheck {
	return func(context.Context, *model.Health) *model.Error {
		if failing() {
			return problem
		}
		return nil
	}
}
