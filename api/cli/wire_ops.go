package cli

import "context"

type ops struct{}

func (n *Node) wireOps(context.Context) error { return nil }

func (n *Node) wireJobs(context.Context) error { return nil }
