package cli

import "context"

type alarms struct{}

func (n *Node) wireAlarms(context.Context) error { return nil }
