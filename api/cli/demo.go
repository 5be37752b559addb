package cli

import (
	"context"
	"errors"
)

type demoCommand struct{}

func (demoCommand) Run(context.Context, Env) error { return errors.ErrUnsupported }
