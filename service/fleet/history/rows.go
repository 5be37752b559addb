package history

import (
	"context"
	"iter"
)

// Rows yields a range that the caller may read, oldest first. An error is its last value.
func (s *Service) Rows(ctx context.Context, r Range) (iter.Seq2[Row, error], error) {
	sp, err := s.resolve(ctx, r)
	return s.walk(ctx, sp), err
}

// IsJump tells whether no vehicle could have gone so far in so many milliseconds.
func IsJump(metres float64, millis int64) bool {
	return metres > minJump && metres > maxSpeed*float64(millis)/1000
}
