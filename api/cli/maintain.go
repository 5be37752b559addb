package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"odograph/model"
)

type migrateCommand struct{ settingsFlag }

func (c migrateCommand) Run(ctx context.Context, env Env) error {
	makeFolder := func(cfg model.Config) error {
		if err := os.MkdirAll(cfg.Data.Dir, 0o700); err != nil {
			return fmt.Errorf("data.dir: %w", err)
		}
		return nil
	}
	return c.withStores(ctx, env, makeFolder, func(*Node) error {
		fmt.Fprintln(env.Out, "the database is up to date")
		return nil
	})
}

type resetPasswordCommand struct {
	settingsFlag
	User string `arg:"" help:"The user's name."`
}

func (resetPasswordCommand) Help() string {
	return `Run it with the server's settings and in its working folder; the server may keep running. It also lifts a lock after wrong passwords. For example:

	odograph reset-password admin`
}

func (c resetPasswordCommand) Run(ctx context.Context, env Env) error {
	return c.withStores(ctx, env, needInstallation, func(n *Node) error {
		password, err := n.auth.ResetPassword(ctx, c.User)
		if err == nil {
			fmt.Fprintln(env.Out, password)
		}
		return err
	})
}

type loginCommand struct {
	settingsFlag
	User string `arg:"" help:"The user's name."`
}

func (loginCommand) Help() string {
	return `Run it with the server's settings and in its working folder; the server may keep running. The login is listed, logged and ended like any other. Use it to make the first API token without a browser:

	LOGIN=$(odograph login admin)
	curl -H "Authorization: Bearer $LOGIN" http://127.0.0.1:8000/api/v1/tokens -d '{"name":"reports","permissions":["vehicle:list"]}'`
}

func (c loginCommand) Run(ctx context.Context, env Env) error {
	return c.withStores(ctx, env, needInstallation, func(n *Node) error {
		ticket, err := n.auth.SignInAs(ctx, c.User)
		if err == nil {
			fmt.Fprintln(env.Out, ticket.Token)
		}
		return err
	})
}

// needInstallation keeps a command that was run in the wrong folder from making an empty database there.
func needInstallation(cfg model.Config) error {
	if _, err := os.Stat(filepath.Join(cfg.Data.Dir, "odograph.db")); err != nil && cfg.MySQL.DSN == "" {
		return fmt.Errorf("data.dir: there is no installation here; use the server's settings and working folder: %w", err)
	}
	return nil
}

// withStores opens the database and Redis beside a server that may be running.
func (f settingsFlag) withStores(ctx context.Context, env Env, first func(model.Config) error, work func(*Node) error) error {
	cfg, err := f.load(env)
	if err != nil {
		return err
	}
	if err := first(cfg); err != nil {
		return err
	}
	n := newNode(cfg, time.Now, env)
	defer n.Stop()
	if err := n.openStores(ctx); err != nil {
		return err
	}
	return work(n)
}

type openAPICommand struct{}

// Run asks a throwaway node, so that the document is exactly what a server gives.
func (openAPICommand) Run(ctx context.Context, env Env) error {
	cfg, err := LoadSettings(nil, nil)
	if err != nil {
		return err
	}
	if cfg.Data.Dir, err = os.MkdirTemp("", "odograph-"); err != nil {
		return err
	}
	defer os.RemoveAll(cfg.Data.Dir)
	cfg.HTTP.Listen, cfg.MQTT.Listen = "127.0.0.1:0", "127.0.0.1:0"
	n, err := Start(ctx, cfg, time.Now, Env{Out: io.Discard, Err: io.Discard})
	if err != nil {
		return err
	}
	defer n.Stop()
	document, err := n.api.Document()
	if err == nil {
		_, err = env.Out.Write(append(document, '\n'))
	}
	return err
}
