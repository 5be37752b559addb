package cli

import (
	"context"
	"fmt"
	"time"
)

type serveCommand struct{ settingsFlag }

func (c serveCommand) Run(ctx context.Context, env Env) error {
	cfg, err := c.load(env)
	if err != nil {
		return err
	}
	n, err := Start(ctx, cfg, time.Now, env)
	if err != nil {
		return err
	}
	n.run("heap pacer", paceHeap)
	fmt.Fprintf(env.Out, "odograph is ready: console at %s, MQTT at %s\n", n.URL, n.MQTTAddress)
	return n.Wait(ctx)
}
