package cli

import "context"

type telemetry struct{}

func (n *Node) wireLive(context.Context) error { return nil }

func (n *Node) wireTelemetry(context.Context) error { return nil }
