package store

import (
	"context"
	"time"
)

// Pause waits for d, and tells whether it passed before ctx ended.
func Pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
