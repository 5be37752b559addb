package cli

import "context"

type people struct{}

func (n *Node) wirePeople(context.Context) error { return nil }
