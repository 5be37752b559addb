package cli

import (
	"context"
	"errors"
)

type simulateCommand struct{}

func (simulateCommand) Run(context.Context, Env) error { return errors.ErrUnsupported }
