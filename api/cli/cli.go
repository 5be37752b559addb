// Package cli holds the subcommands. `serve` wires the whole product together, and orders its start and stop.
package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"github.com/alecthomas/kong"

	"odograph/model"
)

// Env is what a command takes from its process.
type Env struct {
	Vars     []string // as os.Environ gives them
	Out, Err io.Writer
}

type commands struct {
	Serve         serveCommand         `cmd:"" default:"withargs" help:"Run the platform. A bare odograph does the same."`
	Demo          demoCommand          `cmd:"" help:"Run the platform on throwaway data, with a simulated fleet."`
	Simulate      simulateCommand      `cmd:"" help:"Drive a simulated fleet against a running server."`
	Bench         benchCommand         `cmd:"" help:"Measure rate, delay and loss of a running server, or of any MQTT broker."`
	Replay        replayCommand        `cmd:"" help:"Send the rows of a position file over MQTT, with their own times."`
	Migrate       migrateCommand       `cmd:"" help:"Bring the database to this release's schema, which serve also does."`
	Copy          copyCommand          `cmd:"" help:"Move a stopped installation to MySQL, or its history to ClickHouse."`
	Login         loginCommand         `cmd:"" help:"Sign in as a user, with no password or captcha, and print the login's token."`
	ResetPassword resetPasswordCommand `cmd:"" help:"Give a user a new generated password, print it, and end their logins."`
	OpenAPI       openAPICommand       `cmd:"" name:"openapi" help:"Print the OpenAPI document."`
	Version       versionCommand       `cmd:"" help:"Print the version and commit."`
}

// Run carries out a command line and returns the exit status: 1 for a failure, 2 for wrong usage.
func Run(ctx context.Context, args []string, env Env) int {
	helped := false
	parser := kong.Must(&commands{},
		kong.Name("odograph"), kong.Description("Runs a connected-vehicle fleet: MQTT ingest, live state, history and an admin console."),
		kong.Writers(env.Out, env.Err), kong.Exit(func(int) { helped = true }), kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(env))
	command, err := parser.Parse(args)
	if helped {
		return 0
	}
	if err != nil {
		fmt.Fprintf(env.Err, "odograph: %v; see --help\n", err)
		return 2
	}
	if err := command.Run(); err != nil {
		fmt.Fprintf(env.Err, "odograph: %v\n", err)
		return 1
	}
	return 0
}

func newLogger(cfg model.Config, out io.Writer) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(cfg.Log.Level)) // checked with the settings
	options := &slog.HandlerOptions{Level: level}
	if cfg.Log.Format == "json" {
		return slog.New(slog.NewJSONHandler(out, options))
	}
	return slog.New(slog.NewTextHandler(out, options))
}
