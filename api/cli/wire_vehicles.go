package cli

import "context"

type registry struct{}

func (n *Node) wireVehicles(context.Context) error { return nil }
