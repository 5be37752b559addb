// Command odograph runs a connected-vehicle fleet: MQTT ingest, live state, history and an admin console.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	_ "time/tzdata" // jobs and daily figures name time zones, which a bare container lacks

	"odograph/api/cli"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	os.Exit(cli.Run(ctx, os.Args[1:], cli.Env{Vars: os.Environ(), Out: os.Stdout, Err: os.Stderr}))
}
