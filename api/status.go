package api

import (
	"context"
	"net/http"

	"odograph/api/rest"
	"odograph/model"
)

// ErrNotReady is the answer of a node that is starting or draining.
var ErrNotReady = model.Unavailable("not_ready", "the node is starting or stopping", "节点正在启动或停止")

// Readiness is the reply of /ready.
type Readiness struct {
	Ready bool `json:"ready"`
}

// RegisterStatus adds what anyone may ask of a node: its health, its readiness and the OpenAPI document.
func RegisterStatus(api *rest.API, checks []model.HealthCheck, ready func() bool) {
	rest.Register(api, model.Operation{
		ID: "getHealth", Method: http.MethodGet, Path: "/health", Access: model.Anyone, Unlimited: true, Summary: "Say what is down and how far history is behind",
	}, func(ctx context.Context, _ *rest.None) (model.Health, error) {
		health := model.Health{Status: "ok", Problems: []model.HealthProblem{}}
		for _, check := range checks {
			if problem := check(ctx, &health); problem != nil {
				health.Status = "degraded"
				health.Problems = append(health.Problems, model.HealthProblem{Code: problem.Code, Detail: problem.Message(model.RequestOf(ctx).Language)})
			}
		}
		return health, nil
	})

	rest.Register(api, model.Operation{
		ID: "getReady", Method: http.MethodGet, Path: "/ready", Access: model.Anyone, Unlimited: true, Summary: "Tell a load balancer whether to send traffic",
	}, func(context.Context, *rest.None) (Readiness, error) {
		if !ready() {
			return Readiness{}, ErrNotReady
		}
		return Readiness{Ready: true}, nil
	})

	rest.RegisterEncoded[rest.None, map[string]any](api, model.Operation{
		ID: "getOpenApi", Method: http.MethodGet, Path: "/openapi.json", Access: model.Anyone, Summary: "Get the OpenAPI document",
	}, func(context.Context, *rest.None) ([]byte, error) { return api.Document() })
}
