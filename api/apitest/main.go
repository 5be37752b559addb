package apitest

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"testing"

	"odograph/api/cli"
)

// actAsOdograph makes a test binary behave as the product, which saves building it.
const actAsOdograph = "TEST_ACT_AS_ODOGRAPH"

// Main runs a package's tests, and stops the database server that they share.
func Main(m *testing.M) {
	if os.Getenv(actAsOdograph) != "" {
		ctx, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
		os.Exit(cli.Run(ctx, os.Args[1:], cli.Env{Vars: os.Environ(), Out: os.Stdout, Err: os.Stderr}))
	}
	if missing := missingStore(); missing != "" && os.Getenv(storesVar) == "" {
		fmt.Printf("%s is not on PATH: servers run on the embedded stores, and tests that need real ones are skipped\n", missing)
	}
	status := m.Run()
	sharedMySQL.stop()
	os.Exit(status)
}
