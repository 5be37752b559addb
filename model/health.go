package model

import (
	"context"
	"time"
)

// Health is the reply of /health.
type Health struct {
	Status         string          `json:"status" enum:"ok,degraded"`
	HistoryBacklog int64           `json:"historyBacklog" doc:"0 exactly when all that was acknowledged has reached history and state."`
	HistoryThrough time.Time       `json:"historyThrough" doc:"The time of arrival up to which that is so."`
	Problems       []HealthProblem `json:"problems"`
}

// HealthProblem is one reason for being degraded.
type HealthProblem struct {
	Code   string `json:"code"`
	Detail string `json:"detail"`
}

// HealthCheck fills in its part of the reply and returns what is wrong, or nil. Anyone may ask
// for health at any rate, so a check must be quick and its message must name no address.
type HealthCheck func(ctx context.Context, health *Health) *Error
