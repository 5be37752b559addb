package cli

import (
	"context"
	"errors"
)

type replayCommand struct{}

func (replayCommand) Run(context.Context, Env) error { return errors.ErrUnsupported }
