package cli

import "context"

type devices struct{}

func (n *Node) wireJournal(context.Context) error { return nil }

func (n *Node) wireDevices(context.Context) error { return nil }
