package cli

import (
	"context"
	"errors"
)

type benchCommand struct{}

func (benchCommand) Run(context.Context, Env) error { return errors.ErrUnsupported }
