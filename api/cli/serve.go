package cli

import (
	"context"
	"fmt"
	"time"
)

type serveCommand struct{ settingsFlag }

func (serveCommand) Help() string {
	return `With no settings it keeps its data in ./data, serves the console at http://127.0.0.1:8000 and MQTT at 127.0.0.1:1883, and prints the password of the user admin once. config.yaml lists every setting. Ctrl-C or SIGTERM stops it in good order. For example:

	ODOGRAPH_DATA_DIR=/var/lib/odograph ODOGRAPH_HTTP_LISTEN=127.0.0.1:8080 odograph serve`
}

func (c serveCommand) Run(ctx context.Context, env Env) error {
	cfg, err := c.load(env)
	if err != nil {
		return err
	}
	n, err := Start(ctx, cfg, time.Now, env)
	if err != nil {
		return err
	}
	n.run("heap pacer", func(ctx context.Context) error { paceHeap(ctx); return nil })
	fmt.Fprintf(env.Out, "odograph is ready: console at %s, MQTT at %s\n", n.URL, n.MQTTAddress)
	return n.Wait(ctx)
}
